"""A run's cycles on a timeline."""

from collections.abc import Sequence
from itertools import accumulate

from loopr_lab.course.kit.chart import BLUE, FAINT, GREEN, GREY, INK, RED, Chart, canvas
from loopr_lab.language import N_, _
from loopr_lab.longrun import Cycle, CycleOutcome

NOTES = {
    CycleOutcome.DONE: (N_("done, {n} passing"), GREEN),
    CycleOutcome.PROGRESS: (N_("progress, {n} passing"), GREEN),
    CycleOutcome.REVERTED: (N_("reverted, {n} passing"), RED),
}
OTHERWISE = (N_("no progress, {n} passing"), INK)


def plot_cycles(cycles: Sequence[Cycle]) -> Chart:
    """One row a cycle: the agent's time, then the tests', then what came of it."""
    title = _(
        "{n} cycles, and only the {tested} that changed the code were tested",
        n=len(cycles),
        tested=sum(cycle.test_runs > 0 for cycle in cycles),
    )
    figure, (axes,) = canvas(title, height=1.3 + 0.36 * len(cycles))
    rows = [cycle.cycle for cycle in cycles]
    *starts, end = accumulate((cycle.seconds for cycle in cycles), initial=0.0)
    agent = [cycle.agent_seconds for cycle in cycles]
    axes.barh(rows, agent, 0.6, starts, color=BLUE, label=_("agent"))
    tests = [cycle.test_seconds for cycle in cycles]
    middles = [start + seconds for start, seconds in zip(starts, agent, strict=True)]
    axes.barh(rows, tests, 0.6, middles, fc=FAINT, ec=GREY, hatch="///", lw=0, label=_("tests"))
    story = []
    for cycle, start in zip(cycles, starts, strict=True):
        words, colour = NOTES.get(cycle.outcome, OTHERWISE)
        note = _(words, n=cycle.passing)
        axes.text(start + cycle.seconds + end / 80, cycle.cycle, note, va="center", color=colour)
        story.append(_("Cycle {n}: {note}.", n=cycle.cycle, note=note))
    axes.set(xlim=(0, 1.4 * end), xlabel=_("seconds since cycle 1 began"))
    axes.set_yticks(rows, [_("cycle {n}", n=row) for row in rows])
    axes.invert_yaxis()
    axes.legend(frameon=False, loc="upper right")
    return Chart(figure, " ".join([_("A timeline of the run."), *story]))
