import re
from types import SimpleNamespace

import pytest
from bs4 import BeautifulSoup

from loopr_lab.course.kit import panel
from loopr_lab.course.lessons.capstone import (
    Season,
    YourYear,
    clinic_plan,
    compare,
    discipline,
    plot_policies,
    plot_truth,
    whatever_leads,
)
from loopr_lab.course.lessons.capstone import season as season_module
from loopr_lab.course.lessons.capstone.clinic import IDEAS, Clinic, Rates, line_of
from loopr_lab.course.lessons.capstone.season import STORY_SEED
from loopr_lab.course.lessons.capstone.years import Year, shipping
from loopr_lab.errors import InputError
from loopr_lab.learning import evidence_gate, score_threshold_gate
from loopr_lab.promotion import HeldBack

PLAN = clinic_plan(0.28)


@pytest.fixture(autouse=True)
def quick_drafts(monkeypatch, request):
    """Only the story runs the headless loop, which ignores any agent that the environment names."""

    def drafted(briefing):
        return "\n".join(re.findall(r"\[\d\]", briefing)), SimpleNamespace(cycles=())

    monkeypatch.setenv("CODEX_BIN", "/no/such/agent")
    if "story" not in request.node.name:
        monkeypatch.setattr(season_module, "drafted", drafted)


@pytest.fixture
def season(tmp_path):
    return Season(tmp_path, PLAN)


def play_round(season, number, gate=None):
    """One round, as the discipline would play it."""
    season.draft(number)
    season.test(number)
    season.decide(number, "approved")
    if isinstance(holdback := season.hold_back(number), HeldBack) and holdback.advises_rollback:
        season.roll_back(number)
    season.learn(number, gate or evidence_gate(season.loop))


def click(game, text):
    (row,) = (row for row in game.choices.children if text in row.children[0].tooltip)
    row.children[0].click()


def offered(game):
    return [row.children[0].tooltip for row in game.choices.children]


def started(folder, weeks="9 weeks"):
    game = YourYear(folder, STORY_SEED)
    click(game, weeks)
    click(game, "ledger")
    return game


def test_rows_follow_the_hidden_rates():
    clients = Clinic(1).clients(Rates(0.2, 0.01), Rates(0.3, 0.06), 2000, (1, False))
    assert clients.mean(axis=(0, 1)).ravel() == pytest.approx([0.2, 0.01, 0.3, 0.06], abs=0.004)


def test_the_story_and_its_reveal(season):
    for number in (1, 2, 3):
        play_round(season, number)
    true_win, costly, mild = season.loop.experiments().values()
    assert (true_win.version, true_win.rolled_back) == ("v2", False)
    assert (costly.latest.verdict.significant, costly.failed_guards) == (True, ("reclamou",))
    assert (costly.version, mild.version, mild.rolled_back) == (None, "v3", True)
    assert season.memory.entries("memory") == [f'E0001: "{line_of(1)}" gets more replies']
    assert season.rounds[2].candidate == (1, 3)
    stars = [
        [line.get_xdata()[0] for line in axes.lines if line.get_label() == "truth"]
        for axes in plot_truth(season).figure.axes
    ]
    assert stars == [pytest.approx([8, 8, 2]), pytest.approx([0, 5, 1])]

    play_round(season, 4)
    year = Year(STORY_SEED, PLAN)
    assert (list(season.live), season.week) == (discipline(year), year.week)


def test_a_memory_without_evidence_spoils_the_next_candidate_and_the_truth_says_so(season):
    for number in (1, 2, 3):
        play_round(season, number, score_threshold_gate())
    assert season.rounds[2].experiment.failed_guards
    label = plot_truth(season).figure.axes[0].get_yticklabels()[2].get_text()
    assert " ".join(label.split()) == f"+ {IDEAS[2]} + {IDEAS[3]}"


def test_waiting_extends_the_same_experiment_with_the_same_clients(season):
    season.draft(1)
    season.test(1)
    season.wait(1)
    card = season.test(1)
    assert (card.looks, season.week, list(season.loop.experiments())) == (2, 13, ["E0001"])
    rates = season.clinic.truth([]), season.clinic.truth([1])
    replies = season.clinic.clients(*rates, 13, (1, False))[..., 0].sum(axis=(0, 1))
    assert [card.verdict.metric.a.yes, card.verdict.metric.b.yes] == list(replies)


def test_taking_an_earlier_step_again_changes_nothing(season):
    play_round(season, 1)
    season.draft(2)
    season.test(2)
    before = season.loop.history()
    play_round(season, 1)
    assert "start a new season" in season.decide(1, "rejected")
    assert season.loop.history() == before


def test_a_rejection_has_no_holdback(season):
    season.draft(1)
    season.test(1)
    assert "REFUSED" not in season.decide(1, "rejected")
    assert "nothing to hold back" in season.hold_back(1)
    assert season.week == 9


def test_skipped_steps_and_hopeless_plans_are_named(season):
    for complaint, act in {
        "aim for a larger gain": lambda: clinic_plan(0.21),
        "round 1 has no draft": lambda: season.test(1),
        "round 1 has not been tested": lambda: season.draft(2),
    }.items():
        with pytest.raises(InputError, match=complaint):
            act()


def test_the_discipline_stops_glaring_harm_and_misses_some_mild_harm():
    averages = compare(PLAN, {"strict": discipline, "bold": whatever_leads})
    strict, bold = averages.values()
    assert 0 < strict.gain < bold.gain
    assert max(strict.badly_harmful, strict.useless) < 0.02
    # The lesson says one clinic in ten, one in four with no holdback, and almost every one.
    (unwatched,) = compare(PLAN, {"": shipping(lambda v: v.outcome == "B_GANHOU")}).values()
    harmed = [policy.harmful for policy in (strict, unwatched, bold)]
    assert harmed == pytest.approx([0.1, 0.25, 0.96], abs=0.015)
    bars = [
        [bar.get_width() for bar in axes.patches] for axes in plot_policies(averages).figure.axes
    ]
    assert bars[:2] == [[strict.gain, bold.gain], [strict.harmful, bold.harmful]]


@pytest.mark.parametrize("weeks", ["5 weeks", "16 weeks"])
def test_no_way_of_playing_passes_the_end_of_the_year(tmp_path, weeks):
    game, seen = started(tmp_path, weeks), []
    while "year is over" not in game.scene.value:
        seen += map(int, re.findall(r"Week (\d+) of 52", game.scene.value))
        click(game, offered(game)[2 if len(offered(game)) == 3 else 0])
    assert 48 < max(seen) <= 52


def test_the_reckoning_shows_every_idea_that_anyone_used(tmp_path):
    game = started(tmp_path, "16 weeks")
    while "year is over" not in game.scene.value:
        click(game, "Reject")
    ends, ideas = BeautifulSoup(game.scene.value, "html.parser")("tbody")
    assert [cell.text for cell in ends.tr("td")] == ["You", "20%", "1%"]
    rivals = [idea for idea, row in enumerate(ideas("tr"), 1) if row("td")[-1].text]
    assert rivals == whatever_leads(Year(STORY_SEED, clinic_plan(0.26))) != []
    click(game, "new clinic")
    assert "Week 0 of 52" in game.scene.value


def test_the_game_resumes_at_the_question_that_was_open(tmp_path):
    game = started(tmp_path)
    for answer in ("Approve", "Keep it", "Reject"):
        click(game, answer)
        resumed = YourYear(tmp_path)
        assert offered(resumed) == offered(game)
        assert game.scene.value.endswith(resumed.scene.value)
        game = resumed


def test_a_double_click_approves_no_unseen_card(tmp_path, monkeypatch):
    game = started(tmp_path)
    monkeypatch.setattr(panel, "DOUBLE_CLICK_SECONDS", 60)
    click(game, "Reject")
    click(game, "Approve")
    decisions = [
        e.decision for e in Season(tmp_path / "try-1").loop.history() if e.event == "decision"
    ]
    assert decisions == ["rejected"]


def test_the_stop_button_puts_the_year_on_hold(tmp_path, monkeypatch):
    def stop(briefing):
        raise KeyboardInterrupt

    game = started(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(season_module, "drafted", stop)
        click(game, "Reject")
    assert "on hold" in game.scene.value
    click(game, "Go on")
    assert "Week 18 of 52" in game.scene.value


def test_the_game_sets_the_candidate_apart_from_the_news(tmp_path):
    heading = BeautifulSoup(started(tmp_path).scene.value, "html.parser").find("b")
    assert (heading.text, heading.find_next("pre").text) == ("The candidate", "[1]")
