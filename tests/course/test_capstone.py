import pytest

from loopr_lab.course.lessons.capstone import (
    DISCIPLINE,
    WHATEVER_LEADS,
    Season,
    clinic_plan,
    compare,
)
from loopr_lab.course.lessons.capstone.clinic import IDEAS, Clinic, Rates
from loopr_lab.course.lessons.capstone.figures import plot_holdback, plot_policies, plot_truth
from loopr_lab.course.lessons.capstone.season import STORY_SEED
from loopr_lab.course.lessons.capstone.widgets import YourYear
from loopr_lab.course.lessons.capstone.years import play_year
from loopr_lab.errors import InputError
from loopr_lab.learning import score_threshold_gate
from loopr_lab.learning.evidence import evidence_gate

PLAN = clinic_plan(0.28)
FINDING, DEADLINE, EMOJI = IDEAS[:3]


@pytest.fixture(autouse=True)
def no_other_agent(monkeypatch):
    """The capstone runs its own fake agent, whatever the environment names."""
    monkeypatch.setenv("CODEX_BIN", "/no/such/agent")


@pytest.fixture
def season(tmp_path):
    season = Season(tmp_path)
    season.commit(PLAN)
    return season


def play_round(season, gate=None):
    """One round, as the discipline would play it."""
    season.draft()
    season.test()
    season.decide("approved")
    if holdback := season.hold_back():
        season.settle("keep" if holdback.z > 0 else "roll back")
    season.learn(gate or evidence_gate(season.loop))


def test_rows_follow_the_hidden_rates():
    clients = Clinic(1).clients(Rates(0.2, 0.01), Rates(0.3, 0.06), 2000, (1, False))
    assert clients.mean(axis=(0, 1)).ravel() == pytest.approx([0.2, 0.01, 0.3, 0.06], abs=0.004)


def test_the_story_and_its_reveal(season):
    for _ in range(3):
        play_round(season)
    true_win, costly, lucky = season.loop.experiments().values()
    assert (true_win.version, true_win.rolled_back) == ("v2", False)
    assert costly.latest.verdict.z > 1.96
    assert costly.latest.verdict.guards[0].breached
    assert (costly.version, lucky.version, lucky.rolled_back) == (None, "v3", True)
    assert season.memory.entries("memory") == [f'E0001: "{FINDING}" gets more replies']
    assert FINDING in season.rounds[2].candidate
    stars = [
        [line.get_xdata()[0] for line in axes.lines if line.get_label() == "truth"]
        for axes in plot_truth(season).figure.axes
    ]
    assert stars == [pytest.approx([0.08, 0.08, -0.02]), pytest.approx([0, 0.05, 0])]

    while season.has_time:
        play_round(season)
    assert season.year.live == play_year(season.clinic, PLAN, DISCIPLINE).live


def test_a_memory_without_evidence_spoils_the_next_candidate(season):
    for _ in range(3):
        play_round(season, score_threshold_gate())
    assert DEADLINE in season.rounds[2].candidate
    assert season.verdict.guards[0].breached


def test_waiting_extends_the_same_experiment_with_the_same_clients(season):
    season.draft()
    season.test()
    card = season.wait()
    assert (card.looks, season.week, list(season.loop.experiments())) == (2, 13, ["E0001"])
    rates = season.clinic.truth([]), season.clinic.truth([FINDING])
    replies = season.clinic.clients(*rates, 13, (1, False))[..., 0].sum(axis=(0, 1))
    assert [card.verdict.metric.a.yes, card.verdict.metric.b.yes] == list(replies)


def test_a_step_can_be_replayed_with_another_choice(season):
    season.step(1)
    season.draft()
    season.test()
    for decision, live in (("approved", (FINDING,)), ("rejected", ()), ("approved", (FINDING,))):
        season.step(2)
        season.decide(decision)
        season.step(3)
        assert season.year.live == live
    season.step(1)
    assert (season.rounds, season.week, len(season.loop.history())) == ((), 0, 1)


def test_later_steps_outlive_a_replay_but_not_a_change_of_mind(season):
    def first_step(decision):
        season.step(1)
        season.draft()
        season.test()
        season.decide(decision)

    with pytest.raises(InputError, match=r"go back to `season.step\(1\)`"):
        season.step(3)
    first_step("approved")
    season.step(2)
    first_step("approved")
    season.step(3)
    assert season.year.live == (FINDING,)
    first_step("rejected")
    with pytest.raises(InputError, match=r"go back to `season.step\(2\)`"):
        season.step(3)


def test_a_rejection_is_not_refused_and_has_no_holdback(season):
    season.draft()
    season.test()
    assert "REFUSED" not in season.decide("rejected")
    assert "nothing to hold back" in plot_holdback(season.hold_back()).text
    assert season.week == 9


def test_bad_choices_are_named(season):
    for complaint, act in {
        "aim for a larger gain": lambda: clinic_plan(0.21),
        "run the cells above": season.test,
        "not 'maybe'": lambda: season.settle("maybe"),
    }.items():
        with pytest.raises(InputError, match=complaint):
            act()


def test_the_discipline_trades_replies_for_safety():
    averages = compare(PLAN, {"strict": DISCIPLINE, "bold": WHATEVER_LEADS})
    strict, bold = averages.values()
    assert 0 < strict.gain < bold.gain
    assert max(strict.harmful, strict.useless) < 0.02
    # Five of the eight ideas get a test, so both harmful ones are missed at 3 clinics in 28.
    assert 0.7 < bold.harmful < 25 / 28
    bars = [
        [bar.get_width() for bar in axes.patches] for axes in plot_policies(averages).figure.axes
    ]
    assert bars[:2] == [[strict.gain, bold.gain], [strict.harmful, bold.harmful]]


@pytest.mark.parametrize(("answer", "replies"), [(0, "28%"), (1, "20%")])
def test_the_game_ends_as_the_clicks_decide(tmp_path, answer, replies):
    """There is time for two rounds: the true win of 8 points, and the broken guardrail."""
    scene, choices, again = YourYear(tmp_path, STORY_SEED).children
    for index in (2, 0, 2):  # the longest tests, the evidence gate, and one wait
        choices.rows[index].children[0].click()
    assert "2 looks at a full sample" in scene.value
    while choices.children:
        choices.rows[answer].children[0].click()
    assert f">{replies}</td>" in scene.value.partition(">You<")[2].partition("</tr>")[0]
    again.click()
    assert "Week 0 of 52" in scene.value
