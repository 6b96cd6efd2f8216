"""The state of a lesson's quiz, kept in the progress file."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from loopr_lab.course.kit.content import Option, Question
from loopr_lab.course.kit.progress import LessonProgress, read_progress, updating


@dataclass(frozen=True)
class Score:
    right: int
    first_try: int
    total: int

    @classmethod
    def of(cls, questions: Mapping[str, Question], done: LessonProgress) -> "Score":
        right = sum(done.is_right(key) for key in questions)
        return cls(right, sum(bool(done.first_try(key)) for key in questions), len(questions))

    @property
    def complete(self) -> bool:
        return self.right == self.total


@dataclass(frozen=True)
class Quiz:
    lesson: str
    questions: Mapping[str, Question]
    progress_file: Path

    @property
    def done(self) -> LessonProgress:
        return read_progress(self.progress_file).of(self.lesson)

    @property
    def score(self) -> Score:
        return Score.of(self.questions, self.done)

    def answer(self, key: str, option: Option) -> None:
        """Record a try. Once a question is right, reading the other options costs nothing."""
        with updating(self.progress_file, self.lesson) as done:
            if not done.is_right(key):
                done.tries.setdefault(key, []).append(option.is_right)
