"""A folder of progress exports as one table, and the questions that a class missed most."""

import textwrap
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from loopr_lab.course.kit.chart import BLUE, Chart, canvas, percent
from loopr_lab.course.kit.progress import read_progress
from loopr_lab.course.kit.standing import Standing, standings
from loopr_lab.errors import InputError
from loopr_lab.language import one_line

PLOTTED = 8


class Missed(NamedTuple):
    lesson: int
    ask: str
    missed: int  # learners whose first try was wrong
    tried: int


@dataclass(frozen=True)
class ClassReport:
    table: pd.DataFrame  # a row for each export; a lesson's column is its quiz score
    missed: list[Missed]  # worst first
    skipped: list[str]  # why each other file could not be read

    def plot_missed(self) -> Chart:
        worst = self.missed[:PLOTTED]
        title = "No question was missed at the first try"
        if worst:
            title = f"The most-missed question is in lesson {worst[0].lesson}"
        figure, (axes,) = canvas(title, height=1.1 + 0.55 * len(worst))
        labels = [
            textwrap.fill(f"Lesson {q.lesson}: {q.ask}".replace("`", ""), 62, max_lines=3)
            for q in worst
        ]
        bars = axes.barh(range(len(worst)), [q.missed / q.tried for q in worst], 0.6, color=BLUE)
        axes.bar_label(bars, [f"{q.missed} of {q.tried}" for q in worst], padding=3)
        axes.set_yticks(range(len(worst)), labels, fontsize=8, parse_math=False)
        axes.set(xlim=(0, 1.25), xticks=[0, 0.5, 1], xlabel="wrong at the first try")
        axes.xaxis.set_major_formatter(percent)
        axes.invert_yaxis()
        lines = [f"{q.missed} of {q.tried} missed, in lesson {q.lesson}: {q.ask}" for q in worst]
        return Chart(figure, "\n".join(lines) or title)


def read_class(folder: str | Path) -> ClassReport:
    """Read every `.json` file in `folder` and below it."""
    rows, everyone, skipped = [], [], []
    for path in sorted(Path(folder).rglob("*.[jJ][sS][oO][nN]")):
        try:
            progress = read_progress(path)
        except (InputError, OSError) as error:
            skipped.append(str(error))
            continue
        lessons = standings(progress)
        everyone += lessons
        rows.append(_row(progress.learner or path.stem, lessons))
    if not rows:
        raise InputError("; ".join([f"there is no progress export in {folder}", *skipped]))
    return ClassReport(pd.DataFrame(rows), _missed(everyone), skipped)


def _row(learner: str, lessons: list[Standing]) -> dict[str, str | int]:
    return {
        "learner": one_line(learner),
        **{str(lesson.number): lesson.quiz for lesson in lessons},
        "complete": sum(lesson.score.complete for lesson in lessons),
        "exercises": sum(lesson.solved for lesson in lessons),
    }


def _missed(lessons: list[Standing]) -> list[Missed]:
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
