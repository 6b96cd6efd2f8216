"""A whole year as a game. It yields each turn, and is sent the number of the choice made."""

from collections.abc import Generator
from typing import NamedTuple

from loopr_lab.course.kit.markup import block, callout, preformatted, table
from loopr_lab.course.lessons.capstone.season import WAIT, Season
from loopr_lab.course.lessons.capstone.years import (
    DISCIPLINE,
    WHATEVER_LEADS,
    YEAR,
    clinic_plan,
    play_year,
)
from loopr_lab.learning import score_threshold_gate
from loopr_lab.learning.evidence import evidence_gate

TARGETS = (0.32, 0.28, 0.26)


class Turn(NamedTuple):
    html: str
    choices: tuple[str, ...] = ()


def turns(season: Season) -> Generator[Turn, int, None]:
    plans = [clinic_plan(target) for target in TARGETS]
    offers = (
        f"{plan.weeks} weeks a test: enough to find a rise from 20% to {plan.target:.0%}"
        for plan in plans
    )
    season.commit(plans[(yield _ask(season, "Which plan do you commit?", *offers))])
    gates = (evidence_gate(season.loop), score_threshold_gate())
    offers_of_gates = ("Only what the ledger bears out", "Whatever the proposer is confident of")
    gate = gates[(yield _ask(season, "What may the agent remember?", *offers_of_gates))]

    news = ""
    while season.has_time:
        news = season.decide((yield from _until_decided(season, news)))
        if holdback := season.hold_back():
            rates = holdback.metric
            fresh = f"Holdback: old version {rates.a.value:.1%} replies, new {rates.b.value:.1%}"
            choice = yield _ask(
                season, "Does it stay?", "Keep", "Roll back", news=news, shown=fresh
            )
            news = season.settle(("keep", "roll back")[choice])
        news += f"\nLearning pass: {season.learn(gate)}"
    yield Turn(_last_news(news) + _reckoning(season))


def _until_decided(season: Season, news: str) -> Generator[Turn, int, str]:
    """Draft and test, then show the card again after each wait."""
    draft, card = season.draft(), season.test()
    while True:
        options = {"Approve": "approved", "Reject": "rejected"}
        if season.week + WAIT <= YEAR:
            options[f"Wait {WAIT} weeks for more data, and look again"] = "wait"
        turn = _ask(season, "Your decision?", *options, news=news, shown=f"{draft}\n\n{card}")
        if (decision := list(options.values())[(yield turn)]) != "wait":
            return decision
        news, card = "", season.wait()


def _ask(season: Season, question: str, *choices: str, news: str = "", shown: str = "") -> Turn:
    """`news` is what came of the last choice, and `shown` is what this one rests on."""
    when = f"Week {season.week} of {YEAR}."
    box = callout("info", when, html=f"{shown and preformatted(shown)} <b>{question}</b>")
    return Turn(_last_news(news) + box, choices)


def _last_news(news: str) -> str:
    return news and block(f"<b>After your last choice</b>{preformatted(news)}")


def _reckoning(season: Season) -> str:
    clinic, yours = season.clinic, season.year
    years = {
        "You": yours,
        "The discipline": play_year(clinic, season.plan, DISCIPLINE),
        "Whatever leads": play_year(clinic, season.plan, WHATEVER_LEADS),
    }
    scores = [
        (name, f"{year.rates.replies:.0%}", f"{year.rates.complaints:.0%}", year.useless)
        for name, year in years.items()
    ]
    truths = [
        (
            tried.idea,
            *(f"{100 * change:+.0f}" for change in clinic.effects[tried.idea]),
            "yes" if tried.idea in yours.live else "no",
        )
        for tried in season.rounds
    ]
    return (
        callout("good", "The year is over.", "It began at 20% replies and 1% complaints.")
        + table(("Who decided", "True replies", "True complaints", "Useless lines"), scores)
        + callout("info", "What each idea truly does,", "in percentage points.")
        + table(("Idea", "Replies", "Complaints", "In your prompt"), truths)
    )
