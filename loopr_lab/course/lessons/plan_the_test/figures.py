"""Figures of a plan's risks: power, a tolerance's two errors, repeated looks, and their sum."""

from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator

from loopr_lab.course.kit.chart import BLUE, FAINT, GREEN, GREY, INK, RED, Chart, canvas, percent
from loopr_lab.verdict import Plan, minimum_n
from loopr_lab.verdict.planning.chances import (
    Arms,
    early_breaches,
    peeking_wins,
    simulate_equal_arms,
    win_chance,
)
from loopr_lab.verdict.planning.plan import least_tolerance
from loopr_lab.verdict.stats import Z_95, breach_chance, z_score

MARGINS = {"left": 0.1, "right": 0.97, "top": 0.86, "bottom": 0.17, "wspace": 0.3}
WEEKS = (1, 2, 3, 4, 6, 8, 10, 12, 15, 18, 22, 26, 30, 35, 40)
TOLERANCES = tuple(step / 1000 for step in range(31))
DRAWN_TESTS = 40


def plot_power(baseline: float, target: float, weekly: int, weeks: int) -> Chart:
    """The chance of finding a true gain, by the length of the test."""
    xs = sorted({*WEEKS, weeks})
    powers = [win_chance(baseline, target, _arms(weekly, week)) for week in xs]
    power, needed = powers[xs.index(weeks)], minimum_n(baseline, target)
    title = f"Week {weeks} finds a true {baseline:.0%} → {target:.0%} in {power:.0%} of tests"
    figure, (axes,) = canvas(title, margins=MARGINS)
    axes.axvspan(0, 2 * needed / weekly, color=FAINT, alpha=0.5, linewidth=0)
    axes.axhline(0.8, color=GREY, linestyle="--", linewidth=1)
    axes.plot(xs, powers, color=BLUE)
    axes.plot(weeks, power, color=BLUE, marker="o", markersize=8, clip_on=False)
    axes.set(xlim=(0, xs[-1]), ylim=(0, 1.03), ylabel="power", yticks=[0, 0.2, 0.4, 0.6, 0.8, 1])
    axes.set_xlabel(f"weeks (shaded: below the minimum N of {needed:,})")
    axes.yaxis.set_major_formatter(percent)
    ends = f"{powers[0]:.0%} in week 1 to {powers[-1]:.0%} in week {xs[-1]}"
    return Chart(figure, f"Power goes from {ends}, and is {power:.1%} in week {weeks}.")


def plot_trade_off(base_rate: float, n: int, tolerance: float) -> Chart:
    """A guardrail's two errors: failing a harmless B, and passing one that doubles the harm."""
    xs = sorted({*TOLERANCES, tolerance})
    alarms = [breach_chance(base_rate, n, base_rate, n, x) for x in xs]
    misses = [1 - breach_chance(base_rate, n, 2 * base_rate, n, x) for x in xs]
    alarm, miss = alarms[xs.index(tolerance)], misses[xs.index(tolerance)]
    title = f"Tolerance {tolerance:g} gives {alarm:.1%} false alarms and {miss:.1%} misses"
    figure, (axes,) = canvas(title, height=3.0, margins=MARGINS | {"top": 0.8})
    axes.step(xs, alarms, where="post", color=BLUE, label="false alarm: a harmless B fails")
    doubling = f"miss: a B at {200 * base_rate:g}% passes"
    axes.step(xs, misses, where="post", color=RED, linestyle="--", label=doubling)
    axes.plot(tolerance, alarm, color=BLUE, marker="o", markersize=8, clip_on=False)
    axes.plot(tolerance, miss, color=RED, marker="X", markersize=9, clip_on=False)
    floor = least_tolerance(base_rate, n)
    axes.axvspan(0, floor, color=FAINT, alpha=0.5, linewidth=0)
    axes.set(xlim=(0, xs[-1]), ylim=(-0.02, 1.03), ylabel="share of tests")
    axes.set_xlabel(f"tolerance (shaded: under two standard errors, {floor:.4f})")
    axes.yaxis.set_major_formatter(percent)
    axes.legend(loc="lower left", bbox_to_anchor=(0, 0.98), ncols=2, fontsize=9, frameon=False)
    return Chart(
        figure,
        f"As the tolerance goes from 0 to {xs[-1]:g}, false alarms go from {alarms[0]:.1%} to "
        f"{alarms[-1]:.1%} and misses from {misses[0]:.1%} to {misses[-1]:.1%}. "
        f"At {tolerance:g} they are {alarm:.1%} and {miss:.1%}.",
    )


def plot_peeking(rate: float, weekly: int, weeks: int, seed: int) -> Chart:
    """Tests in which B equals A: a few simulated ones, and the chance over all of them."""
    looks = _weekly_arms(weekly, weeks)
    ever, once = peeking_wins(rate, looks), win_chance(rate, rate, looks[-1])
    title = (
        f"B equals A, yet peeking promotes it in {ever[-1]:.1%} of tests; one look, in {once:.1%}"
    )
    figure, (paths, chances) = canvas(title, panels=2, margins=MARGINS)
    tests = z_score(*simulate_equal_arms(rate, looks, DRAWN_TESTS, seed))
    fooled = (tests > Z_95).any(axis=1)
    for zs, colour, width in ((tests[~fooled], FAINT, 0.8), (tests[fooled], RED, 1.6)):
        lines = [list(enumerate(z, 1)) for z in zs]
        paths.add_collection(LineCollection(lines, colors=colour, linewidths=width))
    paths.axhline(Z_95, color=INK, linestyle="--", linewidth=1)
    paths.set(xlim=(1, weeks), ylim=(-3.5, 3.5), yticks=[-Z_95, 0, Z_95], ylabel="z so far")
    paths.yaxis.set_major_formatter("{x:.2f}")
    paths.set_xlabel(f"week (bold: {fooled.sum()} of {DRAWN_TESTS} ever cross)")
    paths.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    _draw_looks(chances, ever, once, "B is promoted")
    return Chart(
        figure,
        f"z in {DRAWN_TESTS} simulated tests of equal arms; {fooled.sum()} cross {Z_95:.2f}. "
        f"The chance of a false win grows from {ever[0]:.1%} to {ever[-1]:.1%} in {weeks} looks.",
    )


def plot_early_stops(base_rate: float, tolerance: float, weekly: int, weeks: int) -> Chart:
    """How often a harmless B is past a tolerance at one weekly look or more."""
    looks = _weekly_arms(weekly, weeks)
    ever, (n, _) = early_breaches(base_rate, looks, tolerance), looks[-1]
    once = breach_chance(base_rate, n, base_rate, n, tolerance)
    title = f"Stopping at the first breach ends {ever[-1]:.0%} of harmless tests"
    figure, (axes,) = canvas(title, height=2.5)
    _draw_looks(axes, ever, once, "harmless B fails")
    return Chart(
        figure,
        f"A harmless B has been past {tolerance:g} in {ever[0]:.1%} of tests after one week and "
        f"{ever[-1]:.1%} after {weeks}. One look at the end fails it in {once:.1%}.",
    )


def plot_fates(plans: Mapping[str, Plan]) -> Chart:
    """What becomes of a B that meets the target and harms nobody, under each named plan."""
    risks = [plan.risks for plan in plans.values()]
    wins = " or ".join(f"{risk.promoted:.1%}" for risk in risks)
    figure, (axes,) = canvas(f"A better, harmless B wins in {wins} of tests", height=2.1)
    fates = {
        "it wins": ([r.promoted for r in risks], GREEN, ""),
        "a false alarm stops it": ([r.power - r.promoted for r in risks], RED, "////"),
        "its gain is not significant": ([1 - r.power for r in risks], FAINT, ""),
    }
    starts, described = [0.0] * len(plans), []
    for fate, (shares, colour, hatch) in fates.items():
        bars = axes.barh(list(plans), shares, 0.7, starts, fc=colour, ec="white", hatch=hatch)
        bars.set_label(fate)
        axes.bar_label(bars, fmt="{:.1%}", label_type="center", backgroundcolor="white", size=9)
        starts = [start + share for start, share in zip(starts, shares, strict=True)]
        described.append(f"{fate} in {' and '.join(f'{share:.1%}' for share in shares)}")
    axes.invert_yaxis()
    axes.set(xlim=(0, 1), xticks=[])
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    return Chart(figure, f"Under {' and '.join(plans)}: {'; '.join(described)}.")


def _draw_looks(axes: Axes, ever: Sequence[float], once: float, label: str) -> None:
    weeks = len(ever)
    axes.plot(range(1, weeks + 1), ever, color=RED, marker="X", markersize=5)
    axes.plot(weeks, once, color=BLUE, marker="o", markersize=7)
    for y, words, colour in ((ever[-1], "a look every week", RED), (once, "one look", BLUE)):
        axes.annotate(
            words, (weeks, y), (4, 7), textcoords="offset points", ha="right", color=colour
        )
    axes.set(ylim=(0, 1.25 * ever[-1] or 1), xlabel="week", ylabel=label)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.yaxis.set_major_locator(MaxNLocator(4))
    axes.yaxis.set_major_formatter(percent)


def _arms(weekly: int, week: int) -> Arms:
    return weekly * week // 2, weekly * week // 2


def _weekly_arms(weekly: int, weeks: int) -> list[Arms]:
    return [_arms(weekly, week) for week in range(1, weeks + 1)]
