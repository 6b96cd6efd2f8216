"""Figures of a plan's risks: power, a tolerance's two errors, repeated looks, and their sum."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import cycle

from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator

from loopr_lab.course.kit.chart import BLUE, FAINT, GREEN, GREY, INK, RED, Chart, canvas, percent
from loopr_lab.course.lessons.plan_the_test.story import arms_in
from loopr_lab.language import _, localized
from loopr_lab.verdict import Z_95, Plan, breach_chance, least_tolerance, minimum_n, z_score
from loopr_lab.verdict.planning.chances import peeking_wins, simulate_equal_arms, win_chance

MARGINS = {"left": 0.1, "right": 0.97, "top": 0.86, "bottom": 0.17, "wspace": 0.3}
WEEKS = (1, 2, 3, 4, 6, 8, 10, 12, 15, 18, 22, 26, 30, 35, 40)
TOLERANCES = tuple(step / 1000 for step in range(31))
DRAWN_TESTS, MOST_LOOKS = 40, 20


def plot_power(baseline: float, target: float, weekly: int, weeks: int) -> Chart:
    """The chance of finding a true gain, by the length of the test."""
    xs = sorted({*WEEKS, weeks})
    powers = [win_chance(baseline, target, arms) for arms in arms_in(xs, weekly)]
    power, needed = powers[xs.index(weeks)], minimum_n(baseline, target)
    title = _("By week {weeks}, {power:.0%} of tests find this gain", weeks=weeks, power=power)
    figure, (axes,) = canvas(title, margins=MARGINS)
    axes.axvspan(0, 2 * needed / weekly, color=FAINT, alpha=0.5, linewidth=0)
    axes.axhline(0.8, color=GREY, linestyle="--", linewidth=1)
    axes.plot(xs, powers, color=BLUE)
    axes.plot(weeks, power, color=BLUE, marker="o", markersize=8, clip_on=False)
    axes.set(xlim=(0, xs[-1]), ylim=(0, 1.03), ylabel=_("power"))
    axes.set_xlabel(_("weeks (shaded: below the minimum N of {n:,})", n=needed))
    axes.yaxis.set_major_formatter(percent)
    return Chart(figure, f"{title}.")


def plot_trade_off(base_rate: float, n: int, tolerance: float) -> Chart:
    """A guardrail's two errors: failing a harmless B, and passing one that doubles the harm."""
    xs = sorted({*TOLERANCES, tolerance})
    alarms = [breach_chance(base_rate, n, base_rate, n, x) for x in xs]
    misses = [1 - breach_chance(base_rate, n, 2 * base_rate, n, x) for x in xs]
    alarm, miss = alarms[xs.index(tolerance)], misses[xs.index(tolerance)]
    title = _("{alarm:.1%} false alarms and {miss:.1%} misses", alarm=alarm, miss=miss)
    figure, (axes,) = canvas(title, height=3.0, margins=MARGINS | {"top": 0.8})
    axes.step(xs, alarms, where="post", color=BLUE, label=_("false alarm: a harmless B fails"))
    axes.step(xs, misses, "--", where="post", color=RED, label=_("miss: twice the harm passes"))
    axes.plot(tolerance, alarm, color=BLUE, marker="o", markersize=8, clip_on=False)
    axes.plot(tolerance, miss, color=RED, marker="X", markersize=9, clip_on=False)
    floor = least_tolerance(base_rate, n)
    axes.axvspan(0, floor, color=FAINT, alpha=0.5, linewidth=0)
    axes.set(xlim=(0, xs[-1]), ylim=(-0.02, 1.03), ylabel=_("share of tests"))
    axes.set_xlabel(_("tolerance (shaded: below the floor of {floor:.4f})", floor=floor))
    axes.yaxis.set_major_formatter(percent)
    axes.legend(loc="lower left", bbox_to_anchor=(0, 0.98), ncols=2, fontsize=9, frameon=False)
    return Chart(figure, f"{title}.")


def plot_peeking(weeks: int, seed: int, rate: float = 0.2) -> Chart:
    """Tests in which B equals A: a few simulated ones, and the chance over all of them."""
    numbers = range(1, weeks + 1)
    looks = arms_in(numbers)
    ever, once = _fooled_so_far(rate)[:weeks], win_chance(rate, rate, looks[-1])
    title = _("B equals A, yet peeking promotes it in {share:.1%} of tests", share=ever[-1])
    figure, (paths, chances) = canvas(title, panels=2, margins=MARGINS)
    tests = z_score(*simulate_equal_arms(rate, looks, DRAWN_TESTS, seed))
    fooled = (tests > Z_95).any(axis=1)
    for zs, colour, width in ((tests[~fooled], FAINT, 0.8), (tests[fooled], RED, 1.6)):
        lines = [list(enumerate(z, 1)) for z in zs]
        paths.add_collection(LineCollection(lines, colors=colour, linewidths=width))
    paths.axhline(Z_95, color=INK, linestyle="--", linewidth=1)
    crossed = _("week (bold: {n} of {tests} cross)", n=fooled.sum(), tests=DRAWN_TESTS)
    paths.set(
        xlim=(1, weeks), ylim=(-3.5, 3.5), yticks=[-1.96, 0, 1.96], xlabel=crossed, ylabel="z"
    )
    chances.plot(numbers, ever, color=RED, marker="X", markersize=5, label=_("a look every week"))
    chances.plot(weeks, once, "o", color=BLUE, markersize=7, label=_("one look"))
    chances.set(ylim=(0, 1.5 * ever[-1]), xlabel=_("week"), ylabel=_("false wins"))
    chances.legend(loc="upper left", fontsize=9, frameon=False)
    chances.yaxis.set_major_locator(MaxNLocator(4))
    chances.yaxis.set_major_formatter(percent)
    for axes in (paths, chances):
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    return Chart(
        figure, _("{title}. One look at the end gives {once:.1%}.", title=title, once=once)
    )


@cache
def _fooled_so_far(rate: float) -> list[float]:
    return peeking_wins(rate, arms_in(range(1, MOST_LOOKS + 1)))


def plot_later_looks(promoted: Mapping[str, Sequence[float]]) -> Chart:
    """For each named boundary, the share of tests that have promoted B by each look."""
    ends = {name: localized(shares[-1], ".1%") for name, shares in promoted.items()}
    title = _(
        "Depending on the boundary, B is promoted in {least:.1%} to {most:.1%} of tests",
        least=min(shares[-1] for shares in promoted.values()),
        most=max(shares[-1] for shares in promoted.values()),
    )
    figure, (axes,) = canvas(title, height=2.7)
    styles = cycle([(RED, ":"), (GREY, "--"), (BLUE, "-")])
    for (name, shares), (colour, line) in zip(promoted.items(), styles, strict=False):
        axes.plot(range(1, len(shares) + 1), shares, line, color=colour, label=name, linewidth=2)
    axes.set(ylim=(0, None), xlabel=_("looks at a full sample"), ylabel=_("share of tests"))
    axes.yaxis.set_major_formatter(percent)
    figure.legend(loc="outside right center", frameon=False)
    return Chart(figure, "; ".join(f"{name}: {end}" for name, end in ends.items()) + ".")


def plot_fates(plans: Mapping[str, Plan]) -> Chart:
    """What becomes of a B that meets the target and harms nobody, under each named plan."""
    risks = [plan.risks for plan in plans.values()]
    best = max(risk.promoted for risk in risks)
    title = _("A better, harmless B wins at most {best:.0%} of tests", best=best)
    figure, (axes,) = canvas(title, height=2.1)
    fates = {
        _("it wins"): ([r.promoted for r in risks], GREEN, ""),
        _("a false alarm stops it"): ([r.power - r.promoted for r in risks], RED, "////"),
        _("its gain is not significant"): ([1 - r.power for r in risks], FAINT, ""),
    }
    starts, described = [0.0] * len(plans), []
    for fate, (shares, colour, hatch) in fates.items():
        bars = axes.barh(list(plans), shares, 0.7, starts, fc=colour, ec="white", hatch=hatch)
        bars.set_label(fate)
        labels = [localized(share, ".1%") for share in shares]
        axes.bar_label(bars, labels, label_type="center", backgroundcolor="white", size=9)
        starts = [start + share for start, share in zip(starts, shares, strict=True)]
        described.append(f"{fate}, {' / '.join(labels)}")
    axes.invert_yaxis()
    axes.set(xlim=(0, 1), xticks=[])
    figure.legend(loc="outside lower center", ncols=3, frameon=False, fontsize=9)
    return Chart(figure, f"{' / '.join(plans)}: {'; '.join(described)}.")
