"""Lesson 1. nbval does not compare pictures, so the plotted numbers are tested here."""

import math
import re
from dataclasses import replace
from pathlib import Path

import nbformat
import pytest

from loopr_lab.course.kit.exercise import grade
from loopr_lab.course.lessons.verdicts import (
    as_table,
    plot_assignment,
    plot_chance,
    plot_guardrails,
    plot_rates,
    plot_weekly,
    plot_z,
    try_awkward_tests,
    what_if,
)
from loopr_lab.course.lessons.verdicts.checks import E0002, redo_e0002, write_the_rule
from loopr_lab.language import speaking
from loopr_lab.verdict import Columns, Comparison, Mean, Rules, judge, judge_counts, judge_weekly

ROOT = Path(__file__).parents[2]
E0001 = Rules("resposta", 166, ["reclamou:0", "optout:0.005"], "2026-02-02", "2026-04-26")
PLOTS = [plot_rates, plot_z, plot_guardrails, lambda verdict: plot_weekly([verdict])]


def xs(axes):
    return [x for line in axes.lines for x in line.get_xdata()]


def rule(
    short=lambda a, b, min_n: min(a.rows, b.rows) < min_n,
    gains=lambda z: z > 1.96,
    harms=lambda a, b, limit: b.complaints / b.rows - a.complaints / a.rows > limit,
):
    """A learner's verdict rule, any of whose three questions can be got wrong."""

    def my_verdict(a, b, min_n, tolerance):
        if short(a, b, min_n):
            return "AMOSTRA_INSUFICIENTE"
        r = (a.replies + b.replies) / (a.rows + b.rows)
        error = math.sqrt(r * (1 - r) * (1 / a.rows + 1 / b.rows))
        z = (b.replies / b.rows - a.replies / a.rows) / error
        return "B_GANHOU" if gains(z) and not harms(a, b, tolerance) else "A_SEGUE"

    return my_verdict


@pytest.mark.parametrize(
    "slip",
    [
        {"short": lambda a, b, n: min(a.rows, b.rows) <= n},
        {"short": lambda a, b, n: max(a.rows, b.rows) < n},
        {"short": lambda a, b, n: a.rows < n},
        {"short": lambda a, b, n: b.rows < n},
        {"short": lambda a, b, n: a.rows + b.rows < 2 * n},
        {"gains": lambda z: z > 1.645},
        {"gains": lambda z: z > 2},
        {"gains": lambda z: abs(z) > 1.96},
        {"harms": lambda a, b, limit: False},
        {"harms": lambda a, b, limit: b.complaints / b.rows > limit},
        {"harms": lambda a, b, limit: b.complaints - a.complaints > limit},
        {"harms": lambda a, b, limit: (b.complaints - a.complaints) / a.rows > limit},
        {"harms": lambda a, b, limit: abs(b.complaints / b.rows - a.complaints / a.rows) > limit},
        {"harms": lambda a, b, limit: b.complaints / b.rows - a.complaints / a.rows >= limit},
    ],
)
def test_each_slip_in_the_rule_is_caught(slip):
    assert grade(write_the_rule, rule(**slip))[0] == "wrong"


@pytest.mark.parametrize(
    "variant",
    [
        {},
        {"gains": lambda z: z >= 1.959964},
        {
            "harms": lambda a, b, limit: (
                b.complaints / b.rows > a.complaints / a.rows + limit + 1e-12
            )
        },
    ],
)
def test_other_ways_to_write_the_rule_pass(variant):
    assert grade(write_the_rule, rule(**variant))[0] == "right"


def test_the_plain_rule_differs_from_the_package_on_each_awkward_test():
    rows = [line.split(" | ")[1:] for line in try_awkward_tests(rule()).text.splitlines()[1:]]
    assert rows == [
        ["crashes with `ZeroDivisionError`", "`A_SEGUE`"],
        ["`A_SEGUE`", "`B_GANHOU`"],
        ["`B_GANHOU`", "refuses to judge"],
    ]


def test_e0002_may_be_spelled_in_other_ways(example_csv):
    rules = replace(E0002, metric="Resposta", guards=["OPTOUT:0,5%", "Reclamou:1%:lower"], a="A")
    assert grade(redo_e0002, judge(example_csv, rules))[0] == "right"


def test_the_prose_has_few_bold_terms_and_no_answer_near_its_prediction():
    cells = nbformat.read(ROOT / "notebooks/01_verdicts.ipynb", as_version=4).cells
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    terms = set(re.findall(r"\*\*(.+?)\*\*", prose)) - {"Goal:", "Done when", "Next:"}
    assert len(terms) <= len(prose.split()) / 150
    asked = next(i for i, cell in enumerate(cells) if "lesson.predict(" in cell.source)
    nearby = "\n".join(cell.source for cell in [cells[0], *cells[asked - 2 : asked + 8]])
    assert not re.search(r"A_SEGUE|A stays|\blost\b", nearby)
    assert "does not prove that B annoys more clients" in prose


def test_the_figures_plot_the_published_numbers(example_csv):
    verdict = judge(example_csv, E0001)
    assert xs(plot_rates(verdict).figure.axes[0]) == pytest.approx([58 / 300, 89 / 300])
    assert xs(plot_z(verdict).figure.axes[0])[-1] == pytest.approx(2.9426, abs=5e-5)
    complaints, opt_outs = plot_guardrails(verdict).figure.axes
    assert xs(complaints) == pytest.approx([*verdict.guards[0].effect.interval, 5 / 300, 0, 0])
    assert xs(opt_outs)[2:] == pytest.approx([1 / 300, 0.005, 0.005])


def test_the_figures_of_a_paired_test_with_a_ratio():
    rules = Rules("solved", 500, ["cost:1.5x:lower"], unit="case")
    verdict = judge(ROOT / "data/swe_bench_synthetic.jsonl", rules, Columns(variant="arm"))
    arms, gain = plot_rates(verdict).figure.axes
    assert xs(arms) == pytest.approx([0.65, 0.706])
    assert xs(gain)[:3] == pytest.approx([0.0216, 0.0904, 0.056], abs=1e-4)
    assert "t = 3.20" in plot_z(verdict).alt
    assert xs(plot_guardrails(verdict).figure.axes[0])[2:] == pytest.approx([0.28, 0.14, 0.14])


def test_a_numeric_metric_is_drawn_in_its_own_units_against_its_own_bar():
    counts = {"seconds": (Mean(120, 6, 4.0), Mean(90, 6, 4.0))}
    verdict = judge_counts(counts, Rules("seconds:lower", 5))
    chart = plot_rates(verdict)
    assert xs(chart.figure.axes[0]) == [20, 15]
    assert chart.figure.get_suptitle() == "B is 5.00 below A on seconds"
    assert "±2.23" in plot_z(verdict).alt  # t with 10 degrees of freedom
    means, ts = plot_weekly([verdict]).figure.axes
    assert "%" not in means.yaxis.get_major_formatter()(20)
    assert ts.lines[-1].get_ydata()[0] == pytest.approx(-2.228, abs=1e-3)


def test_a_later_look_is_drawn_against_its_higher_bar():
    chart = plot_z(judge_counts({"m": ((58, 300), (80, 300))}, Rules("m", 5), look=2))
    assert chart.figure.get_suptitle() == "z = 2.13 is within what luck can give"


def test_the_simulated_leads():
    figure = plot_chance([-5, 0, 0, 2, 4], observed=4).figure
    bars = {round(bar.get_center()[0]): bar.get_height() for bar in figure.axes[0].patches}
    assert bars == {-5: 1, 0: 2, 2: 1, 4: 1}
    assert "in 2 of 5 tests" in figure.get_suptitle()
    assert "30 replies by hand, and 1 when" in plot_assignment([20, 40], [-3, 5]).alt


def test_the_weekly_figure_ends_at_the_verdict(example_csv):
    chart = plot_weekly(judge_weekly(example_csv, E0001))
    rates, zs = chart.figure.axes
    assert [line.get_ydata()[-1] for line in rates.lines] == pytest.approx([58 / 300, 89 / 300])
    assert zs.lines[0].get_ydata()[11] == pytest.approx(2.9426, abs=5e-5)
    assert "full in week 7" in chart.alt


@pytest.mark.parametrize(("tolerance", "limit"), [("0.01", -0.01), ("0.9x", -0.1)])
def test_a_guardrail_that_is_better_when_higher_has_its_limit_below_zero(tolerance, limit):
    counts = {"m": ((1, 9), (2, 9)), "margin": (Mean(9, 9, 0.1), Mean(2, 9, 0.1))}
    chart = plot_guardrails(judge_counts(counts, Rules("m", 5, [f"margin:{tolerance}:higher"])))
    assert xs(chart.figure.axes[0])[-1] == pytest.approx(limit)
    assert chart.figure.get_suptitle() == "Did not pass: margin"


@pytest.mark.parametrize(
    "arms",
    [
        ((0, 0), (0, 0)),
        ((0, 9999), (9999, 9999)),
        (Mean(3, 1), Mean(0, 0)),
        Comparison(Mean(9, 9, 0), Mean(18, 9, 0), differences=Mean(9, 9, 0)),
    ],
)
def test_any_verdict_and_any_column_name_can_be_drawn(arms):
    metric, guard = r"$\nope$ <b>", r"R$ \x $"
    verdict = judge_counts({metric: arms, guard: arms}, Rules(metric, 5, [f"{guard}:0:lower"]))
    for chart in (plot(verdict) for plot in PLOTS):
        assert "<b>" not in chart.html()
        assert "nan" not in chart.alt


def test_a_table_writes_numbers_as_its_reader_does():
    with speaking("pt"):
        assert as_table("nra", [(1094, 0.0115, 0.3)]).text.endswith("1.094 | 1,15% | 30,0%")


def test_the_explorer_follows_its_sliders():
    explorer = what_if()
    assert "A_SEGUE" in explorer.summary.value
    explorer.controls["tolerance"].value = 0.017
    assert "B_GANHOU" in explorer.summary.value
    explorer.controls["min_n"].value = 301
    assert "AMOSTRA_INSUFICIENTE" in explorer.picture.value
