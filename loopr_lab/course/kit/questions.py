"""Multiple-choice questions: the scored quiz, and single predictions."""

from collections.abc import Callable
from functools import partial

from ipywidgets import HTML, Layout, VBox

from loopr_lab.course.kit.content import Option, Question
from loopr_lab.course.kit.markup import block, callout, listing, prose
from loopr_lab.course.kit.panel import Choices, Panel, run_me
from loopr_lab.course.kit.quiz import Quiz, Score
from loopr_lab.errors import LooprError


class QuestionView(VBox):  # type: ignore[misc]
    def __init__(
        self, label: str, question: Question, on_answer: Callable[[Option], None] | None = None
    ) -> None:
        self.question, self.on_answer = question, on_answer
        self.choices = Choices(self.choose, [option.say for option in question.options])
        self.feedback = HTML()
        heading = block(f"<b>{label}</b> {prose(question.ask)}")
        self.static = heading + block(listing(prose(option.say) for option in question.options))
        children = [HTML(heading), self.choices, self.feedback]
        super().__init__(children, layout=Layout(margin="0 0 12px 0"))

    def choose(self, index: int) -> None:
        self.explain(index)
        if self.on_answer:
            self.on_answer(self.question.options[index])

    def explain(self, index: int) -> None:
        option = self.question.options[index]
        self.choices.mark(index, "success" if option.is_right else "danger")
        review = f" Review: “{self.question.review}”." if self.question.review else ""
        self.feedback.value = (
            callout("good", "✓ Right.", option.why + review)
            if option.is_right
            else callout("bad", "✗ Not that one.", option.why + review)
        )


def prediction_view(question: Question) -> Panel:
    view = QuestionView("Predict.", question)
    return Panel([view], view.static + run_me("pick an answer"), f"Predict. {question.ask}")


def quiz_view(quiz: Quiz) -> Panel:
    score = HTML(_score_line(quiz.score))

    def record(key: str, option: Option) -> None:
        try:
            quiz.answer(key, option)
            score.value = _score_line(quiz.score)
        except (LooprError, OSError) as error:
            score.value = callout("bad", "That answer was not saved.", str(error))

    done, views = quiz.done, []
    for number, (key, question) in enumerate(quiz.questions.items(), 1):
        views.append(QuestionView(f"Question {number}.", question, partial(record, key)))
        if done.is_right(key):
            views[-1].explain([option.is_right for option in question.options].index(True))
    fallback = "".join(view.static for view in views) + run_me("answer and see the explanations")
    return Panel([*views, score], fallback, f"Quiz of {len(views)} questions")


def _score_line(score: Score) -> str:
    tally = f"{score.right} of {score.total} right, {score.first_try} at the first try."
    if score.complete:
        return callout("good", "✓ Lesson complete.", tally)
    return callout("info", "Score:", f"{tally} Get them all right to complete the lesson.")
