"""Figures of a verdict: chance, the rates, z, the guardrails, and the result week by week."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import NormalDist, pstdev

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
from loopr_lab.verdict import Comparison, GuardResult, Outcome, Rate, Verdict
from loopr_lab.verdict.stats import Z_95

ON_WHITE = {"facecolor": "white", "edgecolor": "none", "pad": 1}
POINTS = FuncFormatter(lambda value, _: f"{100 * value:+.3g}" if abs(value) > 1e-12 else "0")


def plot_chance(leads: Sequence[int], observed: int) -> Chart:
    """B's lead in replies in many tests of equal arms, beside the lead that was really seen."""
    reached = sum(abs(lead) >= abs(observed) for lead in leads)
    title = f"Equal prompts end {abs(observed)} or more apart in {reached} of {len(leads):,} tests"
    figure, (axes,) = canvas(title, height=2.4)
    tests = Counter(leads)
    axes.bar(list(tests), list(tests.values()), color=GREY)
    axes.axvline(observed, color=BLUE, linewidth=2)
    place = axes.get_xaxis_transform()
    axes.text(observed, 0.85, f"our test: {observed:+} ", ha="right", color=BLUE, transform=place)
    axes.set(xlabel="B's replies minus A's", ylabel="tests")
    return Chart(
        figure, f"The leads gather around zero, typically {pstdev(leads):.0f} replies away."
    )


def plot_rates(verdict: Verdict) -> Chart:
    """Each arm's rate on the test metric, with its 95% interval."""
    metric, column = verdict.metric, verdict.rules.metric.column
    title = f"An arm has no values of {column}"
    if metric.delta is not None:
        side = "above" if metric.delta >= 0 else "below"
        title = f"B is {100 * abs(metric.delta):.1f} points {side} A on {column}"
    figure, (axes,) = canvas(title, height=2.0)
    described = []
    for y, (label, arm) in zip((1, 0), {"A": metric.a, "B": metric.b}.items(), strict=True):
        if isinstance(arm, Rate) and arm.value is not None and arm.interval:
            low, high = arm.interval
            axes.hlines(y, low, high, color=ARM_STYLES[label]["color"], linewidth=2)
            axes.plot(arm.value, y, markersize=8, **ARM_STYLES[label])
            axes.text(arm.value, y + 0.2, f"{arm.value:.1%} ({arm.yes:,}/{arm.n:,})", ha="center")
            described.append(f"{label} {arm.value:.1%} ({low:.1%} to {high:.1%})")
    axes.set_yticks([1, 0], ["A", "B"])
    axes.set(ylim=(-0.5, 1.7), xlabel="rate, with its 95% interval")
    axes.margins(x=0.15)
    axes.xaxis.set_major_formatter(percent)
    return Chart(figure, f"Rates of {column} with 95% intervals: {'; '.join(described)}.")


def plot_z(verdict: Verdict) -> Chart:
    """Where z falls on the curve of values that chance alone would give."""
    z, beyond = verdict.z, abs(verdict.z) > Z_95
    finding = "beyond what chance usually gives" if beyond else "within what chance often gives"
    figure, (axes,) = canvas(f"z = {z:.2f} is {finding}", height=2.5)
    edge = min(max(4.0, abs(z) + 1), 8.0)
    xs = [edge * step / 300 for step in range(-300, 301)]
    heights = [NormalDist().pdf(x) for x in xs]
    axes.plot(xs, heights, color=GREY)
    tails = [abs(x) >= Z_95 for x in xs]
    axes.fill_between(xs, heights, where=tails, facecolor=FAINT, edgecolor=GREY, hatch="////")
    axes.text(0, 0.03, "95% of tests in which\nA and B are equal", ha="center", bbox=ON_WHITE)
    shown = max(0.5 - edge, min(z, edge - 0.5))
    axes.plot([shown, shown], [0, 0.41], color=BLUE, linewidth=2)
    axes.text(shown, 0.44, f"z = {z:.2f}", ha="center", color=BLUE, weight="bold")
    axes.set_xticks([-Z_95, 0, Z_95], [f"−{Z_95:.2f}", "0", f"+{Z_95:.2f}"])
    axes.set(ylim=(0, 0.5), yticks=[], xlabel="z: B's lead, in standard errors")
    axes.spines["left"].set_visible(False)
    where = "outside" if beyond else "inside"
    alt = f"The normal curve with both 2.5% tails hatched. z = {z:.2f} lies {where} ±{Z_95:.2f}"
    return Chart(figure, f"{alt} (p = {verdict.p:.4f}).")


def plot_guardrails(verdict: Verdict) -> Chart:
    """Each guardrail's change against its tolerance."""
    failed = [guard.rule.column for guard in verdict.guards if not guard.passed]
    title = "Every guardrail is within its tolerance" if verdict.guards else "No guardrail was set"
    title = f"Not within tolerance: {', '.join(failed)}" if failed else title
    figure, panels = canvas(
        title, rows=max(1, len(verdict.guards)), height=0.7 + 1.1 * len(verdict.guards)
    )
    described = [
        draw_guardrail(axes, guard) for axes, guard in zip(panels, verdict.guards, strict=False)
    ]
    unit = "" if any(guard.observed.is_numeric for guard in verdict.guards) else " in points"
    panels[-1].set_xlabel(f"B minus A{unit}, with its 95% interval; hatched is past the tolerance")
    return Chart(figure, f"Change in each guardrail: {'; '.join(described) or 'none'}.")


def plot_weekly(weeks: Sequence[Verdict]) -> Chart:
    """The running result: z at the end of each week, and the verdict that it gave."""
    first_full = next(
        (n for n, v in enumerate(weeks, 1) if v.outcome is not Outcome.AMOSTRA_INSUFICIENTE), None
    )
    title = f"The sample is still short after week {len(weeks)}"
    if first_full:
        title = (
            f"The sample is full in week {first_full}; week {len(weeks)} says {weeks[-1].outcome}"
        )
    figure, (rates, zs) = canvas(title, panels=2, height=2.9)
    numbers = range(1, len(weeks) + 1)
    arms = {"A": [v.metric.a for v in weeks], "B": [v.metric.b for v in weeks]}
    for label, arm in arms.items():
        values = [math.nan if week.value is None else week.value for week in arm]
        rates.plot(numbers, values, markersize=4, label=label, **ARM_STYLES[label])
    rates.yaxis.set_major_formatter(percent)
    rates.set_ylabel("rate so far")
    rates.legend(frameon=False, ncols=2)
    zs.plot(numbers, [v.z for v in weeks], color=INK, marker="D", markersize=4)
    bar = Z_95 if weeks[-1].rules.metric.better == "higher" else -Z_95
    zs.axhline(bar, color=GREY, linestyle="--", label=f"significant: {bar:+.2f}")
    zs.set_ylabel("z so far")
    for axes in (rates, zs):
        short_until = (first_full or len(weeks) + 1) - 0.5
        axes.axvspan(0.5, short_until, color=FAINT, alpha=0.5, linewidth=0)
        axes.set(xlabel="week (shaded: sample still short)", xlim=(0.5, len(weeks) + 0.5))
        axes.xaxis.set_major_locator(MaxNLocator(12, integer=True))
    zs.legend(frameon=False, fontsize=9)
    path = ", ".join(f"{v.z:.1f}" for v in weeks)
    return Chart(figure, f"Running rates and z by week. {title}. z by week: {path}.")


def draw_guardrail(axes: Axes, guard: GuardResult) -> str:
    """Draw one guardrail, and return the same in words."""
    limit = guard.sign * guard.rule.tolerance
    status = "within" if guard.passed else "past" if guard.breached else "no data for"
    draw_change(axes, guard.rule.column, guard.observed, limit, guard.passed)
    left, right = axes.get_xlim()
    harm = (limit, right) if guard.sign > 0 else (left, limit)
    axes.axvspan(*harm, facecolor="none", edgecolor=FAINT, hatch="////", linewidth=0, zorder=0)
    change, allowed = (amount(guard.observed, x) for x in (guard.observed.delta, limit))
    return f"{guard.rule.column} {change}, {status} its tolerance of {allowed}"


def draw_change(axes: Axes, name: str, observed: Comparison, line: float, good: bool) -> None:
    """B minus A as a dot on its interval, against a dashed line that matters."""
    delta = observed.delta or 0.0
    low, high = observed.interval or (delta, delta)
    colour, sign = (GREEN, "✓") if good else (RED, "✗")
    if observed.delta is not None:
        axes.plot([low, high], [0, 0], color=colour, linewidth=2)
        axes.plot(delta, 0, color=colour, marker="o" if good else "X", markersize=9)
    axes.text(delta, 0.4, f"{sign} {amount(observed, observed.delta)}", ha="center", bbox=ON_WHITE)
    axes.axvline(line, color=INK, linestyle="--", linewidth=1)
    left, right = min(low, line, 0), max(high, line, 0)
    pad = 0.15 * (right - left) or 0.01
    axes.set(xlim=(left - pad, right + pad), ylim=(-0.6, 1.1))
    axes.set_yticks([0], [name], parse_math=False)
    axes.spines["left"].set_visible(False)
    axes.tick_params(left=False)
    axes.locator_params(axis="x", nbins=6)
    if not observed.is_numeric:
        axes.xaxis.set_major_formatter(POINTS)


def amount(observed: Comparison, change: float | None) -> str:
    """A change in a column's own terms: percentage points for a rate."""
    if change is None:
        return "unknown"
    return f"{change:+z.4g}" if observed.is_numeric else f"{100 * change:+z.2f} points"
