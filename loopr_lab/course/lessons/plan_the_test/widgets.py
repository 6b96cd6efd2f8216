"""Explorers for planning. Each starts at the clinic's numbers."""

from functools import partial

from loopr_lab.course.kit.chart import Chart
from loopr_lab.course.kit.explorer import Explorer, slider
from loopr_lab.course.kit.markup import callout
from loopr_lab.course.lessons.plan_the_test.figures import (
    TOLERANCES,
    WEEKS,
    plot_peeking,
    plot_power,
    plot_trade_off,
)
from loopr_lab.verdict import make_plan


def sample_size() -> Explorer:
    return Explorer(
        _draw_sample_size,
        baseline=slider("Baseline", 0.2, 0.01, 0.6, 0.01, ".0%"),
        gain=slider("Gain, in points", 9, 1, 30),
        weekly=slider("Rows a week", 50, 10, 500, 10),
        weeks=slider("Weeks", 12, 1, WEEKS[-1]),
    )


def trade_off() -> Explorer:
    return Explorer(
        plot_trade_off,
        tolerance=slider("Tolerance", 0.01, 0.0, TOLERANCES[-1], 0.001, ".3f"),
        n=slider("Rows in each arm", 300, 100, 2000, 50),
        base_rate=slider("Base rate", 0.01, 0.002, 0.02, 0.002, ".1%"),
    )


def peeking() -> Explorer:
    return Explorer(
        partial(plot_peeking, rate=0.2, weekly=50),
        weeks=slider("Weekly looks", 12, 2, 20),
        seed=slider("Random seed", 1, 1, 50),
    )


def _draw_sample_size(baseline: float, gain: int, weekly: int, weeks: int) -> tuple[str, Chart]:
    target = baseline + gain / 100
    plan = make_plan("", "replies", baseline, target, weekly)
    rows = weekly * weeks // 2
    needs = f"The minimum N, {plan.rules.min_n:,}, comes in week {plan.weeks:,}."
    has = f"Week {weeks} has {rows:,} rows an arm."
    enough = rows >= plan.rules.min_n
    news = f"{has} {needs}"
    summary = callout("good", "✓ Enough.", news) if enough else callout("warn", "✗ Short.", news)
    return summary, plot_power(baseline, target, weekly, weeks)
