"""nbval does not compare pictures, so the plotted numbers are tested here."""

import pytest

from loopr_lab.course.lessons.verdicts.figures import (
    plot_chance,
    plot_guardrails,
    plot_rates,
    plot_weekly,
    plot_z,
)
from loopr_lab.course.lessons.verdicts.widgets import what_if
from loopr_lab.verdict import Mean, Rules, judge, judge_counts, judge_weekly

E0001 = Rules("resposta", 166, ["reclamou:0", "optout:0.005"], "2026-02-02", "2026-04-26")


def xs(axes):
    return [x for line in axes.lines for x in line.get_xdata()]


def test_the_figures_plot_the_published_numbers(example_csv):
    verdict = judge(example_csv, E0001)
    assert xs(plot_rates(verdict).figure.axes[0]) == pytest.approx([58 / 300, 89 / 300])
    assert xs(plot_z(verdict).figure.axes[0])[-1] == pytest.approx(2.9426, abs=5e-5)
    complaints, opt_outs = plot_guardrails(verdict).figure.axes
    assert xs(complaints) == pytest.approx([*verdict.guards[0].observed.interval, 5 / 300, 0, 0])
    assert xs(opt_outs)[2:] == pytest.approx([1 / 300, 0.005, 0.005])


def test_the_chance_figure_counts_leads_as_large_in_either_direction():
    figure = plot_chance([-5, 0, 0, 2, 4], observed=4).figure
    bars = {round(bar.get_center()[0]): bar.get_height() for bar in figure.axes[0].patches}
    assert bars == {-5: 1, 0: 2, 2: 1, 4: 1}
    assert "in 2 of 5 tests" in figure.get_suptitle()


def test_the_weekly_figure_ends_at_the_verdict(example_csv):
    chart = plot_weekly(judge_weekly(example_csv, E0001))
    rates, zs = chart.figure.axes
    assert [line.get_ydata()[-1] for line in rates.lines] == pytest.approx([58 / 300, 89 / 300])
    assert zs.lines[0].get_ydata()[11] == pytest.approx(2.9426, abs=5e-5)
    assert "full in week 7" in chart.alt


def test_a_guardrail_that_is_better_when_higher_has_its_limit_below_zero():
    counts = {"m": ((1, 9), (2, 9)), "margin": (Mean(3, 9, 0.1), Mean(2, 9, 0.1))}
    chart = plot_guardrails(judge_counts(counts, Rules("m", 5, ["margin:0.01:higher"])))
    assert xs(chart.figure.axes[0])[-1] == -0.01
    assert "past its tolerance" in chart.alt


@pytest.mark.parametrize("arms", [((0, 0), (0, 0)), ((0, 9), (0, 9)), ((0, 9999), (9999, 9999))])
@pytest.mark.parametrize("plot", [plot_rates, plot_z, plot_guardrails, lambda v: plot_weekly([v])])
def test_any_verdict_and_any_column_name_can_be_drawn(plot, arms):
    metric, guard = r"$\nope$ <b>", r"R$ \x $"
    chart = plot(judge_counts({metric: arms, guard: arms}, Rules(metric, 5, [f"{guard}:0"])))
    assert "<b>" not in chart.html()
    assert "nan" not in chart.alt


def test_the_explorer_follows_its_sliders():
    explorer = what_if()
    assert "A_SEGUE" in explorer.summary.value
    explorer.controls["tolerance"].value = 0.017
    assert "B_GANHOU" in explorer.summary.value
    explorer.controls["min_n"].value = 301
    assert "AMOSTRA_INSUFICIENTE" in explorer.picture.value
