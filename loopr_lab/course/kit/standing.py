"""Where a learner stands in each lesson."""

from dataclasses import dataclass

from loopr_lab.course.kit.content import Content, lesson_names, load_content
from loopr_lab.course.kit.progress import LessonProgress, Progress
from loopr_lab.course.kit.quiz import Score


@dataclass(frozen=True)
class Standing:
    name: str
    content: Content
    done: LessonProgress

    @property
    def number(self) -> int:
        return int(self.name[:2])

    @property
    def label(self) -> str:
        return f"{self.number} · {self.content.title}"

    @property
    def score(self) -> Score:
        return Score.of(self.content.quiz, self.done)

    @property
    def solved(self) -> int:
        return len(self.content.exercises.keys() & self.done.solved)

    @property
    def quiz(self) -> str:
        return f"{self.score.right}/{self.score.total}"

    @property
    def exercises(self) -> str:
        return f"{self.solved}/{len(self.content.exercises)}"

    @property
    def state(self) -> str:
        if self.score.complete:
            return "✓ complete"
        return "started" if self.done.tries or self.done.solved else "not started"


def standings(progress: Progress) -> list[Standing]:
    return [Standing(name, load_content(name), progress.of(name)) for name in lesson_names()]
