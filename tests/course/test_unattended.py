import pytest

from loopr_lab.course.lessons.unattended.figures import plot_caps
from loopr_lab.course.lessons.unattended.widgets import watchdog_view
from loopr_lab.longrun import Cycle, Ending, Outcome, Run


def test_the_figure_draws_each_measure_and_marks_the_cap_that_fired():
    cycles = (
        Cycle("", 1, Outcome.DONE, 3, 2, agent_seconds=1, peak_memory_mb=30),
        Cycle("", 1, Outcome.TIME_CAP, 0, 8, agent_seconds=7, peak_memory_mb=40),
        Cycle("", 1, Outcome.MEMORY_CAP, 0, 3, agent_seconds=2, peak_memory_mb=240),
    )
    runs = (Run(Ending.CYCLE_CAP, (), (cycle,)) for cycle in cycles)
    time, memory = plot_caps(*runs, minutes=0.1, megabytes=200).figure.axes
    bars = [(bar.get_width(), bool(bar.get_hatch())) for bar in [*time.patches, *memory.patches]]
    assert bars == [(1, False), (7, True), (30, False), (240, True)]
    assert [axes.lines[0].get_xdata()[0] for axes in (time, memory)] == [6, 200]


@pytest.mark.parametrize(
    ("settings", "reading"),
    [
        ({}, "Working"),
        ({"quiet": 35}, "OCIOSA"),
        ({"quiet": 35, "state": "Status: done"}, "OCIOSA"),
        ({"loop": "not running"}, "PARADO SEM AVISO"),
        ({"loop": "not running", "log": "STOPPED"}, "PARADO"),
        ({"loop": "not running", "log": "DONE", "quiet": 60}, "Finished"),
        ({"loop": "not running", "log": "(no log)", "quiet": 60}, "OCIOSA"),
        ({"loop": "not running", "log": "(no log)", "state": "Status: done"}, "Finished"),
    ],
)
def test_the_controls_reach_every_state(tmp_path, settings, reading):
    view = watchdog_view(tmp_path)
    for name, value in settings.items():
        view.controls[name].value = value
    assert f"<b>{reading}.</b>" in view.summary.value
