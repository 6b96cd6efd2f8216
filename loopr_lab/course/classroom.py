"""A folder of progress exports as one table, and the questions that a class missed most."""

import textwrap
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from loopr_lab.course.kit.chart import BLUE, Chart, canvas, percent
from loopr_lab.course.kit.progress import LessonScore, Progress, read_progress
from loopr_lab.errors import InputError
from loopr_lab.files import fold
from loopr_lab.language import N_, _, one_line

PLOTTED = 8


class Missed(NamedTuple):
    lesson: int
    ask: str
    missed: int  # learners whose first try was wrong
    tried: int


@dataclass(frozen=True)
class ClassReport:
    table: pd.DataFrame  # a row for each learner; a lesson's column is its quiz score
    missed: list[Missed]  # worst first
    skipped: list[str]  # why each other file does not count

    def plot_missed(self) -> Chart:
        worst = self.missed[:PLOTTED]
        title = _("No question was missed at the first try")
        if worst:
            title = _("The most-missed question is in lesson {number}", number=worst[0].lesson)
        figure, (axes,) = canvas(title, height=1.1 + 0.55 * len(worst))
        asked = [_("Lesson {lesson}: {ask}", **q._asdict()).replace("`", "") for q in worst]
        labels = [textwrap.fill(question, 62, max_lines=3) for question in asked]
        bars = axes.barh(range(len(worst)), [q.missed / q.tried for q in worst], 0.6, color=BLUE)
        axes.bar_label(bars, [_("{missed} of {tried}", **q._asdict()) for q in worst], padding=3)
        axes.set_yticks(range(len(worst)), labels, fontsize=8, parse_math=False)
        axes.set(xlim=(0, 1.25), xticks=[0, 0.5, 1], xlabel=_("wrong at the first try"))
        axes.xaxis.set_major_formatter(percent)
        axes.invert_yaxis()
        lines = [
            _("{missed} of {tried} missed, in lesson {lesson}: {ask}", **q._asdict()) for q in worst
        ]
        return Chart(figure, "\n".join(lines) or title)


def read_class(folder: str | Path) -> ClassReport:
    """Read every `.json` file in `folder` and below it. A learner counts once."""
    exports: dict[str, list[tuple[Path, Progress]]] = {}
    skipped = []
    for path in sorted(Path(folder).rglob("*.[jJ][sS][oO][nN]")):
        try:
            progress = read_progress(path)
        except (InputError, OSError) as error:
            skipped.append(str(error))
            continue
        exports.setdefault(fold(progress.learner or str(path)), []).append((path, progress))
    if not exports:
        nothing = _("there is no progress export in {folder}", folder=folder)
        raise InputError("; ".join([nothing, *skipped]))

    rows, everyone = [], []
    for sent in exports.values():
        *earlier, (path, progress) = sorted(sent, key=_how_far)
        skipped += [
            _("{path} has the same learner's name as {fuller}", path=other, fuller=path)
            for other, _progress in earlier
        ]
        scores = progress.scores()
        everyone += scores
        rows.append(_row(progress.learner or path.stem, scores))
    return ClassReport(pd.DataFrame(rows), _missed(everyone), skipped)


def _how_far(export: tuple[Path, Progress]) -> tuple[int, float]:
    """Progress only grows, so the fullest export is the latest, whenever it was downloaded."""
    path, progress = export
    steps = (
        len(done.solved) + sum(map(len, done.tries.values())) for done in progress.lessons.values()
    )
    return sum(steps), path.stat().st_mtime


def _row(learner: str, lessons: list[LessonScore]) -> dict[str, str | int]:
    return {
        N_("learner"): one_line(learner),
        **{str(each.number): f"{each.right}/{len(each.content.quiz)}" for each in lessons},
        N_("complete"): sum(each.complete for each in lessons),
        N_("exercises"): sum(each.solved for each in lessons),
    }


def _missed(lessons: list[LessonScore]) -> list[Missed]:
    tries = Counter(
        (lesson.number, question.ask, lesson.done.first_try(key))
        for lesson in lessons
        for key, question in lesson.content.quiz.items()
    )
    missed = [
        Missed(number, ask, count, count + tries[number, ask, True])
        for (number, ask, right), count in tries.items()
        if right is False
    ]
    return sorted(missed, key=lambda q: (-q.missed, q.tried, q.lesson))
