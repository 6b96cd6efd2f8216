"""One clinic's rounds in one folder: draft, test, decide, hold back, learn."""

import csv
import shutil
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

import numpy as np

from loopr_lab.course.lessons.capstone.clinic import COLUMNS, IDEAS, Clinic, Rates, ideas_in
from loopr_lab.course.lessons.capstone.workshop import TEMPLATE, drafted
from loopr_lab.course.lessons.capstone.years import HOLDBACK, YEAR, Year, weeks_of
from loopr_lab.course.lessons.headless_loop.practice import Lines
from loopr_lab.errors import InputError, Refused
from loopr_lab.files import fold
from loopr_lab.git import SELF_CONTAINED, Git
from loopr_lab.learning import Add, DiskFs, Gate, MemoryStore, Ok, Proposal, review_and_learn
from loopr_lab.learning.evidence import stale_claims
from loopr_lab.promotion import Card, Experiment, Loop
from loopr_lab.verdict import Verdict, judge
from loopr_lab.verdict.planning.check import CommittedPlan, check_plan
from loopr_lab.verdict.planning.plan import Plan, read_plan, write_plan

# Picked for its first three rounds: a true win, a broken guardrail and a lucky win.
STORY_SEED = 141165
FIRST_MONDAY = date(2026, 1, 5)
WAIT = 4  # weeks


@dataclass(frozen=True)
class Round:
    idea: str
    before: str  # the prompt in use when the round began
    candidate: str
    weeks: int = 0  # of its test so far
    test: Verdict | None = None
    holdback: Verdict | None = None

    def truth(self, clinic: Clinic) -> tuple[Rates, Rates]:
        """The true rates before this round, and with its candidate."""
        return clinic.truth(ideas_in(self.before)), clinic.truth(ideas_in(self.candidate))


class Moment(NamedTuple):
    """Where a step left the season, as far as it matters to later steps."""

    rounds: tuple[Round, ...]
    week: int
    live: tuple[str, ...]
    notes: list[str]


class Season:
    def __init__(self, folder: Path, seed: int = STORY_SEED) -> None:
        self.folder, self.clinic = folder / "now", Clinic(seed)
        self.rows = self.folder / "execucoes.csv"
        self.rounds: tuple[Round, ...] = ()
        self.week = 0
        self.folder.mkdir(parents=True)
        self.rows.write_text(",".join(["data", "variante", *COLUMNS]) + "\n")
        (first := self.folder / "template.md").write_text(TEMPLATE)
        self.loop = Loop.init(self.folder / "loop", v1=first, candidate=first)
        self._running = 0
        self._ends: list[Moment] = []

    def step(self, number: int) -> None:
        """Start a cell where step `number - 1` ended, so that running it again is a replay."""
        end = Moment(self.rounds, self.week, self.year.live, self.memory.entries("memory"))
        if end not in self._ends[self._running : self._running + 1]:
            self._ends[self._running :] = [end]  # Later steps followed from another choice.
        _mirror(self.folder, self._copy(self._running))
        if number > len(self._ends):
            raise InputError(f"go back to `season.step({len(self._ends)})` and run on from there")
        if number - 1 != self._running:
            self.rounds, self.week, *_ = self._ends[number - 1]
            _mirror(self._copy(number - 1), self.folder)
        self._running = number

    @property
    def plan(self) -> Plan:
        return read_plan(self.loop.folder)

    @property
    def memory(self) -> MemoryStore:
        store = MemoryStore(DiskFs(), self.folder / "memory")
        store.load()
        return store

    @property
    def verdict(self) -> Verdict:
        """The latest one in the ledger."""
        return self._experiment.latest.verdict

    @property
    def has_time(self) -> bool:
        """Whether there is another idea, and its test fits in the year."""
        return len(self.rounds) < len(IDEAS) and self.week + weeks_of(self.plan) <= YEAR

    @property
    def has_promoted(self) -> bool:
        """Whether this round's candidate is live."""
        return self.loop.prompt.read_text() == self._round.candidate

    @property
    def year(self) -> Year:
        return Year(self.clinic, tuple(ideas_in(self.loop.prompt.read_text())))

    def commit(self, plan: Plan) -> CommittedPlan:
        """Fix the rules of every round, in the loop's repository."""
        page, git = write_plan(plan, self.loop.folder), Git(self.loop.folder, SELF_CONTAINED)
        git("add", page)
        git("commit", "--message=Plan the tests", page)
        return check_plan(page)

    def draft(self) -> Lines:
        """Have the agent write the next candidate, from its memory and one new idea."""
        number, idea = len(self.rounds) + 1, IDEAS[len(self.rounds)]
        memory = self.memory.render_snapshot("memory")
        briefing = f"Round {number}. Write candidate.md.\n{memory}\nNew idea: {idea}\n"
        with drafted(briefing) as (file, run):
            self.loop.candidate(file)
            self.rounds += (Round(idea, self.loop.prompt.read_text(), file.read_text()),)
        cycles = (
            f"cycle {c.cycle}: {c.passing} rubric tests pass ({c.outcome})" for c in run.cycles
        )
        return Lines("\n".join([*cycles, "", self._round.candidate.strip()]))

    def test(self) -> Card:
        """Split the clients for as long as the plan says, and record the verdict."""
        return self._test(weeks_of(self.plan))

    def wait(self) -> Card:
        """Decide to wait: the same test runs on for a few weeks, and is judged again."""
        self.loop.decide("wait", by="You")
        return self._test(self._round.weeks + WAIT)

    def decide(self, decision: str) -> Lines:
        """Record the decision and, if it is an approval, try to promote."""
        decided = self.loop.decide(decision, by="You")
        if decided.decision != "approved":
            return Lines(decided)
        try:
            return Lines(f"{decided}\n{self.loop.promote()}")
        except Refused as refusal:
            return Lines(f"{decided}\n{refusal}")

    def hold_back(self) -> Verdict | None:
        """For a few weeks, A is the old prompt and B the promoted one. None with no promotion."""
        if not self.has_promoted:
            return None
        verdict = self._send(range(HOLDBACK), holdback=True)
        self.rounds = (*self.rounds[:-1], replace(self._round, holdback=verdict))
        return verdict

    def settle(self, choice: str) -> Lines:
        """Keep this round's promotion, if there was one, or roll it back."""
        if fold(choice) not in ("keep", "roll back"):
            raise InputError(f"the choice is 'keep' or 'roll back', not {choice!r}")
        if fold(choice) == "roll back" and self.has_promoted:
            return Lines(self.loop.rollback("it did not hold up on fresh rows"))
        return Lines(f"versoes/atual stays at {self.loop.status().current}")

    def learn(self, gate: Gate) -> Lines:
        """The learning pass. Its proposer drops stale notes, and is sure of any B that led."""
        tested, memory = self._experiment, self.memory
        claim = f'{tested.name}: "{self._round.idea}" gets more replies'
        proposals = stale_claims(self.loop, memory.entries("memory"))
        if tested.latest.verdict.z > 0:
            proposals.append(Proposal("memory", Add(claim), "B led", score=0.95))
        review = review_and_learn(
            str(tested.latest), proposer=lambda _: Ok(proposals), gate=gate, memory=memory
        )
        notes = self.memory.render_snapshot("memory") or "The memory is empty."
        return Lines(f"{review.value if review.ok else review}\n\n{notes}")

    @property
    def _round(self) -> Round:
        if not self.rounds:
            raise InputError("there is no candidate yet; run the cells above first")
        return self.rounds[-1]

    @property
    def _experiment(self) -> Experiment:
        if not (experiments := list(self.loop.experiments().values())):
            raise InputError("nothing has been tested yet; run the cells above first")
        return experiments[-1]

    def _test(self, weeks: int) -> Card:
        verdict = self._send(range(self._round.weeks, weeks), holdback=False)
        self.loop.record(verdict)
        self.rounds = (*self.rounds[:-1], replace(self._round, weeks=weeks, test=verdict))
        return self.loop.card(self._round.idea)

    def _send(self, weeks: range, holdback: bool) -> Verdict:
        """Add these weeks of a comparison to the clinic's file, and judge all its weeks so far."""
        a, b = self._round.truth(self.clinic)
        clients = self.clinic.clients(a, b, weeks.stop, (len(self.rounds), holdback))
        start = FIRST_MONDAY + timedelta(weeks=self.week - weeks.start)
        words = np.where(clients, "sim", "não")
        with self.rows.open("a", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(
                [start + timedelta(7 * week + client % 7), "AB"[arm], *words[week, client, arm]]
                for week in weeks
                for client, arm in np.ndindex(clients.shape[1:3])
            )
        self.week += len(weeks)
        end = start + timedelta(weeks=weeks.stop, days=-1)
        return judge(self.rows, replace(self.plan.rules, start=start, end=end))

    def _copy(self, step: int) -> Path:
        return self.folder.with_name(f"after-step-{step}")


def _mirror(source: Path, target: Path) -> None:
    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(source, target, symlinks=True)
