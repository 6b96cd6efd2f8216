"""A learner's progress: every quiz try and every solved exercise, in one JSON file."""

import json
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path

from filelock import FileLock

from loopr_lab.course.kit.content import Content, lesson_names, load_content
from loopr_lab.errors import InputError
from loopr_lab.files import fold, read_text, require_known_format, write_atomically
from loopr_lab.language import _

FORMAT = 1
FILE_NAME = "progress.json"
MAX_BYTES = 5_000_000
# Jupyter starts a kernel beside its notebook. A later `os.chdir` must not move the progress.
KERNEL_FOLDER = Path.cwd()

after_each_save: list[Callable[[], None]] = []  # so that a table on show can follow


@dataclass
class LessonProgress:
    tries: dict[str, list[bool]] = field(default_factory=dict)  # by question, oldest first
    solved: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        tries = [tried for history in self.tries.values() for tried in history]
        if not all(isinstance(tried, bool) for tried in tries) or not isinstance(self.solved, list):
            raise TypeError(_("tries are true or false, and solved is a list"))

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

    def score(self, lesson: str) -> "LessonScore":
        return LessonScore(int(lesson[:2]), load_content(lesson), self.of(lesson))

    def scores(self) -> list["LessonScore"]:
        return [self.score(lesson) for lesson in lesson_names()]


@dataclass(frozen=True)
class LessonScore:
    """A lesson's progress, counted against the questions and exercises that it has today."""

    number: int
    content: Content
    done: LessonProgress

    @property
    def right(self) -> int:
        return sum(map(self.done.is_right, self.content.quiz))

    @property
    def right_at_first_try(self) -> int:
        return sum(bool(self.done.first_try(key)) for key in self.content.quiz)

    @property
    def solved(self) -> int:
        return len(self.content.exercises.keys() & self.done.solved)

    @property
    def complete(self) -> bool:
        """A question that was added since the last try does not undo a finished lesson."""
        asked = (
            key
            for key, q in self.content.quiz.items()
            if key in self.done.tries or not q.is_addition
        )
        return all(map(self.done.is_right, asked))

    def row(self) -> tuple[str, str, str, str]:
        """The lesson's name, quiz, exercises and state, for a table."""
        state = _("started") if self.done.tries or self.done.solved else _("not started")
        return (
            f"{self.number} · {self.content.title}",
            f"{self.right}/{len(self.content.quiz)}",
            f"{self.solved}/{len(self.content.exercises)}",
            _("✓ complete") if self.complete else state,
        )


def progress_path(notebooks: Path = KERNEL_FOLDER) -> Path:
    return Path(os.environ.get("LOOPR_PROGRESS") or notebooks / FILE_NAME)


def read_progress(path: Path) -> Progress:
    if not path.exists():
        return Progress()
    if path.stat().st_size > MAX_BYTES:
        message = _(
            "{path} is over {size:,} bytes, too large for a progress file",
            path=path,
            size=MAX_BYTES,
        )
        raise InputError(message)
    text = read_text(path)
    try:
        data = json.loads(text)
        require_known_format(path.name, data["format"], FORMAT)
        lessons = {name: LessonProgress(**done) for name, done in data["lessons"].items()}
        learner = data.get("learner")
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        cause = _("it has no {key}", key=error) if isinstance(error, KeyError) else error
        raise InputError(
            _(
                "{path} is not readable progress ({cause}); it is left as it is",
                path=path,
                cause=cause,
            )
        ) from None
    return Progress(lessons, None if learner is None else str(learner))


def record_answer(path: Path, lesson: str, question: str, is_right: bool) -> None:
    """Record a try. Once a question is right, reading the other options costs nothing."""
    with updating(path, lesson) as done:
        if not done.is_right(question):
            additions = [key for key, q in load_content(lesson).quiz.items() if q.is_addition]
            done.tries = {key: [] for key in [*additions, question]} | done.tries
            done.tries[question].append(is_right)


def export_progress(path: Path, learner: str) -> Path:
    """Write the progress with the learner's name, beside `path`, and return the new file."""
    if not (slug := "-".join(re.findall(r"\w+", fold(learner)))[:40]):
        raise InputError(_("give your name, so that your instructor knows whose progress this is"))
    export = path.with_name(f"progress-{slug}.json")
    _write(export, Progress(read_progress(path).lessons, learner.strip()))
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
        _write(path, progress)
    for follow in after_each_save:
        follow()


def _write(path: Path, progress: Progress) -> None:
    document = {"format": FORMAT, **asdict(progress)}
    write_atomically(path, json.dumps(document, ensure_ascii=False, indent=1) + "\n")


def _lock(path: Path) -> FileLock:
    """Each open notebook is a process of its own."""
    return FileLock(path.with_name(f".{path.name}.lock"))
