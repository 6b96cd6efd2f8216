"""Re-execute and clean the lessons: `python -m tools.refresh_notebooks [NOTEBOOK...]`.

A Portuguese notebook, NN_topic.pt.ipynb, is first made afresh from the English one.
A cell keeps its saved output when only times and temp paths differ, so a second run gives no diff.
"""

import re
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import nbformat
from nbval.plugin import get_sanitize_patterns

from loopr_lab.course.kit.content import lesson_names
from loopr_lab.course.kit.notebooks import code_cells, execute, notebook_name
from loopr_lab.files import write_atomically
from tools.editions import NOTEBOOKS, edition

MASKS = dict(get_sanitize_patterns((NOTEBOOKS / "nbval.cfg").read_text(encoding="utf-8")))
TEMP_FOLDER = next(pattern for pattern, mask in MASKS.items() if mask == "TEMP")
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def masked(text: str) -> str:
    for pattern, mask in MASKS.items():
        text = re.sub(pattern, mask, text)
    return text


def essence(cell: nbformat.NotebookNode) -> list:
    """A cell's outputs without what varies. The tag `timed` marks a figure of measured times."""
    skipped = "image/png" if "timed" in cell.metadata.get("tags", ()) else None
    return [
        (kind, value if kind == "image/png" else masked(value))
        for output in cell.outputs
        for kind, value in output.get("data", {"stream": output.get("text", "")}).items()
        if kind != skipped
    ]


def refreshed(path: Path) -> str:
    """The text that the notebook at `path` should have."""
    lesson, *language, _suffix = path.name.split(".")
    fresh = nbformat.read(path.with_name(f"{lesson}.ipynb"), as_version=4)
    if language:
        fresh = edition(fresh, *language)
    saved = code_cells(nbformat.read(path, as_version=4)) if path.exists() else []
    saved_cells = {cell.id: cell for cell in saved}
    execute(fresh, path.parent)
    for new in code_cells(fresh):
        if (old := saved_cells.get(new.id)) and essence(old) == essence(new):
            new.outputs = old.outputs
        for output in new.outputs:
            if "execution_count" in output:
                output.execution_count = new.execution_count
    fresh.metadata = nbformat.from_dict(METADATA)
    for cell in fresh.cells:
        cell.metadata = {"tags": tags} if (tags := cell.metadata.get("tags")) else {}
    return re.sub(TEMP_FOLDER, "TEMP", nbformat.writes(fresh)) + "\n"


if __name__ == "__main__":
    paths = [Path(name) for name in sys.argv[1:]] or [
        NOTEBOOKS / notebook_name(name, language)
        for language in ("en", "pt")
        for name in lesson_names()
    ]
    with ProcessPoolExecutor(2) as pool:
        for path, text in zip(paths, pool.map(refreshed, paths), strict=True):
            changed = not path.exists() or text != path.read_text(encoding="utf-8")
            write_atomically(path, text)
            print(f"{path.name}: {'updated' if changed else 'unchanged'}")
