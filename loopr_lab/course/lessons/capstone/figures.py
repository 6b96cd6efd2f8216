"""The capstone's reveal, and its policies over many years."""

from collections.abc import Mapping
from textwrap import fill

from loopr_lab.course.kit.chart import BLUE, FAINT, GREY, INK, ORANGE, Chart, canvas
from loopr_lab.course.kit.markup import Shown, callout
from loopr_lab.course.lessons.capstone import Season
from loopr_lab.course.lessons.capstone.clinic import COLUMNS, Rates
from loopr_lab.course.lessons.capstone.years import CLINICS, Average
from loopr_lab.course.lessons.verdicts.figures import POINTS, plot_rates
from loopr_lab.verdict import Verdict


def plot_holdback(holdback: Verdict | None) -> Chart | Shown:
    nothing = "Nothing was promoted in this round, so there is nothing to hold back."
    return plot_rates(holdback) if holdback else Shown(callout("info", nothing), nothing)


def plot_truth(season: Season) -> Chart:
    """What each test and holdback measured, beside the true effect."""
    end = season.year.rates
    title = (
        f"After your choices, the true rates are {end.replies:.0%} replies "
        f"and {end.complaints:.0%} complaints"
    )
    figure, panels = canvas(title, panels=2, height=3.3)
    described: dict[str, list[str]] = {name: [] for name in Rates._fields}
    for row, played in enumerate(season.rounds):
        old, new = played.truth(season.clinic)
        for axes, name, column, a, b in zip(panels, Rates._fields, COLUMNS, old, new, strict=True):
            star = {"color": ORANGE, "markeredgecolor": INK, "markersize": 14, "zorder": 3}
            axes.plot(b - a, row, "*", label="truth", **star)  # type: ignore[arg-type]
            for label, verdict, shift, colour, marker in (
                ("test, with 95% interval", played.test, -0.22, BLUE, "o"),
                ("holdback", played.holdback, 0.22, GREY, "s"),
            ):
                seen = verdict.tally.columns.get(column) if verdict else None
                if seen and seen.interval and seen.delta is not None:
                    axes.hlines(row + shift, *seen.interval, color=colour)
                    axes.plot(seen.delta, row + shift, marker, color=colour, label=label)
                    if verdict is played.test:
                        described[name].append(f"{100 * seen.delta:+z.1f} ({100 * (b - a):+z.0f})")
    for axes, name in zip(panels, Rates._fields, strict=True):
        axes.axvline(0, color=FAINT, zorder=0)
        axes.set(xlabel=f"change in {name}, in points", ylim=(len(season.rounds) - 0.4, -0.6))
        axes.set_yticks([])
        axes.xaxis.set_major_formatter(POINTS)
    names = [f"{n}. {fill(played.idea, 22)}" for n, played in enumerate(season.rounds, 1)]
    panels[0].set_yticks(range(len(names)), names)
    handles = dict(zip(*reversed(panels[0].get_legend_handles_labels()), strict=True))
    figure.legend(handles.values(), handles, loc="outside lower center", ncols=3, frameon=False)
    changes = "; ".join(f"{name} {', '.join(rounds)}" for name, rounds in described.items())
    return Chart(figure, f"{title}. Measured (and true) change by round: {changes}.")


def plot_policies(averages: Mapping[str, Average]) -> Chart:
    """What each policy gains in a year, and how often it ends the year in the wrong."""
    boldest = max(averages, key=lambda name: averages[name].gain)
    title = (
        f"“{boldest}” gains more replies, and harms {averages[boldest].harmful:.0%} "
        f"of {CLINICS:,} clinics"
    )
    figure, panels = canvas(title, panels=3, height=1.4 + 0.45 * len(averages))
    measures = {
        "true replies gained\n(average, in points)": ("gain", "+.1f"),
        "clinics left with\nmore complaints": ("harmful", ".1%"),
        "clinics left with\na useless line": ("useless", ".1%"),
    }
    for axes, (label, (measure, style)) in zip(panels, measures.items(), strict=True):
        values = [getattr(average, measure) for average in averages.values()]
        is_gain = measure == "gain"
        bars = axes.barh(list(averages), values, 0.6, color=BLUE if is_gain else ORANGE)
        axes.bar_label(bars, [format(value, style) for value in values], padding=3)
        axes.set(xlabel=label, xlim=(0, 1.3 * (max(*values, 1))), xticks=[])
        axes.invert_yaxis()
        axes.tick_params(left=False, labelleft=is_gain)
    described = (
        f"{name}: {a.gain:+.1f} points of replies, more complaints at {a.harmful:.1%} of clinics, "
        f"a useless line at {a.useless:.1%}."
        for name, a in averages.items()
    )
    return Chart(figure, " ".join(described))
