"""What a notebook calls: its diagram, predictions, exercises, quiz and scratch folders."""

import atexit
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from loopr_lab.course.kit.content import load_content, pick, topic
from loopr_lab.course.kit.exercise import Status, grade
from loopr_lab.course.kit.markup import Shown, Tone, callout, preformatted
from loopr_lab.course.kit.notebooks import path_with_this_python
from loopr_lab.course.kit.progress import progress_path, updating
from loopr_lab.course.kit.quiz import Quiz
from loopr_lab.errors import LooprError

if TYPE_CHECKING:
    from loopr_lab.course.kit.panel import Panel

LEADS: dict[Status, tuple[Tone, str]] = {
    "right": ("good", "✓ Right."),
    "wrong": ("bad", "✗ Not yet."),
    "not attempted": ("info", "○ Not attempted."),
}


class Lesson:
    # Jupyter's parts are imported on use, so that `loopr lab` and `loopr progress` start fast.

    def __init__(self, name: str) -> None:
        from IPython.core.getipython import get_ipython

        self.name = name
        self.content = load_content(name)
        # `!loopr` must work even in an editor that did not activate the environment.
        os.environ["PATH"] = path_with_this_python()
        if shell := get_ipython():
            shell.set_custom_exc((LooprError,), _show_message_only)  # type: ignore[no-untyped-call]

    def diagram(self) -> "Panel":
        """The lesson's flow, to click through."""
        from loopr_lab.course.kit.diagram import diagram_view

        return diagram_view(self.content.diagram)

    def predict(self, name: str) -> "Panel":
        """A question to answer before running the next cell. It is not scored."""
        from loopr_lab.course.kit.questions import prediction_view

        return prediction_view(pick(self.content.predictions, name, "prediction"))

    def quiz(self) -> "Panel":
        from loopr_lab.course.kit.questions import quiz_view

        return quiz_view(Quiz(self.name, self.content.quiz, progress_path()))

    def check(self, name: str, *answers: object) -> Shown:
        """Judge an exercise, and say what is wrong if anything is."""
        pick(self.content.exercises, name, "exercise")
        checks = import_module(f"loopr_lab.course.lessons.{topic(self.name)}.checks")
        status, message = grade(getattr(checks, name), *answers)
        if status == "right":
            with updating(progress_path(), self.name) as done:
                done.solved = sorted({*done.solved, name})
        else:
            message += f' For help, run `lesson.hint("{name}")` or `lesson.solution("{name}")`.'
        tone, lead = LEADS[status]
        return Shown(callout(tone, lead, message.strip()), f"{lead} {message.strip()}")

    def hint(self, name: str) -> Shown:
        hint = pick(self.content.exercises, name, "exercise").hint
        return Shown(callout("warn", "Hint.", hint), hint)

    def solution(self, name: str) -> Shown:
        code = pick(self.content.exercises, name, "exercise").solution.strip()
        return Shown(callout("info", "One solution:", html=preformatted(code)), code)

    @contextmanager
    def showing_errors(self) -> Iterator[None]:
        """Show a refusal or an input error as the cell's result, without its scratch folder."""
        from IPython.display import display

        try:
            yield
        except LooprError as error:
            message = re.sub(rf"{re.escape(str(_scratch_root()))}\S*/", "", str(error))
            display(Shown(callout("warn", "✗", message), message))  # type: ignore[no-untyped-call]

    def scratch(self, name: str) -> Path:
        """An empty temp folder. Asking again empties it, and it is removed with the kernel."""
        folder = _scratch_root() / self.name / Path(name).name
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        return folder


def _show_message_only(shell: Any, *_: object, **__: object) -> None:
    """The package's own errors name their cause, which a traceback would only bury."""
    shell.showtraceback(exception_only=True)


@cache
def _scratch_root() -> Path:
    root = Path(tempfile.mkdtemp(prefix="loopr-lesson-")).resolve()
    atexit.register(shutil.rmtree, root, ignore_errors=True)
    return root
