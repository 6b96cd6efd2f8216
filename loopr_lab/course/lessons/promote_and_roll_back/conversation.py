"""A branching conversation, scripted in `conversations/NAME.toml`."""

import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import Any, Literal, Self

SCRIPTS = Path(__file__).parent

Grade = Literal["good", "mixed", "poor"]
# Performs one action of a script, and returns what the engine said.
Stage = Callable[[Mapping[str, Any]], str]


@dataclass(frozen=True)
class Choice:
    say: str
    sound: bool
    run: list[Mapping[str, Any]]
    comment: str
    then: str  # the next scene, or an ending


@dataclass(frozen=True)
class Scene:
    says: str
    choices: tuple[Choice, ...]


@dataclass(frozen=True)
class Ending:
    grade: Grade
    text: str


@dataclass(frozen=True)
class Script:
    speaker: str
    scenes: Mapping[str, Scene]  # the first one opens the conversation
    endings: Mapping[str, Ending]

    @classmethod
    def load(cls, name: str, figures: Mapping[str, str]) -> Self:
        """Read a script, with each computed figure in place of its `$name`."""
        text = (SCRIPTS / f"{name}.toml").read_text(encoding="utf-8")
        data = tomllib.loads(Template(text).substitute(figures))
        scenes = {
            key: Scene(scene["says"], tuple(Choice(**choice) for choice in scene["choice"]))
            for key, scene in data["scene"].items()
        }
        return cls(data["speaker"], scenes, {k: Ending(**e) for k, e in data["ending"].items()})


@dataclass(frozen=True)
class Turn:
    scene: Scene
    choice: Choice
    output: str


class Conversation:
    def __init__(self, script: Script, new_stage: Callable[[], Stage]) -> None:
        self.script, self.new_stage = script, new_stage
        self.restart()

    def restart(self) -> None:
        self.stage = self.new_stage()
        self.position = next(iter(self.script.scenes))
        self.turns: list[Turn] = []

    @property
    def scene(self) -> Scene | None:
        return self.script.scenes.get(self.position)

    @property
    def ending(self) -> Ending | None:
        return self.script.endings.get(self.position)

    def choose(self, index: int) -> None:
        if self.scene is None:
            return
        choice = self.scene.choices[index]
        output = "\n\n".join(self.stage(action) for action in choice.run)
        self.turns.append(Turn(self.scene, choice, output))
        self.position = choice.then
