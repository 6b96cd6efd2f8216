"""What the caps did to two runaway agents."""

from typing import Any

from loopr_lab.course.kit.chart import BLUE, INK, RED, Chart, canvas
from loopr_lab.language import _, localized
from loopr_lab.longrun import CycleOutcome, Run
from loopr_lab.longrun.summary import OUTCOMES

WITHIN: dict[str, Any] = {"color": BLUE}
FIRED: dict[str, Any] = {"facecolor": "none", "edgecolor": RED, "hatch": "////"}


def plot_caps(honest: Run, stuck: Run, greedy: Run, *, minutes: float, megabytes: float) -> Chart:
    """Each runaway's first cycle against its cap, beside the honest agent's."""
    names = _("honest"), _("stuck"), _("greedy")
    cycles = dict(zip(names, (run.cycles[0] for run in (honest, stuck, greedy)), strict=True))
    capped = [
        n
        for n, c in cycles.items()
        if c.outcome in (CycleOutcome.TIME_CAP, CycleOutcome.MEMORY_CAP)
    ]
    title = _("A cap ended {n} of these 3 agents", n=len(capped))
    figure, (time, memory) = canvas(title, panels=2, height=2.0)
    for axes, runaway, cap, column, label in (
        (time, names[1], 60 * minutes, "agent_seconds", _("seconds (dashed: the cap)")),
        (memory, names[2], megabytes, "peak_memory_mb", _("peak memory, MB (dashed: the cap)")),
    ):
        for name in (names[0], runaway):
            value, fired = getattr(cycles[name], column) or 0, name in capped
            bar = axes.barh(name, value, 0.55, **(FIRED if fired else WITHIN))
            axes.bar_label(bar, [localized(value, ",.1f") + " ✗" * fired], padding=4, fontsize=9)
        axes.axvline(cap, color=INK, linestyle="--", linewidth=1)
        axes.set_xlabel(label)
        axes.margins(x=0.3)
        axes.invert_yaxis()
    ended = "; ".join(f"{name}: {_(OUTCOMES[cycle.outcome])}" for name, cycle in cycles.items())
    return Chart(figure, _("Time and memory against the caps. {ended}.", ended=ended))
