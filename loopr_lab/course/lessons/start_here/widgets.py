"""The learner's progress, with a button that exports it."""

from ipywidgets import HTML, HBox, Text

from loopr_lab.course.kit import progress
from loopr_lab.course.kit.markup import callout, table
from loopr_lab.course.kit.panel import Panel, button
from loopr_lab.errors import LooprError
from loopr_lab.language import _


def my_progress() -> Panel:
    path = progress.progress_path()
    # Sent key by key, a quickly typed name would still be on its way when the click arrives.
    name = Text(description=_("Your name"), continuous_update=False)
    scores, outcome = HTML(), HTML()

    def show_scores() -> None:
        rows = [score.row() for score in progress.read_progress(path).scores()]
        scores.value = table([_("Lesson"), _("Quiz"), _("Exercises"), _("State")], rows)

    def export() -> None:
        try:
            file = progress.export_progress(path, name.value).name
            outcome.value = callout(
                "good", _("Saved."), _("Send `{file}`, which is beside this notebook.", file=file)
            )
        except (LooprError, OSError) as error:
            outcome.value = callout("bad", _("Not exported:"), str(error))

    show_scores()
    progress.after_each_save.append(show_scores)
    form = HBox([name, button(_("Export for my instructor"), export)])
    # A saved table would be out of date by the time that it is read again.
    fallback = callout("info", _("Your progress is saved."), _("Run this cell to see it."))
    return Panel([scores, form, outcome], fallback, _("Your progress"))
