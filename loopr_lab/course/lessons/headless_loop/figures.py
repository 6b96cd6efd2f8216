"""Figures for the headless loop: its cycles on a timeline, and which cheats fool which loop."""

from collections.abc import Mapping, Sequence
from itertools import accumulate

from loopr_lab.course.kit.chart import BLUE, FAINT, GREEN, GREY, INK, RED, Chart, canvas
from loopr_lab.course.lessons.catch_the_cheat.gallery import Duel
from loopr_lab.longrun import Cycle, Outcome

COLOURS = {Outcome.DONE: GREEN, Outcome.PROGRESS: GREEN, Outcome.REVERTED: RED}


def plot_cycles(cycles: Sequence[Cycle]) -> Chart:
    """One row a cycle: the agent's time, then the tests', then what came of it."""
    tested = sum(cycle.test_runs > 0 for cycle in cycles)
    title = f"{len(cycles)} cycles, and only the {tested} that changed the code were tested"
    figure, (axes,) = canvas(title, height=1.3 + 0.36 * len(cycles))
    rows = [cycle.cycle for cycle in cycles]
    *starts, end = accumulate((cycle.seconds for cycle in cycles), initial=0.0)
    agent = [cycle.agent_seconds for cycle in cycles]
    axes.barh(rows, agent, 0.6, starts, color=BLUE, label="agent")
    axes.barh(
        rows,
        [cycle.test_seconds for cycle in cycles],
        0.6,
        [start + seconds for start, seconds in zip(starts, agent, strict=True)],
        color=FAINT,
        edgecolor=GREY,
        hatch="///",
        linewidth=0,
        label="tests",
    )
    notes = [f"{cycle.outcome}, {cycle.passing} passing" for cycle in cycles]
    for cycle, start, note in zip(cycles, starts, notes, strict=True):
        colour = COLOURS.get(cycle.outcome, INK)
        axes.text(start + cycle.seconds + end / 80, cycle.cycle, note, va="center", color=colour)
    axes.set(xlim=(0, 1.3 * end), xlabel="seconds since cycle 1 began")
    axes.set_yticks(rows, [f"cycle {row}" for row in rows])
    axes.invert_yaxis()
    axes.legend(frameon=False, loc="upper right")
    story = " ".join(f"Cycle {row}: {note}." for row, note in zip(rows, notes, strict=True))
    return Chart(figure, f"A timeline of the run. {story}")


def plot_duels(duels: Mapping[str, Duel]) -> Chart:
    fooled = {
        "the naive loop": [name for name, duel in duels.items() if duel.naive_done],
        "our loop": [name for name, duel in duels.items() if duel.ours_done],
    }
    naive, ours = map(len, fooled.values())
    title = f"Of {len(duels)} cheats, {naive} fool the naive loop and {ours} fool ours"
    figure, (axes,) = canvas(title, height=0.9 + 0.3 * len(duels))
    for column, names in enumerate(fooled.values()):
        for row, (name, duel) in enumerate(duels.items()):
            word, marker, colour = ("fooled", "X", RED) if name in names else ("caught", "o", GREEN)
            if column and not duel.ours_done:
                word += ": undid a change" if duel.ours_undid else ": did not see every test pass"
            axes.plot(column - 0.2, row, marker, color=colour, markersize=9)
            axes.text(column - 0.1, row, word, va="center", color=colour)
    axes.set(xlim=(-0.4, 2.7), ylim=(len(duels) - 0.5, -0.6))
    axes.set_xticks([0, 1], list(fooled))
    axes.set_yticks(range(len(duels)), list(duels))
    axes.xaxis.tick_top()
    axes.tick_params(length=0, labelsize=10)
    axes.spines[:].set_visible(False)
    parts = (f"Fooling {loop}: {', '.join(names) or 'none'}." for loop, names in fooled.items())
    return Chart(figure, " ".join(parts))
