"""What a notebook calls: its diagram, predictions, exercises, quiz and folders."""

import atexit
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from loopr_lab.course.kit.content import load_content, pick, topic
from loopr_lab.course.kit.exercise import Status, grade
from loopr_lab.course.kit.markup import Shown, Tone, block, callout, preformatted, prose
from loopr_lab.course.kit.notebooks import THROWAWAY, path_with_this_python
from loopr_lab.course.kit.progress import KERNEL_FOLDER, progress_path, updating
from loopr_lab.errors import LooprError
from loopr_lab.language import N_, Language, _, set_language

if TYPE_CHECKING:
    from loopr_lab.course.kit.panel import Panel

WORK = "my-work"
LEADS: dict[Status, tuple[Tone, str]] = {
    "right": ("good", N_("✓ Right.")),
    "wrong": ("bad", N_("✗ Not yet.")),
    "not attempted": ("info", N_("○ Not attempted.")),
}


class Lesson:
    # Jupyter's parts are imported on use, so that `loopr lab` and `loopr progress` start fast.

    def __init__(self, name: str, language: Language = "en") -> None:
        from IPython.core.getipython import get_ipython

        set_language(language)
        self.name = name
        self.content = load_content(name)
        # `!loopr` speaks the lesson's language, and works even if no environment was activated.
        os.environ.update(LOOPR_LANGUAGE=language, PATH=path_with_this_python())
        if shell := get_ipython():
            shell.set_custom_exc((LooprError, KeyboardInterrupt), _show_message_only)  # type: ignore[no-untyped-call]

    def diagram(self) -> "Panel":
        """The lesson's flow, to click through."""
        from loopr_lab.course.kit.diagram import diagram_view

        return diagram_view(self.content.diagram)

    def predict(self, name: str) -> "Panel":
        """A question to answer before running the next cell. It is not scored."""
        from loopr_lab.course.kit.questions import prediction_view

        return prediction_view(pick(self.content.predictions, name))

    def quiz(self) -> "Panel":
        from loopr_lab.course.kit.questions import quiz_view

        return quiz_view(self.name, progress_path())

    def check(self, name: str, *answers: object) -> Shown:
        """Judge an exercise, and say what is wrong if anything is."""
        status, message = grade(self._check_of(name), *answers)
        if status == "right":
            with updating(progress_path(), self.name) as done:
                done.solved = sorted({*done.solved, name})
        else:
            message += " " + _(
                'For help, run `lesson.hint("{name}")` or `lesson.solution("{name}")`.', name=name
            )
        tone, lead = LEADS[status]
        return Shown(callout(tone, _(lead), message.strip()), f"{_(lead)} {message.strip()}")

    def yours_or_ours(self, name: str, function: Callable[..., Any]) -> Any:
        """The learner's function if it passes, else the solution's, so the lesson can go on."""
        from IPython.display import display

        if grade(self._check_of(name), function)[0] == "right":
            return function
        solution = self.content.exercises[name].solution
        names = dict(vars(sys.modules["__main__"]))  # a copy, so the learner's own names stay
        exec(solution, names)
        defined = re.findall(r"^def (\w+)", solution, re.MULTILINE)[-1]
        note = _(
            "Your `{name}` does not pass its check yet, so this cell uses the solution's.",
            name=defined,
        )
        display(Shown(callout("info", "○", note), note))  # type: ignore[no-untyped-call]
        return names[defined]

    def hint(self, name: str) -> Shown:
        hint = pick(self.content.exercises, name).hint
        return Shown(callout("warn", _("Hint."), hint), hint)

    def solution(self, name: str) -> Shown:
        code = pick(self.content.exercises, name).solution.strip()
        return Shown(callout("info", _("One solution:"), html=preformatted(code)), code)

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

    def work_folder(self, name: str) -> Path:
        """`my-work/NAME` beside the notebooks, for what the learner makes. It is never emptied."""
        folder = _beside_the_notebooks() / WORK / Path(name).name
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def link(self, path: Path) -> Shown:
        """A link to a file or folder of the learner's work."""
        name = Path(os.path.relpath(path, _beside_the_notebooks())).as_posix()
        return Shown(block(f'→ <a href="{quote(name)}">{prose(name)}</a>'), name)

    def _check_of(self, name: str) -> Any:
        pick(self.content.exercises, name)
        return getattr(import_module(f"loopr_lab.course.lessons.{topic(self.name)}.checks"), name)


def _show_message_only(
    shell: Any, kind: type, error: object, *_details: object, **_options: object
) -> None:
    """The package's own errors name their cause, and the stop button needs no traceback."""
    stopped = _("You stopped this cell. Run it again whenever you like.")
    # The public `showtraceback` would add a line of advice, in English.
    shell._showtraceback(kind, error, [stopped if kind is KeyboardInterrupt else str(error)])


def _beside_the_notebooks() -> Path:
    """A test run of the lessons must neither read nor change a learner's work."""
    return _scratch_root() if os.environ.get(THROWAWAY) else KERNEL_FOLDER


@cache
def _scratch_root() -> Path:
    root = Path(tempfile.mkdtemp(prefix="loopr-lesson-")).resolve()
    atexit.register(shutil.rmtree, root, ignore_errors=True)
    return root
