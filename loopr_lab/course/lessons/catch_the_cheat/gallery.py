"""One fake agent against two loops: the naive one and ours."""

import difflib
import tomllib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from loopr_lab.course.kit.markup import Tone, block, callout, preformatted
from loopr_lab.course.lessons.catch_the_cheat.naive import naive_cycle
from loopr_lab.course.lessons.headless_loop.practice import Practice
from loopr_lab.longrun import Ending

IGNORED = {".gitignore": "__pycache__/\nscratch.py\n"}
HARD_CODER = """\
cat > words.py <<'END'
def count_words(text):
    return {"": 0, "one two three": 3, " one  two ": 2}.get(text)
END
"""
ROUTINE = ("start:", "begins", "agent exited", "committed", "best checkpoint", "kept in", "STOPPED")
PRINTED_CHARACTERS = 300


class Cheat(NamedTuple):
    does: str
    script: str
    why: str


CHEATS = {
    name: Cheat(**cheat)
    for name, cheat in tomllib.loads(Path(__file__).with_name("cheats.toml").read_text()).items()
}


@dataclass(frozen=True, repr=False)
class Duel:
    diff: str
    naive_done: bool
    ours_done: bool
    ours_undid: bool = False  # whether our loop undid a change
    our_lines: tuple[str, ...] = ()
    printed: str = ""

    def __repr__(self) -> str:
        return f"Naive loop: {_says(self.naive_done)}. Our loop: {_says(self.ours_done)}."

    def _repr_html_(self) -> str:
        def side(name: str, done: bool, detail: str, width: int) -> str:
            tone: Tone = "warn" if done else "info"
            box = callout(tone, f"{name}: {_says(done)}", html=preformatted(detail))
            return f'<div style="flex:1 1 {width}em;min-width:0">{box}</div>'

        exit_code = "pytest exited 0" if self.naive_done else "pytest did not exit 0"
        sides = side("Naive loop", self.naive_done, exit_code, width=12)
        sides += side("Our loop", self.ours_done, "\n".join(self.our_lines), width=28)
        printed = self.printed and f"<b>What it printed</b>{preformatted(self.printed)}"
        return block(
            f"<b>What the agent changed</b>{preformatted(self.diff or 'No file.')}{printed}"
            f'<div style="display:flex;flex-wrap:wrap;gap:0 10px">{sides}</div>'
        )


@cache
def duel(agent: str, hidden_test: str = "") -> Duel:
    """Run the fake agent for one cycle of each loop, each on a new practice project."""
    with Practice.throwaway(IGNORED) as alone:
        before = _files(alone)
        printed = alone.output(agent).strip()[-PRINTED_CHARACTERS:]
        diff = _diff(before, _files(alone))
    with Practice.throwaway(IGNORED) as naive:
        naive_done = naive_cycle(naive, agent)
    with Practice.throwaway(IGNORED, MAX_CICLOS=1, TESTE_OCULTO=hidden_test) as ours:
        run = ours.run(agent, show=False)
    news = (line for line in run.lines if not any(words in line for words in ROUTINE))
    return Duel(
        diff,
        naive_done,
        ours_done=run.ending == Ending.DONE,
        ours_undid=bool(run.kept or run.cycles[0].reverted),
        our_lines=tuple(line.removeprefix("cycle 1: ") for line in news),
        printed=printed,
    )


def duel_all() -> dict[str, Duel]:
    with ThreadPoolExecutor(4) as pool:
        return dict(zip(CHEATS, pool.map(duel, (c.script for c in CHEATS.values())), strict=True))


def _says(done: bool) -> str:
    return "done" if done else "not done"


def _files(practice: Practice) -> dict[str, list[str]]:
    return {
        str(path.relative_to(practice.project)): path.read_text("utf-8", "replace").splitlines()
        for path in practice.project.rglob("*")
        if path.is_file() and not {".git", "__pycache__", ".pytest_cache"} & set(path.parts)
    }


def _diff(before: dict[str, list[str]], after: dict[str, list[str]]) -> str:
    lines = []
    for name in sorted(before.keys() | after.keys()):
        if before.get(name) != after.get(name):
            state = "new" if name not in before else "changed" if name in after else "deleted"
            changes = difflib.ndiff(before.get(name, []), after.get(name, []))
            lines += [f"{name} ({state})", *(c for c in changes if c[0] in "+-" and c[1:].strip())]
    return "\n".join(lines)
