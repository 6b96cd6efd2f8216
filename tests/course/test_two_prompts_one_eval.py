"""Lesson 11: its data, the plotted numbers, and right answers that differ from the solutions."""

import runpy
import shutil
from pathlib import Path

import pandas as pd
import pytest
from scipy.stats import ttest_rel

from loopr_lab.course.kit.exercise import grade
from loopr_lab.course.lessons.two_prompts_one_eval import cases_needed, plot_cases, plot_repeats
from loopr_lab.course.lessons.two_prompts_one_eval.checks import (
    cost_guardrail,
    judge_your_eval,
    paired_by_hand,
)
from loopr_lab.verdict import Columns, Rules, judge

DATA = Path(__file__).parents[2] / "data"
SWE_BENCH = DATA / "swe_bench_synthetic.jsonl"


def test_the_generator_writes_the_files_that_are_shipped(tmp_path):
    runpy.run_path(shutil.copy(DATA / "make_evals.py", tmp_path), run_name="__main__")
    for name in (SWE_BENCH.name, "support_eval.jsonl"):
        assert (tmp_path / name).read_bytes() == (DATA / name).read_bytes()


def test_the_rows_have_the_published_totals():
    cases = pd.read_json(SWE_BENCH, lines=True).pivot(index="case", columns="arm")
    assert cases["cost"].mean().tolist() == pytest.approx([0.28, 0.56])
    chart = plot_cases(cases["solved", "A"], cases["solved", "B"])
    assert [len(line.get_xdata()) for line in chart.figure.axes[0].lines] == [300, 25, 53, 122]
    assert "on 422 of 500" in chart.figure.get_suptitle()


def test_scipys_paired_test_is_a_right_answer():
    assert grade(paired_by_hand, lambda a, b: ttest_rel(b, a).statistic)[0] == "right"


@pytest.mark.parametrize("guard", ["cost:1.5x:lower", "Cost:1,5x:menor", "cost:0.14:lower"])
def test_any_spelling_of_half_as_much_again_stops_b(guard):
    verdict = judge(SWE_BENCH, Rules("solved", 483, [guard], unit="case"), Columns(variant="arm"))
    status, message = grade(cost_guardrail, verdict)
    assert (status, message[:9]) == ("right", "`A_SEGUE`")


def test_a_learners_own_eval_passes_even_if_its_sample_is_short():
    rows = [(f"c{n}", arm, n % 7 + n % 3 * (arm == "B"), 9) for n in range(25) for arm in "AB"]
    own = pd.DataFrame(rows, columns=["task", "variante", "seconds", "tokens"])
    verdict = judge(own, Rules("seconds:lower", 100, ["tokens:1.1x:lower"], unit="task"))
    assert grade(judge_your_eval, verdict)[0] == "right"


def test_the_repeats_figure():
    chart = plot_repeats({1: 0.025, 10: 0.15}, {1: 0.025, 10: 0.024})
    runs, cases, _allowed = (list(line.get_ydata()) for line in chart.figure.axes[0].lines)
    assert (runs, cases) == ([0.025, 0.15], [0.025, 0.024])


def test_fewer_cases_are_needed_when_the_prompts_seldom_differ():
    explorer = cases_needed()
    explorer.controls["disagree"].box.value = "15,6%"
    assert "takes 484 cases" in explorer.chart.alt
    explorer.controls["disagree"].value = 0.05
    assert "takes 152 cases" in explorer.chart.alt
    explorer.controls["gain"].value = 0.06
    assert "only gain on the cases that differ" in explorer.summary.value
