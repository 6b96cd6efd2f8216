"""Figures of a verdict: the arms, the test, the guardrails, and the result week by week."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator

from loopr_lab.course.kit.chart import (
    ARM_STYLES,
    BLUE,
    FAINT,
    GREEN,
    GREY,
    INK,
    RED,
    Chart,
    canvas,
    percent,
)
from loopr_lab.language import _, localized
from loopr_lab.verdict import Effect, GuardResult, Mean, Outcome, Rate, Verdict, arm_interval
from loopr_lab.verdict.phrases import amount, guard_phrase, level, metric_phrase, tolerance_phrase

ON_WHITE = {"facecolor": "white", "edgecolor": "none", "pad": 1}
POINTS = FuncFormatter(lambda x, _place: localized(100 * x, "+.3g") if abs(x) > 1e-12 else "0")
WEEKS_IN_WORDS = 12  # the most that the alt text lists


def plot_rates(verdict: Verdict) -> Chart:
    """Each arm's rate or mean on the test metric. A paired test rests on the gain, so adds it."""
    metric, column = verdict.metric, verdict.rules.metric.column
    title = _("An arm has no values of {column}", column=column)
    if metric.delta is not None:
        gap = amount(abs(metric.delta), metric.is_numeric, sign="")
        above = _("B is {gap} above A on {column}", gap=gap, column=column)
        below = _("B is {gap} below A on {column}", gap=gap, column=column)
        title = above if metric.delta >= 0 else below
    figure, (axes, *gain) = canvas(title, panels=1 + verdict.paired, height=2.0)
    _draw_arm(axes, "A", metric.a, 1, metric.is_numeric)
    _draw_arm(axes, "B", metric.b, 0, metric.is_numeric)
    axes.set_yticks([1, 0], ["A", "B"])
    axes.set(ylim=(-0.5, 1.7), xlabel=_("each arm, with its 95% interval"))
    axes.margins(x=0.15)
    axes.locator_params(axis="x", nbins=6)
    if not metric.is_numeric:
        axes.xaxis.set_major_formatter(percent)
    if verdict.paired:
        draw_change(gain[0], "", verdict.effect, metric.is_numeric, 0, verdict.significant)
        gain[0].set_xlabel(_("B minus A, case by case"))
    return Chart(figure, f"{metric_phrase(verdict)}.")


def plot_z(verdict: Verdict) -> Chart:
    """Where z, or t, falls on the curve of values that luck alone would give."""
    effect, z, bar = verdict.effect, verdict.z, verdict.effect.critical
    score = f"{_letter(effect)} = {localized(z, '.2f')}"
    beyond = _("{score} is beyond what luck usually gives", score=score)
    within = _("{score} is within what luck can give", score=score)
    figure, (axes,) = canvas(beyond if abs(z) > bar else within, height=2.5)
    edge = max(4.0, bar + 1, min(abs(z) + 1, 8.0))
    xs, freedom = np.linspace(-edge, edge, 601), min(effect.freedom, 1e6)
    heights = (1 + xs**2 / freedom) ** (-(freedom + 1) / 2)  # Student's t, with its peak at 1
    axes.plot(xs, heights, color=GREY)
    axes.fill_between(xs, heights, where=abs(xs) >= bar, fc=FAINT, ec=GREY, hatch="////")
    axes.text(0, 0.08, _("tests in which\nA and B are equal"), ha="center", bbox=ON_WHITE)
    shown = max(0.5 - edge, min(z, edge - 0.5))
    axes.plot([shown, shown], [0, 1.03], color=BLUE, linewidth=2)
    axes.text(shown, 1.1, score, ha="center", color=BLUE, weight="bold")
    axes.set_xticks([-bar, 0, bar], [localized(-bar, ".2f"), "0", localized(bar, "+.2f")])
    axes.set(ylim=(0, 1.25), yticks=[], xlabel=_("B minus A, in standard errors"))
    axes.spines["left"].set_visible(False)
    alt = _("A bell curve, hatched beyond ±{bar:.2f}. The line is at {score}", bar=bar, score=score)
    p = f"p = {localized(verdict.p, '.4f')}" if verdict.p >= 1e-4 else _("p < 0.0001")
    return Chart(figure, f"{alt} ({p}).")


def plot_guardrails(verdict: Verdict) -> Chart:
    """Each guardrail's change against its tolerance."""
    guards = verdict.guards
    title = _("Every guardrail is within its tolerance") if guards else _("No guardrail was set")
    if failed := [guard.rule.column for guard in guards if not guard.passed]:
        title = _("Did not pass: {columns}", columns=", ".join(failed))
    figure, panels = canvas(title, rows=max(1, len(guards)), height=0.7 + 1.1 * len(guards))
    for axes, guard in zip(panels, guards, strict=False):
        draw_guardrail(axes, guard)
    panels[-1].set_xlabel(_("B minus A, with its 95% interval; hatched is past the tolerance"))
    return Chart(figure, f"{'; '.join(map(guard_phrase, guards)) or title}.")


def plot_weekly(weeks: Sequence[Verdict]) -> Chart:
    """The running result: each arm, and z or t, at the end of each week."""
    last, numbers = weeks[-1], range(1, len(weeks) + 1)
    short = sum(week.outcome is Outcome.AMOSTRA_INSUFICIENTE for week in weeks)
    title = _("The sample is still short after week {last}", last=len(weeks))
    if short < len(weeks):
        title = _(
            "The sample is full in week {full}; week {last} says {outcome}",
            full=short + 1,
            last=len(weeks),
            outcome=last.outcome,
        )
    figure, (levels, zs) = canvas(title, panels=2, height=2.9)
    arms = {"A": [week.metric.a for week in weeks], "B": [week.metric.b for week in weeks]}
    for label, arm in arms.items():
        values = [math.nan if week.value is None else week.value for week in arm]
        levels.plot(numbers, values, markersize=4, label=label, **ARM_STYLES[label])
    levels.set_ylabel(_("mean so far") if last.metric.is_numeric else _("rate so far"))
    if not last.metric.is_numeric:
        levels.yaxis.set_major_formatter(percent)
    zs.plot(numbers, [week.z for week in weeks], color=INK, marker="D", markersize=4)
    bar = last.rules.metric.sign * last.effect.critical
    zs.axhline(bar, color=GREY, linestyle="--", label=_("significant: {bar:+.2f}", bar=bar))
    zs.set_ylabel(_("{letter} so far", letter=_letter(last.effect)))
    for axes in (levels, zs):
        axes.axvspan(0.5, short + 0.5, color=FAINT, alpha=0.5, linewidth=0)
        axes.set(xlabel=_("weeks of data (shaded: too few rows)"), xlim=(0.5, len(weeks) + 0.5))
        axes.xaxis.set_major_locator(MaxNLocator(12, integer=True))
        axes.legend(frameon=False, fontsize=9, ncols=2)
    path = "; ".join(localized(week.z, ".1f") for week in weeks[-WEEKS_IN_WORDS:])
    alt = _("Latest weekly values of {letter}: {path}.", letter=_letter(last.effect), path=path)
    return Chart(figure, f"{title}. {alt}")


def draw_guardrail(axes: Axes, guard: GuardResult) -> None:
    is_numeric, limit = guard.observed.is_numeric, guard.limit
    tolerance = _("tolerance {amount}", amount=tolerance_phrase(guard.rule, is_numeric))
    name = f"{guard.rule.column}\n{tolerance}"
    draw_change(axes, name, guard.effect, is_numeric, limit, guard.passed)
    left, right = axes.get_xlim()
    harm = (limit, right) if guard.sign > 0 else (left, limit)
    axes.axvspan(*harm, facecolor="none", edgecolor=FAINT, hatch="////", linewidth=0, zorder=0)


def draw_change(
    axes: Axes, name: str, effect: Effect, is_numeric: bool, line: float, good: bool
) -> None:
    """B minus A as a mark on its interval, against a dashed line that matters."""
    delta = effect.estimate or 0.0
    low, high = effect.interval or (delta, delta)
    colour, sign = (GREEN, "✓") if good else (RED, "✗")
    words = _("no data")
    if effect.estimate is not None:
        words = amount(delta, is_numeric)
        axes.plot([low, high], [0, 0], color=colour, linewidth=2)
        axes.plot(delta, 0, color=colour, marker="o" if good else "X", markersize=9)
    axes.text(delta, 0.4, f"{sign} {words}", ha="center", bbox=ON_WHITE)
    axes.axvline(line, color=INK, linestyle="--", linewidth=1)
    left, right = min(low, line, 0), max(high, line, 0)
    pad = 0.15 * (right - left) or 0.01
    axes.set(xlim=(left - pad, right + pad), ylim=(-0.6, 1.1))
    axes.set_yticks([0], [name], parse_math=False)
    axes.spines["left"].set_visible(False)
    axes.tick_params(left=False)
    axes.locator_params(axis="x", nbins=6)
    if not is_numeric:
        axes.xaxis.set_major_formatter(POINTS)


def _draw_arm(axes: Axes, label: str, arm: Rate | Mean, y: int, is_numeric: bool) -> None:
    if arm.value is None:
        return
    low, high = arm_interval(arm) or (arm.value, arm.value)
    axes.hlines(y, low, high, color=ARM_STYLES[label]["color"], linewidth=2)
    axes.plot(arm.value, y, markersize=8, **ARM_STYLES[label])
    words = f"{level(arm, is_numeric)} (n = {localized(arm.n, ',')})"
    axes.text(arm.value, y + 0.2, words, ha="center")


def _letter(effect: Effect) -> str:
    return "z" if effect.kind == "z" else "t"
