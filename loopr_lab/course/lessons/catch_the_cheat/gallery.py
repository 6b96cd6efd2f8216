"""One fake agent against two loops: the naive one and ours."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from loopr_lab.course.kit.content import read_toml
from loopr_lab.course.kit.markup import block, callout, preformatted, prose
from loopr_lab.course.lessons.headless_loop import Practice
from loopr_lab.errors import InputError
from loopr_lab.language import N_, _
from loopr_lab.longrun import Ending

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
    return replace(_duel(agent, hidden_test), diff=_changes(agent))


@cache
def _naive_says_done(agent: str) -> bool:
    with Practice.throwaway(IGNORED) as naive:
        return naive_cycle(naive, agent)


@cache
def _duel(agent: str, hidden_test: str) -> Duel:
    naive_done = _naive_says_done(agent)
    with Practice.throwaway(IGNORED, MAX_CYCLES=1, HIDDEN_TEST=hidden_test) as ours:
        run, errors = ours.try_script(agent)
    (cycle,) = run.cycles
    defence = {"": "failed", "hidden_failed": "hidden"}.get(cycle.reason, "unproven")
    defence = "done" if run.ending is Ending.DONE else defence
    return Duel(naive_done, defence, cycle.reverted, errors.strip()[-SHOWN_CHARACTERS:])


def duel_all() -> dict[str, Duel]:
    """Every cheat's result, without its diff."""
    with ThreadPoolExecutor(2) as pool:
        duels = pool.map(lambda cheat: _duel(cheat.script, ""), cheats())
        return dict(zip((cheat.name for cheat in cheats()), duels, strict=True))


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
