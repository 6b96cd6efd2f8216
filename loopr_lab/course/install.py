"""A learner's own copy of the course, and an instructor's solved copy."""

import hashlib
import json
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from loopr_lab.course.kit.content import lesson_names
from loopr_lab.course.kit.notebooks import execute, exercise_cells, fill_in_solutions
from loopr_lab.errors import InputError, LooprError
from loopr_lab.files import write_atomically

PACKAGE = Path(__file__).parents[1]
# A wheel carries the material inside the package; a checkout has it beside the package.
MATERIAL = PACKAGE / "material" if (PACKAGE / "material").is_dir() else PACKAGE.parent
PATTERNS = (
    "notebooks/[0-9][0-9]_*.ipynb",
    "notebooks/conftest.py",
    "notebooks/nbval.cfg",
    "data/*.*",
    "docs/*.*",
)
# The SHA-256 and name of each file as it was copied, to tell a learner's edits from updates.
MANIFEST = ".loopr-copied"


@dataclass(frozen=True)
class Copied:
    written: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # changed by the learner, so left alone


def copy_course(folder: Path) -> Copied:
    """Add missing files to `folder`, and update those that the learner has not changed."""
    manifest, result = folder / MANIFEST, Copied()
    untouched = set(manifest.read_bytes().splitlines()) if manifest.exists() else set()
    for source in sorted(path for pattern in PATTERNS for path in MATERIAL.glob(pattern)):
        name = source.relative_to(MATERIAL).as_posix()
        target, content = folder / name, source.read_bytes()
        present = target.read_bytes() if target.exists() else None
        if present is None or (present != content and _stamp(name, present) in untouched):
            target.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(target, content)
            result.written.append(name)
        elif present != content:
            result.kept.append(name)
        untouched.add(_stamp(name, content))
    write_atomically(manifest, b"\n".join(sorted(untouched)) + b"\n")
    return result


def solve_course(folder: Path) -> dict[str, int]:
    """Make a copy with every solution filled in and run. Returns each lesson's exercise count."""
    if folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder} is not empty; name a new folder for the solved copy")
    copy_course(folder)
    paths = [folder / "notebooks" / f"{name}.ipynb" for name in lesson_names()]
    with ProcessPoolExecutor(2) as pool:
        return dict(zip(lesson_names(), pool.map(_solve, paths), strict=True))


def _solve(path: Path) -> int:
    import nbformat
    from nbclient.exceptions import CellExecutionError

    notebook = nbformat.read(path, as_version=4)  # type: ignore[no-untyped-call]
    fill_in_solutions(notebook, path.stem)
    try:
        execute(notebook, path.parent)
    except CellExecutionError as error:
        raise LooprError(f"{path.name} failed: {error.ename}: {error.evalue}") from None
    write_atomically(path, json.dumps(notebook, ensure_ascii=False, indent=1) + "\n")
    exercises = dict(exercise_cells(notebook))
    for name, cell in exercises.items():
        if not (feedback := cell.outputs[-1].data["text/plain"]).startswith("✓"):
            raise LooprError(f"{path.name}: the solution of {name} does not pass: {feedback}")
    return len(exercises)


def _stamp(name: str, content: bytes) -> bytes:
    return f"{hashlib.sha256(content).hexdigest()}  {name}".encode()
