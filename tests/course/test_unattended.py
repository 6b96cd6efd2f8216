import re
import subprocess
from pathlib import Path

import nbformat
import pytest

from loopr_lab.course.lessons.unattended import plot_caps, watchdog_view
from loopr_lab.longrun import Cycle, CycleOutcome, Ending, Run


def test_the_figure_draws_each_measure_and_marks_the_cap_that_fired():
    cycles = (
        Cycle("", 1, CycleOutcome.DONE, 3, 2, agent_seconds=1, peak_memory_mb=30),
        Cycle("", 1, CycleOutcome.TIME_CAP, 0, 8, agent_seconds=7, peak_memory_mb=40),
        Cycle("", 1, CycleOutcome.MEMORY_CAP, 0, 3, agent_seconds=2, peak_memory_mb=240),
    )
    runs = (Run(Ending.CYCLE_CAP, (), (cycle,)) for cycle in cycles)
    time, memory = plot_caps(*runs, minutes=0.1, megabytes=200).figure.axes
    bars = [(bar.get_width(), bool(bar.get_hatch())) for bar in [*time.patches, *memory.patches]]
    assert bars == [(1, False), (7, True), (30, False), (240, True)]
    assert [axes.lines[0].get_xdata()[0] for axes in (time, memory)] == [6, 200]


@pytest.mark.parametrize("notes", ["…", "Status: done"])
@pytest.mark.parametrize(
    ("settings", "reading"),
    [
        ({}, "working"),
        ({"quiet": 30}, "working"),
        ({"quiet": 35}, "OCIOSA"),
        ({"alive": False}, "PARADO SEM AVISO"),
        ({"alive": False, "exit_code": 2}, "PARADO"),
        ({"alive": False, "exit_code": 0, "quiet": 60}, "finished"),
    ],
)
def test_the_controls_reach_every_state_whatever_the_agent_wrote(settings, reading, notes):
    view = watchdog_view()
    for name, value in (settings | {"notes": notes}).items():
        view.controls[name].value = value
    assert f"<code>{reading}</code>" in view.summary.value


def test_the_terminal_block_works_as_typed(tmp_path):
    notebook = nbformat.read(Path(__file__).parents[2] / "notebooks/07_unattended.ipynb", 4)
    (block,) = re.findall(r"```sh\n(.*?)```", "".join(c.source for c in notebook.cells), re.S)
    done = subprocess.run(["sh", "-ec", block], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, "loopr-watch.timer" in done.stdout) == (0, True)
