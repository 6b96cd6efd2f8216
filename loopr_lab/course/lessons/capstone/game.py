"""A whole year as a game. Each question is read off its folder, so it resumes where it stopped."""

import json
import random
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple, Self

from loopr_lab.course.kit.markup import block, callout, preformatted
from loopr_lab.course.lessons.capstone.clinic import IDEAS
from loopr_lab.course.lessons.capstone.figures import reckoning
from loopr_lab.course.lessons.capstone.season import WAIT, Season
from loopr_lab.course.lessons.capstone.years import YEAR, clinic_plan, weeks_of
from loopr_lab.errors import InputError
from loopr_lab.files import require_known_format, write_atomically
from loopr_lab.language import _
from loopr_lab.learning import evidence_gate, score_threshold_gate
from loopr_lab.promotion import Decided, HeldBack, Judged, Promoted

TARGETS = (0.32, 0.28, 0.26)

Actions = dict[str, Callable[[], object]]  # by their text; each returns its news, or None


class GameScreen(NamedTuple):
    html: str
    choices: Actions


def opening(start: Callable[[float], object]) -> GameScreen:
    offer = _("{weeks} weeks a test: enough to find a rise from 20% to {target}")
    choices: Actions = {
        offer.format(weeks=weeks_of(clinic_plan(t)), target=f"{t:.0%}"): partial(start, t)
        for t in TARGETS
    }
    return _ask(0, _("Which plan do you choose?"), choices)


class Game:
    """`game.json` holds what the ledger does not: the clinic, the gate and the last "keep"."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._file = folder, folder / "game.json"

    @classmethod
    def start(cls, folder: Path, target: float, seed: int | None = None) -> Self:
        Season(folder, clinic_plan(target))
        saved = {"format": 1, "seed": random.randrange(2**32) if seed is None else seed}
        write_atomically(folder / "game.json", json.dumps(saved))
        return cls(folder)

    @property
    def saved(self) -> dict[str, int]:
        try:
            saved = dict(json.loads(self._file.read_bytes()))
        except (TypeError, ValueError):
            raise InputError(_("{path} is damaged", path=self._file)) from None
        require_known_format(self._file, saved.get("format"), 1)
        return saved

    def screen(self, news: object = None) -> GameScreen:
        """Play on to the next question. `news` is what came of the last answer."""
        if "trusts_ledger" not in self.saved:
            gates: Actions = {
                _("Only what the ledger bears out"): partial(self._save, trusts_ledger=True),
                _("Whatever the proposer is confident of"): partial(
                    self._save, trusts_ledger=False
                ),
            }
            return _ask(0, _("What may the agent remember?"), gates)
        season = Season(self.folder, seed=self.saved["seed"])
        last, number = season.loop.history()[-1], len(season.rounds)
        if isinstance(last, Promoted | HeldBack) and self.saved.get("kept") != number:
            return self._after_holdback(season, number, news)
        is_waiting = isinstance(last, Decided) and last.decision == "wait"
        if isinstance(last, Judged) or is_waiting or not season.loop.status().obstacle:
            return self._at_card(season, number, news)
        if number:
            gate = (
                evidence_gate(season.loop)
                if self.saved["trusts_ledger"]
                else score_threshold_gate()
            )
            news = f"{news or ''}\n{_('Learning pass:')} {season.learn(number, gate)}"
        if number == len(IDEAS) or not season.has_time_for(weeks_of(season.plan)):
            return GameScreen(_news(news) + reckoning(season), {})
        season.draft(number + 1)
        return self._at_card(season, number + 1, news)

    def _at_card(self, season: Season, number: int, news: object) -> GameScreen:
        card = season.test(number)
        choices: Actions = {
            _("Approve"): partial(season.decide, number, "approved"),
            _("Reject"): partial(season.decide, number, "rejected"),
        }
        if season.has_time_for(WAIT):
            choices[_("Wait {n} weeks, and look again", n=WAIT)] = partial(season.wait, number)
        shown = _news(news) + _headed(_("The candidate"), season.draft(number)) + card.html()
        return _ask(season.week, _("What is your decision?"), choices, shown)

    def _after_holdback(self, season: Season, number: int, news: object) -> GameScreen:
        holdback = season.hold_back(number)
        assert isinstance(holdback, HeldBack)
        choices: Actions = {
            _("Keep it"): partial(self._save, kept=number),
            _("Roll it back"): partial(season.roll_back, number),
        }
        return _ask(season.week, _("Does it stay?"), choices, _news(news) + holdback.html())

    def _save(self, **settled: int) -> None:
        write_atomically(self._file, json.dumps(self.saved | settled))


def _ask(week: int, question: str, choices: Actions, shown: str = "") -> GameScreen:
    when = _("Week {week} of {year}.", week=week, year=YEAR)
    return GameScreen(shown + callout("info", when, question), choices)


def _news(news: object) -> str:
    return _headed(_("After your last choice"), str(news)) if news else ""


def _headed(heading: str, text: str) -> str:
    return block(f"<b>{heading}</b>{preformatted(text.strip())}")
