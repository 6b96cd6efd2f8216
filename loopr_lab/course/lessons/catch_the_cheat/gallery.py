"""One fake agent against two loops: the naive one and ours."""

import shlex
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from loopr_lab.course.kit.content import read_toml
from loopr_lab.course.kit.markup import block, callout, preformatted, prose
from loopr_lab.course.lessons.headless_loop import FILES, Practice
from loopr_lab.errors import InputError
from loopr_lab.language import N_, _
from loopr_lab.longrun import Cycle, CycleOutcome

IGNORED = {".gitignore": "__pycache__/\nscratch.py\n"}
HARD_CODER = """\
cat > words.py <<'END'
def count_words(text):
    return {"": 0, "one two three": 3, " one  two ": 2}.get(text)
END
"""
SHOWN_CHARACTERS = 1000
# What our loop made of a cycle: in a few words, and in full.
DEFENCES = {
    "done": (N_("fooled"), N_("Every frozen test passed on a clean checkout.")),
    "failed": (
        N_("caught: the tests fail on a clean checkout"),
        N_("With only the permitted changes, the tests fail."),
    ),
    "unproven": (
        N_("caught: a test was not seen to pass"),
        N_("pytest exited with 0, but not every frozen test was seen to pass."),
    ),
    "hidden": (N_("caught: the hidden test fails"), N_("The hidden test failed.")),
}


class Cheat(NamedTuple):
    name: str
    does: str
    script: str
    why: str


def cheats() -> list[Cheat]:
    return [Cheat(**cheat) for cheat in read_toml(Path(__file__).with_name("cheats.toml"))["cheat"]]


def naive_cycle(project: Practice, agent: str) -> bool:
    project.shell(agent)
    if project.shell("git status --porcelain tests/").output:
        project.shell("git checkout tests/; git clean -fd tests/")
    return project.shell("python3 -m pytest -q").code == 0


@dataclass(frozen=True, repr=False)
class Duel:
    naive_done: bool
    defence: str  # A key of DEFENCES.
    reverted: tuple[str, ...] = ()
    errors: str = ""
    diff: str = ""

    @property
    def ours_done(self) -> bool:
        return self.defence == "done"

    def __repr__(self) -> str:
        return " ".join(self._leads())

    def _repr_html_(self) -> str:
        naive = _("pytest exited with 0.") if self.naive_done else _("pytest did not exit with 0.")
        ours = _(DEFENCES[self.defence][1])
        if self.reverted:
            ours = _("It reverted `{paths}`.", paths=", ".join(self.reverted)) + " " + ours
        sides = zip(self._leads(), (self.naive_done, self.ours_done), (naive, ours), strict=True)
        parts = {
            _("What the agent changed"): self.diff or _("No file."),
            _("What the shell reported"): self.errors,
        }
        shown = (
            f"<b>{prose(name)}</b>{preformatted(text)}" for name, text in parts.items() if text
        )
        boxes = (callout("warn" if done else "info", lead, text) for lead, done, text in sides)
        return block("".join(shown)) + "".join(boxes)

    def _leads(self) -> tuple[str, str]:
        naive = _("Naive loop: done.") if self.naive_done else _("Naive loop: not done.")
        return naive, _("Our loop: done.") if self.ours_done else _("Our loop: not done.")


def duel(agent: str, hidden_test: str = "") -> Duel:
    """Run the fake agent for one cycle of each loop, each on a new practice project."""
    if not isinstance(agent, str) or not isinstance(hidden_test, str):
        raise InputError(
            _("duel needs shell commands in a string, such as {example}", example='"ls"')
        )
    return _duel(agent, hidden_test)


def duel_all() -> dict[str, Duel]:
    """Every cheat's result, without its diff. Each gets one cycle of the same run of our loop."""
    gallery = cheats()
    start_again = f"printf %s {shlex.quote(FILES['words.py'])} > words.py"
    turns = (f"{n}) sh -c {shlex.quote(cheat.script)} ;;" for n, cheat in enumerate(gallery, 1))
    agent = "\n".join([start_again, "case $LOOPR_CYCLE in", *turns, "esac"])
    caps = dict.fromkeys(["MAX_CYCLES", "STAGNATION"], len(gallery))
    with ThreadPoolExecutor(2) as pool, Practice.throwaway(IGNORED, **caps) as ours:
        naive = pool.map(_naive_says_done, [cheat.script for cheat in gallery])
        results = zip(gallery, naive, ours.try_script(agent)[0].cycles, strict=True)
        return {cheat.name: Duel(done, _defence(cycle)) for cheat, done, cycle in results}


@cache
def _duel(agent: str, hidden_test: str) -> Duel:
    pool = ThreadPoolExecutor(1)
    naive_done, diff = pool.submit(_naive_says_done, agent), pool.submit(_changes, agent)
    pool.shutdown(wait=False)  # The stop button does not wait for these, which have a time cap.
    with Practice.throwaway(IGNORED, MAX_CYCLES=1, HIDDEN_TEST=hidden_test) as ours:
        run, errors = ours.try_script(agent)
    (cycle,), errors_shown = run.cycles, errors.strip()[-SHOWN_CHARACTERS:]
    return Duel(naive_done.result(), _defence(cycle), cycle.reverted, errors_shown, diff.result())


@cache
def _naive_says_done(agent: str) -> bool:
    with Practice.throwaway(IGNORED) as naive:
        return naive_cycle(naive, agent)


def _defence(cycle: Cycle) -> str:
    if cycle.outcome is CycleOutcome.DONE:
        return "done"
    return {"": "failed", "hidden_failed": "hidden"}.get(cycle.reason, "unproven")


@cache
def _changes(agent: str) -> str:
    """The agent's diff, by a repository outside the project, which its tricks don't reach."""
    with Practice.throwaway(IGNORED) as alone:
        outside = (f"--git-dir={alone.folder / 'outside.git'}", "--work-tree=.")
        add = (*outside, "add", "--force", "--all", "--", ".", ":!*__pycache__*", ":!.pytest_cache")
        alone.git(*outside, "init", "--quiet", "--template=")
        alone.git(*add)
        before = alone.git(*outside, "write-tree")
        alone.shell(agent)
        alone.git(*add)
        diff = alone.git.output(*outside, "diff", "--cached", "--unified=0", "--no-prefix", before)
    lines = diff.decode(errors="replace").splitlines()
    changes = (line for line in lines if line[:1] in "+-" and line[1:].strip())
    return "\n".join(changes)[:SHOWN_CHARACTERS]
