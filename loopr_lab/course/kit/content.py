"""A lesson's questions, diagram and exercises, read from `lessons/NAME.toml`."""

import random
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from loopr_lab.errors import InputError

LESSONS = Path(__file__).parents[1] / "lessons"

T = TypeVar("T")


@dataclass(frozen=True)
class Option:
    say: str
    why: str
    is_right: bool


@dataclass(frozen=True)
class Question:
    ask: str
    options: tuple[Option, ...]
    review: str | None  # the heading of the section that explains it


@dataclass(frozen=True)
class Step:
    name: str
    text: str
    otherwise: str | None = None  # where the flow goes when this step says no


@dataclass(frozen=True)
class Exercise:
    hint: str
    solution: str


@dataclass(frozen=True)
class Content:
    title: str
    diagram: tuple[Step, ...]
    predictions: Mapping[str, Question]
    exercises: Mapping[str, Exercise]
    quiz: Mapping[str, Question]


@cache
def lesson_names() -> list[str]:
    """Names like `01_verdicts`: the number on the first line of `lesson.toml`, then its folder."""
    files = {path.parent.name: path.read_text("utf-8") for path in LESSONS.glob("*/lesson.toml")}
    numbers = {name: tomllib.loads(text.partition("\n")[0]) for name, text in files.items()}
    return sorted(f"{line['number']:02}_{name}" for name, line in numbers.items())


def topic(name: str) -> str:
    """A lesson's folder: its name without the number."""
    return name.partition("_")[2]


@cache
def load_content(name: str) -> Content:
    folder = pick({name: LESSONS / topic(name) for name in lesson_names()}, name, "lesson")
    data = tomllib.loads((folder / "lesson.toml").read_text(encoding="utf-8"))
    return Content(
        title=data["title"],
        diagram=tuple(Step(**step) for step in data["diagram"]),
        predictions={key: _question(q) for key, q in data.get("predict", {}).items()},
        exercises={key: Exercise(**e) for key, e in data.get("exercise", {}).items()},
        quiz={key: _question(q) for key, q in data["quiz"].items()},
    )


def pick(choices: Mapping[str, T], name: str, kind: str) -> T:
    if name not in choices:
        raise InputError(f"there is no {kind} {name!r}; choose from {', '.join(choices)}")
    return choices[name]


def _question(data: dict[str, Any]) -> Question:
    options = [Option(**data["right"], is_right=True)]
    options += [Option(**wrong, is_right=False) for wrong in data["wrong"]]
    # Seeded by the question: the right answer moves about, and every run shows the same order.
    draw = random.Random(data["ask"])
    options.sort(key=lambda _: draw.random())
    return Question(data["ask"], tuple(options), data.get("review"))
