"""A lesson's questions, diagram and exercises, read from its `lesson.toml`."""

import random
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from loopr_lab.course.kit.translating import translate_data
from loopr_lab.errors import InputError
from loopr_lab.language import Language, _, current_language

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
    is_addition: bool  # to a lesson that was released without it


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
    """Names like `01_verdicts`: a lesson's number, then its folder."""
    files = LESSONS.glob("*/lesson.toml")
    return sorted(f"{_parsed(path)['number']:02}_{path.parent.name}" for path in files)


def topic(name: str) -> str:
    """A lesson's folder: its name without the number."""
    return name.partition("_")[2]


def load_content(name: str) -> Content:
    return _content(name, current_language())


@cache
def _content(name: str, _language: Language) -> Content:
    path = pick({name: LESSONS / topic(name) for name in lesson_names()}, name) / "lesson.toml"
    data, english = read_toml(path), _parsed(path)

    def questions(kind: str) -> dict[str, Question]:
        asked = data.get(kind, {}).items()
        return {key: _question(each, seed=english[kind][key]["ask"]) for key, each in asked}

    return Content(
        title=data["title"],
        diagram=tuple(Step(**step) for step in data["diagram"]),
        predictions=questions("predict"),
        exercises={key: Exercise(**each) for key, each in data.get("exercise", {}).items()},
        quiz=questions("quiz"),
    )


def read_toml(path: Path) -> Any:
    """A lesson's TOML file, with its text in the current language."""
    return translate_data(_parsed(path))


def pick(choices: Mapping[str, T], name: str) -> T:
    if name not in choices:
        known = ", ".join(choices)
        raise InputError(_("there is no {name!r}; choose from {known}", name=name, known=known))
    return choices[name]


@cache
def _parsed(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8"))


def _question(data: dict[str, Any], seed: str) -> Question:
    options = [Option(**data["right"], is_right=True)]
    options += [Option(**wrong, is_right=False) for wrong in data["wrong"]]
    # The right answer moves about, and every run in every language shows the same order.
    draw = random.Random(seed)
    options.sort(key=lambda _option: draw.random())
    return Question(data["ask"], tuple(options), data.get("review"), data.get("addition", False))
