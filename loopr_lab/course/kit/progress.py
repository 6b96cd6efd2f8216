"""A learner's progress: every quiz try and every solved exercise, in one JSON file."""

import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path

from filelock import FileLock

from loopr_lab.errors import InputError
from loopr_lab.files import fold, read_text, write_atomically

FORMAT = 1
FILE_NAME = "progress.json"
MAX_BYTES = 5_000_000
# Jupyter starts a kernel beside its notebook. A later `os.chdir` must not move the progress.
KERNEL_FOLDER = Path.cwd()


@dataclass
class LessonProgress:
    tries: dict[str, list[bool]] = field(default_factory=dict)  # by question, oldest first
    solved: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        tries = [tried for history in self.tries.values() for tried in history]
        if not all(isinstance(tried, bool) for tried in tries) or not isinstance(self.solved, list):
            raise TypeError("tries are true or false, and solved is a list")

    def is_right(self, question: str) -> bool:
        return any(self.tries.get(question, ()))

    def first_try(self, question: str) -> bool | None:
        return next(iter(self.tries.get(question, ())), None)


@dataclass
class Progress:
    lessons: dict[str, LessonProgress] = field(default_factory=dict)
    learner: str | None = None  # set in exports

    def of(self, lesson: str) -> LessonProgress:
        return self.lessons.setdefault(lesson, LessonProgress())


def progress_path(notebooks: Path = KERNEL_FOLDER) -> Path:
    return Path(os.environ.get("LOOPR_PROGRESS") or notebooks / FILE_NAME)


def read_progress(path: Path) -> Progress:
    if not path.exists():
        return Progress()
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES:,} bytes, too large for a progress file")
    text = read_text(path)
    try:
        data = json.loads(text)
        if data["format"] != FORMAT:
            raise ValueError(f"format {data['format']!r} is unknown; it may need a newer loopr-lab")
        lessons = {name: LessonProgress(**done) for name, done in data["lessons"].items()}
        learner = data.get("learner")
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        raise InputError(
            f"{path} is not readable progress ({cause}); it is left as it is"
        ) from None
    return Progress(lessons, None if learner is None else str(learner))


def write_progress(path: Path, progress: Progress) -> None:
    document = {"format": FORMAT, **asdict(progress)}
    write_atomically(path, json.dumps(document, ensure_ascii=False, indent=1) + "\n")


def export_progress(path: Path, learner: str) -> Path:
    """Write the progress with the learner's name, beside `path`, and return the new file."""
    if not (slug := "-".join(re.findall(r"\w+", fold(learner)))[:40]):
        raise InputError("give your name, so that your instructor knows whose progress this is")
    export = path.with_name(f"progress-{slug}.json")
    write_progress(export, Progress(read_progress(path).lessons, learner.strip()))
    return export


def reset_progress(path: Path) -> Path | None:
    """Move the progress to a backup, which is returned, if there is any."""
    with _lock(path):
        return path.rename(f"{path}.{time.time_ns()}.bak") if path.exists() else None


@contextmanager
def updating(path: Path, lesson: str) -> Iterator[LessonProgress]:
    """One lesson's progress, saved on exit."""
    with _lock(path):
        progress = read_progress(path)
        yield progress.of(lesson)
        write_progress(path, progress)


def _lock(path: Path) -> FileLock:
    """Each open notebook is a process of its own."""
    return FileLock(path.with_name(f".{path.name}.lock"))
