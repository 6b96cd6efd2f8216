"""A learner's own copy of the course, and an instructor's solved copy."""

import hashlib
import json
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from loopr_lab.course.kit.content import lesson_names
from loopr_lab.course.kit.notebooks import (
    code_cells,
    execute,
    exercise_cells,
    fill_in_solutions,
    notebook_name,
)
from loopr_lab.errors import InputError, LooprError
from loopr_lab.files import write_atomically
from loopr_lab.language import Language, _, speaking

PACKAGE = Path(__file__).parents[1]
# A wheel carries the material inside the package; a checkout has it beside the package.
MATERIAL = PACKAGE / "material" if (PACKAGE / "material").is_dir() else PACKAGE.parent
SHARED_FILES = (
    "notebooks/conftest.py",
    "notebooks/nbval.cfg",
    "data/*.*",
    "data/evals/*",
    "docs/*.*",
)
# The SHA-256 and name of each file as it was copied, to tell a learner's edits from updates.
MANIFEST = ".loopr-copied"


@dataclass(frozen=True)
class Copied:
    written: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # changed by the learner, so left alone
    new_editions: list[str] = field(default_factory=list)  # beside a kept lesson that is outdated


def copy_course(folder: Path, language: Language = "en", *, with_outputs: bool = False) -> Copied:
    """Add missing files to `folder`, and update those that the learner has not changed."""
    manifest, result = folder / MANIFEST, Copied()
    handed_out = set(manifest.read_bytes().splitlines()) if manifest.exists() else set()

    def place(name: str, content: bytes, placed: list[str]) -> bool:
        target = folder / name
        present = target.read_bytes() if target.exists() else None
        handed_out.add(_stamp(name, content))
        if present is not None and _stamp(name, present) not in handed_out:
            return False
        if present != content:
            target.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(target, content)
            placed.append(name)
        return True

    shared = sorted(path for pattern in SHARED_FILES for path in MATERIAL.glob(pattern))
    for source in shared:
        name = source.relative_to(MATERIAL).as_posix()
        if not place(name, source.read_bytes(), result.written):
            result.kept.append(name)
    for lesson in lesson_names():
        name = f"notebooks/{notebook_name(lesson, language)}"
        saved = (MATERIAL / name).read_bytes()
        unrun = _unrun(saved)
        edition = {_stamp(name, saved), _stamp(name, unrun)}  # new outputs make no new edition
        is_new_edition = edition.isdisjoint(handed_out)
        content = saved if with_outputs else unrun
        if not place(name, content, result.written):
            result.kept.append(name)
            newer = f"{lesson}-new"
            while is_new_edition and not place(
                name.replace(lesson, newer), content, result.new_editions
            ):
                newer += "-new"  # the learner has edited that one too
        handed_out.update(edition)
    write_atomically(manifest, b"\n".join(sorted(handed_out)) + b"\n")
    return result


def solve_course(folder: Path, language: Language = "en") -> dict[str, int]:
    """Make a copy with every solution filled in and run. Returns each lesson's exercise count."""
    if folder.exists() and any(folder.iterdir()):
        raise InputError(
            _("{folder} is not empty; name a new folder for the solved copy", folder=folder)
        )
    copy_course(folder, language)
    with ProcessPoolExecutor(2) as pool:
        solving = {name: pool.submit(_solve, folder, name, language) for name in lesson_names()}
        return {name: solved.result() for name, solved in solving.items()}


def _solve(folder: Path, lesson: str, language: Language) -> int:
    import nbformat
    from nbclient.exceptions import CellExecutionError

    path = folder / "notebooks" / notebook_name(lesson, language)
    notebook = nbformat.read(path, as_version=4)  # type: ignore[no-untyped-call]
    with speaking(language):
        fill_in_solutions(notebook, lesson)
    try:
        execute(notebook, path.parent)
    except CellExecutionError as error:
        raise LooprError(f"{path.name}: {error.ename}: {error.evalue}") from None
    write_atomically(path, _serialized(notebook))
    exercises = dict(exercise_cells(notebook))
    for name, cell in exercises.items():
        if not (feedback := cell.outputs[-1].data["text/plain"]).startswith("✓"):
            raise LooprError(f"{path.name}, {name}: {feedback}")
    return len(exercises)


def _unrun(saved: bytes) -> bytes:
    """A saved output would give away the answer to the prediction above it."""
    notebook = json.loads(saved)
    for cell in code_cells(notebook):
        cell.update(outputs=[], execution_count=None)
    return _serialized(notebook)


def _serialized(notebook: object) -> bytes:
    return (json.dumps(notebook, ensure_ascii=False, indent=1) + "\n").encode()


def _stamp(name: str, content: bytes) -> bytes:
    return f"{hashlib.sha256(content).hexdigest()}  {name}".encode()
