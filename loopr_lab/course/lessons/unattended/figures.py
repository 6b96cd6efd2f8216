"""What the caps did to two runaway agents."""

from typing import Any

from loopr_lab.course.kit.chart import BLUE, INK, RED, Chart, canvas
from loopr_lab.longrun import Outcome, Run

WITHIN: dict[str, Any] = {"color": BLUE}
FIRED: dict[str, Any] = {"facecolor": "none", "edgecolor": RED, "hatch": "////"}


def plot_caps(honest: Run, stuck: Run, greedy: Run, *, minutes: float, megabytes: float) -> Chart:
    """Each runaway's first cycle against its cap, beside the honest agent's."""
    cycles = {"honest": honest.cycles[0], "stuck": stuck.cycles[0], "greedy": greedy.cycles[0]}
    capped = [n for n, c in cycles.items() if c.outcome in (Outcome.TIME_CAP, Outcome.MEMORY_CAP)]
    title = f"A cap ended {len(capped)} of these 3 agents"
    figure, (time, memory) = canvas(title, panels=2, height=2.0)
    for axes, runaway, cap, column, label in (
        (time, "stuck", 60 * minutes, "agent_seconds", "seconds"),
        (memory, "greedy", megabytes, "peak_memory_mb", "peak memory, MB"),
    ):
        for name in ("honest", runaway):
            value, fired = getattr(cycles[name], column) or 0, name in capped
            bar = axes.barh(name, value, 0.55, **(FIRED if fired else WITHIN))
            axes.bar_label(bar, [f"{value:,.1f}{' ✗' * fired}"], padding=3, fontsize=9)
        axes.axvline(cap, color=INK, linestyle="--", linewidth=1)
        axes.set_xlabel(f"{label} (dashed: the cap)")
        axes.margins(x=0.3)
        axes.invert_yaxis()
    ended = "; ".join(f"{name}: {cycle.outcome}" for name, cycle in cycles.items())
    return Chart(figure, f"Time and memory against the caps. {ended}.")
