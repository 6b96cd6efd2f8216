"""Running and cleaning notebooks, for the solved copy, for maintainers and for learners' saves."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, MutableMapping
from pathlib import Path
from typing import Any

from loopr_lab.course.kit.content import load_content
from loopr_lab.language import Language

Notebook = MutableMapping[str, Any]

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
THROWAWAY = "LOOPR_THROWAWAY_WORK"  # when set, `my-work` is a temp folder
CHECK_CALL = re.compile(r'^lesson\.check\(\s*"(\w+)"', re.MULTILINE)


def notebook_name(lesson: str, language: Language) -> str:
    return f"{lesson}.ipynb" if language == "en" else f"{lesson}.{language}.ipynb"


def code_cells(notebook: Notebook) -> list[Any]:
    return [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]


def exercise_cells(notebook: Notebook) -> Iterator[tuple[str, Any]]:
    """Each exercise's name and cell: starter code, then a call of `lesson.check`."""
    for cell in code_cells(notebook):
        if found := CHECK_CALL.search(cell["source"]):
            yield found[1], cell


def answered(source: str, answer: str) -> str:
    """An exercise cell's source with `answer` in place of the starter code."""
    check = source[next(CHECK_CALL.finditer(source)).start() :]
    return f"{answer.strip()}\n\n{check}"


def fill_in_solutions(notebook: Notebook, lesson: str) -> None:
    exercises = load_content(lesson).exercises
    for name, cell in exercise_cells(notebook):
        cell["source"] = answered(cell["source"], exercises[name].solution)


def drop_live_widgets(notebook: Notebook) -> None:
    """Keep only each widget's fallback, because its model dies with the kernel."""
    notebook.get("metadata", {}).pop("widgets", None)
    for cell in code_cells(notebook):
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(WIDGET_VIEW, None)


def before_save(model: dict[str, Any], **_context: object) -> None:
    """Jupyter's pre-save hook."""
    if model["type"] == "notebook":
        drop_live_widgets(model["content"])


def path_with_this_python() -> str:
    """A PATH on which `loopr`, `python` and `pytest` are this environment's."""
    return os.pathsep.join(dict.fromkeys([str(Path(sys.executable).parent), *os.get_exec_path()]))


def execute(notebook: Any, folder: Path) -> None:
    """Run `notebook` in `folder` on a fresh kernel, away from the user's progress and state."""
    from nbclient import NotebookClient

    client = NotebookClient(
        notebook, timeout=300, record_timing=False, store_widget_state=False, coalesce_streams=True
    )
    with tempfile.TemporaryDirectory() as private:
        env = {
            **os.environ,
            "LOOPR_PROGRESS": str(Path(private, "progress.json")),
            THROWAWAY: "1",
            "XDG_STATE_HOME": private,
            "TMPDIR": private,
        }
        client.execute(cwd=str(folder), env=env, stderr=subprocess.DEVNULL)  # start-up notices
    drop_live_widgets(notebook)
