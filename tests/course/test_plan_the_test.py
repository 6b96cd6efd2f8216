"""Lesson 3: the plotted numbers, the widgets, and the learner's own simulation and plan."""

import math

import numpy as np
import pytest

from loopr_lab.course import Lesson
from loopr_lab.course.kit.content import load_content
from loopr_lab.course.kit.exercise import grade
from loopr_lab.course.lessons.plan_the_test import (
    commit,
    peeking,
    plot_fates,
    plot_later_looks,
    sample_size,
    trade_off,
)
from loopr_lab.course.lessons.plan_the_test.checks import commit_your_plan, simulate_peeking
from loopr_lab.course.lessons.plan_the_test.figures import plot_peeking, plot_power, plot_trade_off
from loopr_lab.git import Git
from loopr_lab.verdict import breach_chance, least_tolerance, make_plan, write_plan, z_score

LESSON = "03_plan_the_test"


def plotted(chart, panel=0):
    return [dict(line.get_xydata().tolist()) for line in chart.figure.axes[panel].lines]


def test_the_power_curve():
    _, curve, dot = plotted(plot_power(0.2, 0.29, 50, 12))
    assert dot == {12: pytest.approx(0.730, abs=0.001)}
    assert curve[12] < 0.8 < curve[15]


def test_the_trade_off_curves():
    alarms, misses, *dots = plotted(plot_trade_off(0.01, 300, 0.01))
    assert [alarms[0], alarms[0.01], misses[0.01]] == pytest.approx([0.416, 0.073, 0.575], abs=1e-3)
    assert dots == [{0.01: alarms[0.01]}, {0.01: misses[0.01]}]


def test_the_bold_paths_are_those_that_cross():
    chart = plot_peeking(12, seed=1)
    faint, bold = (
        [path[:, 1].max() for path in paths.get_segments()]
        for paths in chart.figure.axes[0].collections
    )
    assert max(faint) < 1.96 < min(bold)
    assert f"{len(bold)} of 40 cross" in chart.figure.axes[0].get_xlabel()
    weekly, once = plotted(chart, panel=1)
    assert [weekly[12], once[12]] == pytest.approx([0.107, 0.025], abs=0.001)


@pytest.mark.parametrize("n", [300, 3_000, 30_000])
def test_the_floor_is_141_standard_errors_of_the_difference_as_the_lesson_says(n):
    floor = least_tolerance(0.01, n)
    assert floor / math.sqrt(2 * 0.01 * 0.99 / n) == pytest.approx(1.41, abs=0.005)
    assert breach_chance(0.01, n, 0.01, n, floor) == pytest.approx(0.08, abs=0.01)


def test_each_boundary_is_a_line_from_the_first_look():
    chart = plot_later_looks({"low": [0.02, 0.05], "high": [0.02, 0.03]})
    assert plotted(chart) == [{1: 0.02, 2: 0.05}, {1: 0.02, 2: 0.03}]
    assert chart.alt == "low: 5.0%; high: 3.0%."


def test_the_fates_of_a_good_candidate():
    rates, guards = {"reclamou": 0.01, "optout": 0.008}, ["reclamou:0.01", "optout:0.005"]
    plan = make_plan("", "resposta", 0.2, 0.29, 50, rates, guards, min_n=300)
    widths = [bar.get_width() for bar in plot_fates({"usual": plan}).figure.axes[0].patches]
    assert widths == pytest.approx([0.515, 0.215, 0.270], abs=1e-3)


@pytest.mark.parametrize(
    ("baseline", "target", "says"),
    [
        ("18.36%", "30%", "N is 212."),
        ("18,36", "30", "N is 212."),
        ("0.1836", "0.3", "N is 212."),
        ("18%", "30 %", "N is 198."),
        ("3%", "5%", "N is 1,506."),
        ("40%", "30%", "must be above the baseline"),
    ],
)
def test_rates_typed_as_people_type_them(baseline, target, says):
    explorer = sample_size()
    explorer.controls["baseline"].box.value = baseline
    explorer.controls["target"].box.value = target
    assert says in explorer.summary.value


@pytest.mark.parametrize("make", [sample_size, trade_off, peeking])
def test_every_slider_redraws_at_both_ends(make):
    explorer = make()
    for control in explorer.controls.values():
        usual = control.value
        for end in (control.high, control.low):
            control.value = end
            assert explorer.chart or "must be above the baseline" in explorer.summary.value
        control.value = usual


def simulation(seed, slip=""):
    """A learner's simulation of peeking, with one slip or none."""

    def false_wins(rate, looks, tests):
        weeks = np.arange(1, max(looks) + 1) if slip != "no gaps" else np.arange(1, len(looks) + 1)
        rate = 0.2 if slip == "fixed rate" else rate
        new = np.random.default_rng(seed).binomial(25, rate, (2, tests, len(weeks)))
        (a, b), n = (new, 25) if slip == "this week only" else (new.cumsum(axis=2), 25 * weeks)
        zs = z_score(a, n, b, n)[:, np.isin(weeks, looks) | (slip in ("every week", "no gaps"))]
        cleared = (abs(zs) if slip == "either arm" else zs) > 1.96
        return (cleared.sum(axis=1) if slip == "no break" else cleared.any(axis=1)).mean()

    return false_wins


@pytest.mark.parametrize(
    "slip", ["no gaps", "fixed rate", "this week only", "every week", "either arm", "no break"]
)
def test_each_slip_in_the_simulation_is_caught(slip):
    assert grade(simulate_peeking, simulation(0, slip))[0] == "wrong"


def test_a_right_simulation_passes_whatever_its_seed():
    assert {grade(simulate_peeking, simulation(seed))[0] for seed in range(20)} == {"right"}


def test_the_solution_saves_a_plan_that_lasts_and_keeps_the_learners_edits(tmp_path, monkeypatch):
    lesson = Lesson(LESSON)
    monkeypatch.setattr(lesson, "work_folder", lambda name: tmp_path / name)
    solution = load_content(LESSON).exercises["commit_your_plan"].solution
    names = {"lesson": lesson, "make_plan": make_plan, "write_plan": write_plan, "commit": commit}
    exec(solution, names)
    page = tmp_path / "plan/hipotese.md"
    needed = str(names["my_plan"].rules.min_n)
    page.write_text(edited := page.read_text().replace(needed, "400") + "\nMy own note.\n")
    exec(solution, names)
    assert page.read_text() == edited
    assert "at least 400 rows" in grade(commit_your_plan, str(page.parent))[1]


def test_a_tolerance_may_be_a_ratio_or_guard_a_rate_that_should_stay_high(tmp_path):
    assert grade(commit_your_plan, tmp_path / "typo")[0] == "wrong"
    rates = {"refund": 0.1, "delivered:higher": 0.97}
    write_plan(make_plan("Shorter", "paid", 0.2, 0.3, 50, rates, ["refund:1.5x"]), tmp_path)
    commit(tmp_path, "Plan")
    assert grade(commit_your_plan, tmp_path)[0] == "right"


def test_a_plan_on_numbers_is_judged_by_its_spreads(tmp_path):
    spreads = {"revenue": 40, "seconds": 3}
    plan = make_plan("Faster", "revenue", 20, 25, 500, {"seconds:lower": 8}, spreads=spreads)
    write_plan(plan, tmp_path)
    commit(tmp_path, "Plan")
    assert grade(commit_your_plan, tmp_path)[0] == "right"


def test_commit_leaves_the_rest_of_a_folder_alone(tmp_path):
    git = Git(tmp_path)
    git("init")
    (tmp_path / "staged.txt").touch()
    git("add", "staged.txt")
    commit(tmp_path, "keep: nothing")
    (tmp_path / "hipotese.md").touch()
    commit(tmp_path, "Plan")
    assert git("ls-tree", "--name-only", "HEAD") == "hipotese.md"
