"""How many cases a paired test of passes and failures needs."""

import math

from loopr_lab.course.kit.chart import BLUE, Chart, canvas, percent
from loopr_lab.course.kit.explorer import Explorer
from loopr_lab.course.kit.sliders import Slider
from loopr_lab.errors import InputError
from loopr_lab.language import _, localized
from loopr_lab.verdict import minimum_n

MARGINS = {"left": 0.11, "right": 0.97, "top": 0.86, "bottom": 0.18}
TICKS = (10, 50, 200, 1000, 5000, 20_000)


def cases_needed() -> Explorer:
    return Explorer(
        _draw,
        gain=Slider(_("Gain to find"), 0.05, 0.01, 0.3, 0.01, ".0%"),
        disagree=Slider(_("Cases that differ"), 0.16, 0.02, 0.6, 0.01, ".0%"),
    )


def _draw(gain: float, disagree: float) -> Chart:
    if gain > disagree:
        raise InputError(_("B can only gain on the cases that differ, so raise their share."))
    gains = sorted({gain, *(step / 100 for step in range(1, 31) if step / 100 <= disagree)})
    # A difference is ±1 where the prompts differ and 0 elsewhere, which gives its spread.
    cases = [minimum_n(0.5, 0.5 + x, spread=math.sqrt(disagree - x**2), paired=True) for x in gains]
    needed = cases[gains.index(gain)]
    title = _("Finding this gain takes {n:,} cases", n=needed)
    figure, (axes,) = canvas(title, height=2.6, margins=MARGINS)
    axes.semilogy(gains, cases, color=BLUE)
    axes.plot(gain, needed, "o", color=BLUE, markersize=8, clip_on=False)
    axes.set_yticks(TICKS, [localized(tick, ",") for tick in TICKS])
    axes.set(xlim=(0, 0.3), ylim=(10, 50_000), xlabel=_("B's true gain"), ylabel=_("cases"))
    axes.minorticks_off()
    axes.grid(axis="y", alpha=0.3)
    axes.xaxis.set_major_formatter(percent)
    return Chart(figure, f"{title}.")
