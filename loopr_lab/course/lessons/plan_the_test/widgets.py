"""Explorers for planning. Each starts at the clinic's numbers."""

import math

from loopr_lab.course.kit.chart import Chart
from loopr_lab.course.kit.explorer import Explorer
from loopr_lab.course.kit.markup import callout
from loopr_lab.course.kit.sliders import Slider
from loopr_lab.course.lessons.plan_the_test import figures
from loopr_lab.errors import InputError
from loopr_lab.language import _
from loopr_lab.verdict import minimum_n


def sample_size() -> Explorer:
    return Explorer(
        _draw_sample_size,
        baseline=Slider(_("Baseline"), 0.2, 0.01, 0.99, 0.01, ".0%"),
        target=Slider(_("Target"), 0.29, 0.01, 0.99, 0.01, ".0%"),
        weekly=Slider(_("Rows a week"), 50, 10, 1000, 10),
        weeks=Slider(_("Weeks"), 12, 1, figures.WEEKS[-1]),
    )


def trade_off() -> Explorer:
    return Explorer(
        figures.plot_trade_off,
        tolerance=Slider(_("Tolerance"), 0.01, 0.0, figures.TOLERANCES[-1], 0.001, ".3f"),
        n=Slider(_("Rows in each arm"), 300, 100, 2000, 50),
        base_rate=Slider(_("Base rate"), 0.01, 0.002, 0.02, 0.002, ".1%"),
    )


def peeking() -> Explorer:
    return Explorer(
        figures.plot_peeking,
        weeks=Slider(_("Weekly looks"), 12, 2, figures.MOST_LOOKS),
        seed=Slider(_("Random seed"), 1, 1, 50),
    )


def _draw_sample_size(baseline: float, target: float, weekly: int, weeks: int) -> tuple[str, Chart]:
    if target <= baseline:
        raise InputError(_("the target must be above the baseline."))
    needed = minimum_n(baseline, target)
    full_in = math.ceil(2 * needed / weekly)
    lead = _("The minimum N is {n:,}.", n=needed)
    news = _("Both arms reach it in week {week:,}.", week=full_in)
    summary = callout("good" if full_in <= weeks else "warn", lead, news)
    return summary, figures.plot_power(baseline, target, weekly, weeks)
