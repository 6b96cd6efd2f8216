"""Multiple-choice questions: the scored quiz, and single predictions."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from ipywidgets import HTML, Layout, VBox

from loopr_lab.course.kit.content import Option, Question
from loopr_lab.course.kit.markup import block, callout, details, prose
from loopr_lab.course.kit.panel import Choices, Panel, run_me, shared, text_box
from loopr_lab.course.kit.progress import LessonScore, read_progress, record_answer
from loopr_lab.errors import LooprError
from loopr_lab.language import _


class QuestionView(VBox):  # type: ignore[misc]
    def __init__(
        self, label: str, question: Question, on_answer: Callable[[Option], None] | None = None
    ) -> None:
        self.question, self.on_answer = question, on_answer
        self.choices = Choices(self.choose, [option.say for option in question.options])
        self.feedback = text_box()
        heading = block(f"<b>{label}</b> {prose(question.ask)}")
        options = (details(option.say, self._explanation(option)) for option in question.options)
        self.static = heading + block("".join(options) + "<br>")
        children = [text_box(heading), self.choices, self.feedback]
        super().__init__(children, layout=shared(Layout, margin="0 0 12px 0"))

    def choose(self, index: int) -> None:
        self.explain(index)
        if self.on_answer:
            self.on_answer(self.question.options[index])

    def explain(self, index: int) -> None:
        option = self.question.options[index]
        self.choices.mark(index, "success" if option.is_right else "danger")
        self.feedback.value = self._explanation(option)

    def _explanation(self, option: Option) -> str:
        why = option.why
        if self.question.review:
            why += " " + _("Review: “{heading}”.", heading=self.question.review)
        if option.is_right:
            return callout("good", _("✓ Right."), why)
        return callout("bad", _("✗ Not that one."), why)


def prediction_view(question: Question) -> Panel:
    view = QuestionView(_("Predict."), question)
    return Panel([view], view.static, f"{_('Predict.')} {question.ask}")


def quiz_view(lesson: str, progress_file: Path) -> Panel:
    saved = read_progress(progress_file).score(lesson)
    score = HTML(_score_line(saved))

    def record(key: str, option: Option) -> None:
        try:
            record_answer(progress_file, lesson, key, option.is_right)
            score.value = _score_line(read_progress(progress_file).score(lesson))
        except (LooprError, OSError) as error:
            score.value = callout("bad", _("That answer was not saved."), str(error))

    views = []
    for number, (key, question) in enumerate(saved.content.quiz.items(), 1):
        label = _("Question {number}.", number=number)
        views.append(QuestionView(label, question, partial(record, key)))
        if saved.done.is_right(key):
            views[-1].explain([option.is_right for option in question.options].index(True))
    fallback = "".join(view.static for view in views) + run_me(_("see and save your score"))
    return Panel([*views, score], fallback, _("Quiz of {count} questions", count=len(views)))


def _score_line(score: LessonScore) -> str:
    tally = _(
        "{right} of {total} right, {first} at the first try.",
        right=score.right,
        total=len(score.content.quiz),
        first=score.right_at_first_try,
    )
    if score.complete:
        return callout("good", _("✓ Lesson complete."), tally)
    return callout(
        "info", _("Score:"), f"{tally} {_('Get them all right to complete the lesson.')}"
    )
