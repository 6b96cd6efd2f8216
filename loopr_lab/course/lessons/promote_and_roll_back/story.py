"""The fictional clinic's loop folders, at the moments that the lessons need."""

from dataclasses import replace
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from loopr_lab.course.install import MATERIAL
from loopr_lab.language import _
from loopr_lab.promotion import Loop
from loopr_lab.verdict import Rules, Verdict, judge_counts

V1, SHORT, V2 = (MATERIAL / f"data/prompt-{name}.md" for name in ("v1", "80-words", "v2"))
E0001 = Rules("resposta", 166, ["reclamou:0", "optout:0.005"], "2026-02-02", "2026-04-26")
E0002 = Rules("resposta", 212, ["reclamou:0.01"], start="2026-05-04")
# For each look at E0002: its last day, the rows in each arm, A's and B's replies and complaints.
LOOKS = {
    "half": ("2026-06-07", 120, (24, 37), (1, 3)),
    "full": ("2026-07-26", 300, (58, 88), (2, 4)),
}


def next_folder(parent: Path) -> Path:
    """A new folder in `parent`, so that no earlier try is overwritten."""
    folder = next(path for n in count(1) if not (path := parent / f"try-{n}").exists())
    folder.mkdir(parents=True)
    return folder


def loop_after_e0001(folder: Path) -> Loop:
    """The clinic's loop: the short prompt has lost, and the next candidate is set."""
    counts = {
        "resposta": ((58, 300), (89, 300)),
        "reclamou": ((1, 300), (6, 300)),
        "optout": ((0, 300), (1, 300)),
    }
    loop = Loop.init(folder, v1=V1, candidate=SHORT)
    loop.record(judge_counts(counts, E0001))
    loop.candidate(V2)
    return loop


def two_rollbacks(loop: Loop) -> Loop:
    """Ship the loop's winner and take it back, then do the same with a third prompt."""

    def ship_and_regret(reason: str) -> None:
        loop.decide("approved", by="Marta")
        loop.promote()
        loop.rollback(reason)

    ship_and_regret(_("replies fell in the first week"))
    with TemporaryDirectory() as drafts:
        third = Path(drafts, "v3.md")
        third.write_bytes(V1.read_bytes() + b"- Sign with the therapist's name.\n")
        loop.candidate(third)
    autumn = Rules("resposta", 212, start="2026-09-07", end="2026-11-29")
    loop.record(judge_counts({"resposta": ((55, 300), (84, 300))}, autumn))
    ship_and_regret(_("clients took the agent for the therapist"))
    return loop


def look(rows: str, lower_minimum: bool = False) -> Verdict:
    """E0002's verdict on "half" of its rows, or on the "full" sample."""
    day, n, *columns = LOOKS[rows]
    counts = {name: ((a, n), (b, n)) for name, (a, b) in zip(E0002.columns, columns, strict=True)}
    rules = replace(E0002, end=day, min_n=n if lower_minimum else E0002.min_n)
    return judge_counts(counts, rules)
