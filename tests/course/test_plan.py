import pytest

from loopr_lab.course.kit.exercise import grade
from loopr_lab.course.lessons.plan_the_test.checks import commit_your_plan
from loopr_lab.course.lessons.plan_the_test.figures import (
    plot_early_stops,
    plot_fates,
    plot_peeking,
    plot_power,
    plot_trade_off,
)
from loopr_lab.course.lessons.plan_the_test.widgets import peeking, sample_size, trade_off
from loopr_lab.git import SELF_CONTAINED, Git
from loopr_lab.verdict import make_plan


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
    chart = plot_peeking(0.2, 50, 12, seed=1)
    faint, bold = (
        [path[:, 1].max() for path in paths.get_segments()]
        for paths in chart.figure.axes[0].collections
    )
    assert max(faint) < 1.96 < min(bold)
    assert f"; {len(bold)} cross" in chart.alt
    weekly, once = plotted(chart, panel=1)
    assert [weekly[12], once[12]] == pytest.approx([0.107, 0.025], abs=0.001)


def test_the_early_stop_curve():
    weekly, once = plotted(plot_early_stops(0.01, 0.01, 50, 12))
    assert [weekly[12], once[12]] == pytest.approx([0.46, 0.073], abs=0.005)


def test_the_fates_of_a_good_candidate():
    rates, guards = {"reclamou": 0.01, "optout": 0.008}, ["reclamou:0.01", "optout:0.005"]
    plan = make_plan("", "resposta", 0.2, 0.29, 50, rates, guards, min_n=300)
    widths = [bar.get_width() for bar in plot_fates({"usual": plan}).figure.axes[0].patches]
    assert widths == pytest.approx([0.515, 0.215, 0.270], abs=1e-3)


def test_the_sample_is_enough_from_the_planned_week():
    explorer = sample_size()
    for weeks, lead in ((14, "Short"), (15, "Enough")):
        explorer.controls["weeks"].value = weeks
        assert lead in explorer.summary.value
        assert "comes in week 15" in explorer.summary.value


@pytest.mark.parametrize("make", [sample_size, trade_off, peeking])
def test_every_slider_redraws_at_both_ends(make):
    explorer = make()
    for end in ("max", "min"):
        for control in explorer.controls.values():
            before = explorer.picture.value
            control.value = getattr(control, end)
            assert explorer.chart
            assert explorer.picture.value != before


def test_a_freehand_plan_in_the_learners_own_folder(tmp_path):
    assert grade(commit_your_plan, tmp_path / "typo")[0] == "wrong"
    (tmp_path / "hipotese.md").write_text("Minimum N: 500\nDo not worsen: refunds 1%")
    git = Git(tmp_path, SELF_CONTAINED)
    for command in (["init"], ["add", "."], ["commit", "-m", "Plan"]):
        git(*command)
    assert grade(commit_your_plan, str(tmp_path))[0] == "right"
