import re
import subprocess
from pathlib import Path

import nbformat
import pytest

from loopr_lab.course.kit.exercise import grade
from loopr_lab.course.kit.notebooks import execute, path_with_this_python
from loopr_lab.course.lessons.headless_loop import Practice, checks, plot_cycles, practice
from loopr_lab.errors import LooprError
from loopr_lab.language import speaking
from loopr_lab.longrun import Cycle, CycleOutcome

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"


@pytest.mark.parametrize(
    ("check", "answer"),
    [
        (checks.see_progress, {"estagnacao": 4, "FINAL_TEST": "python3 -m pytest -q"}),
        (checks.give_up, 'echo stuck > "$LOOPR_RUN_FOLDER/BLOQUEADO.md"; no-such-command; exit 1'),
    ],
)
def test_other_right_answers(check, answer):
    assert grade(check, answer)[0] == "right"


def test_a_shell_error_is_shown_in_place_of_advice():
    status, message = grade(checks.give_up, "cd longrun/*; ecko stuck > BLOQUEADO.md")
    assert (status, "ecko" in message, "cd" in message) == ("wrong", True, False)


def test_a_throwaway_is_removed_and_its_errors_name_no_temp_path():
    refused = pytest.raises(LooprError, match=r"^RUN/loop\.env sets MEM")
    with refused, Practice.throwaway(MEM="lots") as project:
        project.run("true")
    assert not project.folder.exists()


def test_a_script_cannot_start_the_users_own_agent(tmp_path, monkeypatch):
    monkeypatch.setenv("CODEX_BIN", "their-agent")
    assert Practice(tmp_path).output("echo $CODEX_BIN") == "false\n"


def test_a_script_that_never_ends_is_ended(tmp_path, monkeypatch):
    monkeypatch.setattr(practice, "SHELL_SECONDS", 0.1)
    with pytest.raises(LooprError, match="still ran"):
        Practice(tmp_path).shell("sleep 600")


def test_a_background_loop_is_found_in_any_language(tmp_path, monkeypatch):
    monkeypatch.setenv("LOOPR_LANGUAGE", "pt")
    project = Practice(tmp_path, QUICK_TEST="false", FINAL_TEST="false")
    with speaking("pt"), project.in_background("sleep 600"):
        assert project.run("true", show=False).exit_code == 3


def test_the_stop_button_gives_no_traceback(tmp_path):
    cell = nbformat.v4.new_code_cell(
        "import os\nfrom loopr_lab.course import Lesson\n"
        "from loopr_lab.course.lessons.headless_loop import Practice\n"
        "project = Practice(Lesson('05_headless_loop').scratch('stop'))\n"
        "project.run(f'kill -INT {os.getpid()}; sleep 600', show=False)",
        metadata={"tags": ["raises-exception"]},
    )
    execute(nbformat.v4.new_notebook(cells=[cell]), tmp_path)
    shown = cell.outputs[-1].traceback
    assert len(shown) <= 2
    assert "You stopped this cell" in shown[-1]


def test_the_terminal_block_works_as_typed(tmp_path, monkeypatch):
    cells = nbformat.read(NOTEBOOKS / "05_headless_loop.ipynb", as_version=4).cells
    (block,) = re.findall(r"```sh\n(cd .*?)```", "".join(cell.source for cell in cells), re.S)
    monkeypatch.setenv("PATH", path_with_this_python())
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    done = subprocess.run(["bash", "-c", block], cwd=tmp_path, capture_output=True, text=True)
    assert (done.stderr, done.stdout.splitlines()[-1]) == ("", "exit: 0")


def test_the_timeline_lays_the_cycles_end_to_end():
    first = Cycle("", 1, CycleOutcome.REVERTED, 0, seconds=4, agent_seconds=3)
    second = Cycle(
        "", 2, CycleOutcome.DONE, 3, seconds=8, agent_seconds=5, test_seconds=2, test_runs=1
    )
    chart = plot_cycles([first, second])
    bars = [(bar.get_x(), bar.get_width()) for bar in chart.figure.axes[0].patches]
    assert bars == [(0, 3), (4, 5), (3, 0), (9, 2)]
    assert "Cycle 1: reverted, 0 passing. Cycle 2: done, 3 passing." in chart.alt
