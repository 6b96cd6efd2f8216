"""The phone call in marta.toml as a tree. Every branch is played on a real loop folder."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import Any

from loopr_lab.course.kit.content import read_toml
from loopr_lab.course.lessons.promote_and_roll_back.story import (
    E0002,
    look,
    loop_after_e0001,
    next_folder,
)
from loopr_lab.language import Printable, _, localized
from loopr_lab.promotion import Loop, Refusal
from loopr_lab.verdict import Verdict


@dataclass(frozen=True)
class Reply:
    say: str
    sound: bool
    results: tuple[Printable | Verdict, ...]  # what the loop answered to each of its commands
    comment: str
    then: "Scene"


@dataclass(frozen=True)
class Scene:
    """Marta says `text`, and you pick a reply. A scene with a `grade` is an ending."""

    name: str
    text: str
    replies: tuple[Reply, ...] = ()
    grade: str = ""


def call_from_marta(folder: Path) -> Scene:
    script, halfway = read_toml(Path(__file__).with_name("marta.toml")), look("half")
    complaints = halfway.guards[0]
    figures = {
        "rows": halfway.metric.a.n,
        "minimum": E0002.min_n,
        "rate_a": localized(halfway.metric.a.value, ".0%"),
        "rate_b": localized(halfway.metric.b.value, ".0%"),
        "complaints_a": round(complaints.observed.a.total),
        "complaints_b": round(complaints.observed.b.total),
        "chance": localized(complaints.chance_of_gap, ".0%"),
    }

    def filled(text: str) -> str:
        return Template(text).substitute(figures)

    def scene(name: str, loop: Loop) -> Scene:
        if ending := script["ending"].get(name):
            return Scene(name, ending["text"], grade=ending["grade"])
        written = script["scene"][name]
        replies = tuple(reply(choice, loop) for choice in written["choice"])
        return Scene(name, filled(written["says"]), replies)

    def reply(choice: Mapping[str, Any], loop: Loop) -> Reply:
        if choice["run"]:
            branch = next_folder(folder)
            loop = Loop(shutil.copytree(loop.folder, branch, symlinks=True, dirs_exist_ok=True))
        results = tuple(_perform(action, loop) for action in choice["run"])
        then = scene(choice["then"], loop)
        return Reply(
            filled(choice["say"]), choice["sound"], results, filled(choice["comment"]), then
        )

    return scene("halfway", loop_after_e0001(next_folder(folder)))


def _perform(action: Mapping[str, Any], loop: Loop) -> Printable | Verdict:
    try:
        match action["do"]:
            case "verdict" | "card":
                verdict = look(action["rows"], action.get("lower_minimum", False))
                judged = loop.record(verdict, amend=action.get("why"))
                hypothesis = _("Open with the client's assessment")
                return loop.card(hypothesis) if action["do"] == "card" else judged.verdict
            case "promote":
                return loop.promote()
        return loop.decide(action["do"], by="Marta")
    except Refusal as refusal:
        return refusal
