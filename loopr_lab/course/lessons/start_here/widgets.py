"""The learner's progress, with a button that exports it."""

from ipywidgets import HTML, HBox, Text

from loopr_lab.course.kit.markup import callout, table
from loopr_lab.course.kit.panel import Panel, button, run_me
from loopr_lab.course.kit.progress import Progress, export_progress, progress_path, read_progress
from loopr_lab.course.kit.standing import standings
from loopr_lab.errors import LooprError


def my_progress() -> Panel:
    path = progress_path()
    # Sent key by key, a quickly typed name would still be on its way when the click arrives.
    name, outcome = Text(description="Your name", continuous_update=False), HTML()

    def export() -> None:
        try:
            file = export_progress(path, name.value).name
            outcome.value = callout("good", "Saved.", f"Send `{file}`, beside this notebook.")
        except (LooprError, OSError) as error:
            outcome.value = callout("bad", "Not exported:", str(error))

    form = HBox([name, button("Export for my instructor", export)])
    fallback = _table(Progress()) + run_me("see and export your own progress")
    return Panel([HTML(_table(read_progress(path))), form, outcome], fallback, "Your progress")


def _table(progress: Progress) -> str:
    rows = [(s.label, s.quiz, s.exercises, s.state) for s in standings(progress)]
    return table(["Lesson", "Quiz", "Exercises", "State"], rows)
