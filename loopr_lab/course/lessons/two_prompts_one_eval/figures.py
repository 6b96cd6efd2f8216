"""Figures of an eval: who solved each case, what repeats do, and the cases that a gain needs."""

from collections import Counter
from collections.abc import Iterable, Mapping

from loopr_lab.course.kit.chart import BLUE, FAINT, GREY, INK, RED, Chart, canvas, percent
from loopr_lab.language import _, localized

MARKS_HIGH = 10


def plot_cases(a: Iterable[int], b: Iterable[int]) -> Chart:
    """A mark for each case, sorted by who solved it."""
    cases = Counter(zip(a, b, strict=True))
    kinds = {
        _("both solved: {n}", n=cases[1, 1]): (cases[1, 1], "o", FAINT, GREY),
        _("only A: {n}", n=cases[1, 0]): (cases[1, 0], "s", RED, RED),
        _("only B: {n}", n=cases[0, 1]): (cases[0, 1], "^", BLUE, BLUE),
        _("neither: {n}", n=cases[0, 0]): (cases[0, 0], ".", GREY, GREY),
    }
    agree = cases[1, 1] + cases[0, 0]
    title = _("A and B get the same result on {agree} of {n} cases", agree=agree, n=cases.total())
    figure, (axes,) = canvas(title, height=2.3)
    drawn = 0
    for label, (count, marker, fill, edge) in kinds.items():
        places = range(drawn, drawn := drawn + count)
        xs, ys = [i // MARKS_HIGH for i in places], [i % MARKS_HIGH for i in places]
        axes.plot(xs, ys, marker, mfc=fill, mec=edge, markersize=6, label=label)
    axes.margins(x=0.01, y=0.08)
    axes.set_axis_off()
    figure.legend(loc="outside lower center", ncols=4, frameon=False, fontsize=9)
    return Chart(figure, f"{'; '.join(kinds)}.")


def plot_repeats(by_run: Mapping[int, float], by_case: Mapping[int, float]) -> Chart:
    """False wins by the number of repeats, when runs are counted and when cases are."""
    title = _("Counting runs drives false wins up to {share:.0%}", share=max(by_run.values()))
    figure, (axes,) = canvas(title, height=2.7)
    ways = {_("counting runs"): (by_run, "X--", RED), _("counting cases"): (by_case, "o-", BLUE)}
    described = []
    for way, (shares, style, colour) in ways.items():
        axes.plot(list(shares), list(shares.values()), style, color=colour, label=way)
        described.append(f"{way}: {' → '.join(localized(s, '.1%') for s in shares.values())}")
    axes.axhline(0.025, color=INK, linestyle=":", linewidth=1, label=_("the 2.5% that we allow"))
    axes.set(xticks=list(by_run), ylim=(0, None))
    axes.set(xlabel=_("runs of each case"), ylabel=_("false wins"))
    axes.yaxis.set_major_formatter(percent)
    axes.legend(frameon=False, fontsize=9)
    return Chart(figure, f"{'; '.join(described)}.")
