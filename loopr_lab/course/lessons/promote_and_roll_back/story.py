"""Marta, the fictional clinic's owner: her stories, played on real loop folders."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from loopr_lab.course.install import MATERIAL
from loopr_lab.course.kit.lesson import Lesson
from loopr_lab.course.lessons.promote_and_roll_back.conversation import Conversation, Script
from loopr_lab.errors import Refused
from loopr_lab.promotion import Loop
from loopr_lab.verdict import Rules, Verdict, judge_counts

DATA = MATERIAL / "data"
V1, V2 = DATA / "prompt-v1.md", DATA / "prompt-v2.md"
E0001 = Rules("resposta", 166, ["reclamou:0", "optout:0.005"], "2026-02-02", "2026-04-26")
RULES = Rules("resposta", 212, ["reclamou:0.01"], start="2026-05-04")
HYPOTHESIS = "Open with the client's assessment"
# For each look: its last day, the rows in each arm, and A's and B's replies and complaints.
LOOKS = {
    "half": ("2026-06-07", 120, (24, 37), (1, 3)),
    "full": ("2026-07-26", 300, (58, 88), (2, 4)),
}


def loop_after_e0001(folder: Path) -> Loop:
    """The clinic's loop, with the first experiment's loss in its ledger."""
    counts = {
        "resposta": ((58, 300), (89, 300)),
        "reclamou": ((1, 300), (6, 300)),
        "optout": ((0, 300), (1, 300)),
    }
    loop = Loop.init(folder, v1=V1, candidate=V2)
    loop.record(judge_counts(counts, E0001))
    return loop


def two_rollbacks(loop: Loop) -> Loop:
    """Ship the loop's winner and take it back, then do the same with a third prompt."""

    def ship_and_regret(reason: str) -> None:
        loop.decide("approved", by="Marta")
        loop.promote()
        loop.rollback(reason)

    ship_and_regret("replies fell in the first week")
    with TemporaryDirectory() as drafts:
        third = Path(drafts, "v3.md")
        third.write_bytes(V1.read_bytes() + b"- Sign with the therapist's name.\n")
        loop.candidate(third)
    autumn = Rules("resposta", 212, start="2026-09-07", end="2026-11-29")
    loop.record(judge_counts({"resposta": ((55, 300), (84, 300))}, autumn))
    ship_and_regret("clients took the agent for the therapist")
    return loop


def look(rows: str, lower_minimum: bool = False) -> Verdict:
    day, n, *columns = LOOKS[rows]
    counts = {name: ((a, n), (b, n)) for name, (a, b) in zip(RULES.columns, columns, strict=True)}
    rules = replace(RULES, end=day, min_n=n if lower_minimum else RULES.min_n)  # type: ignore[arg-type]
    return judge_counts(counts, rules)


class Clinic:
    """Carries out the script's actions, each shown as its command and what came back."""

    def __init__(self, folder: Path) -> None:
        self.loop = loop_after_e0001(folder)

    def __call__(self, action: Mapping[str, Any]) -> str:
        try:
            result = self._perform(action)
        except Refused as refusal:
            result = refusal
        return f"▸ {action['do']}\n{result}"

    def _perform(self, action: Mapping[str, Any]) -> object:
        match action["do"]:
            case "verdict":
                verdict = look(action["rows"], action.get("lower_minimum", False))
                self.loop.record(verdict, amend=action.get("amend"))
                return verdict
            case "card":
                return self.loop.card(HYPOTHESIS)
            case "decide":
                return self.loop.decide(action["decision"], by="Marta")
            case "promote":
                return self.loop.promote()
        return self.loop.status()


def conversation_with_marta(lesson: Lesson) -> Conversation:
    _, rows, _, (complaints_a, complaints_b) = LOOKS["half"]
    halfway = look("half")
    figures = {
        "rows": str(rows),
        "minimum": str(RULES.min_n),
        "rate_a": f"{halfway.metric.a.value:.0%}",
        "rate_b": f"{halfway.metric.b.value:.0%}",
        "complaints_a": str(complaints_a),
        "complaints_b": str(complaints_b),
        "chance": f"{halfway.guards[0].chance_of_breach:.0%}",
    }
    return Conversation(Script.load("marta", figures), lambda: Clinic(lesson.scratch("marta")))
