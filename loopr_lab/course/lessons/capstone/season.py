"""One clinic's rounds in one folder: draft, test, decide, hold back, learn.

The folder is the only state. Each step names its round, so taking it again is harmless.
"""

import csv
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path

import numpy as np

from loopr_lab import learning
from loopr_lab.course.lessons.capstone.clinic import COLUMNS, IDEAS, Clinic, ideas_in, line_of
from loopr_lab.course.lessons.capstone.workshop import TEMPLATE, drafted
from loopr_lab.course.lessons.capstone.years import HOLDBACK, YEAR, holdback_rules, weeks_of
from loopr_lab.course.lessons.headless_loop.practice import Lines
from loopr_lab.errors import InputError, Refused
from loopr_lab.language import _
from loopr_lab.promotion import Card, Experiment, HeldBack, Judged, Loop
from loopr_lab.verdict import Plan, Verdict, judge, judge_weekly, read_plan, write_plan

# Picked for its first three rounds: a true win, plain harm, and mild harm that passes its test.
STORY_SEED = 177636
FIRST_MONDAY = date(2026, 1, 5)
WAIT = 4  # weeks


@dataclass(frozen=True)
class PlayedRound:
    before: tuple[int, ...]  # the ideas in the prompt that was in use
    candidate: tuple[int, ...]
    experiment: Experiment
    holdback: HeldBack | None


class Season:
    def __init__(self, folder: Path, plan: Plan | None = None, seed: int = STORY_SEED) -> None:
        """Start a season with this plan, or open the one that the folder holds."""
        self.folder, self.clinic, self._draft = folder, Clinic(seed), folder / "draft.md"
        if plan:
            write_plan(plan, folder, overwrite=True)
            self._draft.write_text(_(TEMPLATE), "utf-8")
            Loop.init(folder, v1=self._draft, candidate=self._draft)
        self.loop, self.plan = Loop(folder), read_plan(folder)

    @property
    def rounds(self) -> list[PlayedRound]:
        holdbacks = {e.experiment: e for e in self.loop.history() if isinstance(e, HeldBack)}
        return [
            PlayedRound(
                ideas_in(self._kept(experiment.latest.base_digest)),
                ideas_in(self._kept(experiment.latest.candidate)),
                experiment,
                holdbacks.get(name),
            )
            for name, experiment in self.loop.experiments().items()
        ]

    @property
    def week(self) -> int:
        """How many weeks have gone by."""
        ends = [e.end for e in self.loop.history() if isinstance(e, Judged | HeldBack)]
        return ((date.fromisoformat(ends[-1]) - FIRST_MONDAY).days + 1) // 7 if ends else 0

    @property
    def live(self) -> tuple[int, ...]:
        return ideas_in(self.loop.prompt.read_text("utf-8"))

    @property
    def memory(self) -> learning.MemoryStore:
        store = learning.MemoryStore(learning.DiskFs(), self.folder / "agent")
        store.load()
        return store

    def has_time_for(self, weeks: int) -> bool:
        """Whether these weeks, and a holdback after them, fit in the year."""
        return self.week + weeks + HOLDBACK <= YEAR

    def draft(self, number: int) -> Lines:
        """Have the agent write a candidate, from its memory and this round's idea."""
        if number <= len(self.rounds):
            return Lines(self._kept(self._round(number).experiment.latest.candidate))
        if number > 1:
            self._round(number - 1)
        memory = self.memory.render_snapshot("memory")
        text, run = drafted(f'Write candidate.md.\n{memory}\nNew idea: "{line_of(number)}"\n')
        self._draft.write_text(text, "utf-8")
        self.loop.candidate(self._draft)
        cycles = [_("cycle {n}: the draft fails the rubric", n=c.cycle) for c in run.cycles[:-1]]
        cycles.append(_("cycle {n}: the draft passes the rubric", n=len(run.cycles)))
        return Lines("\n".join([*cycles, "", text]))

    def test(self, number: int) -> Card:
        """Split the clients for as long as the plan says, and record the verdict."""
        if number > len(self.rounds):
            candidate = ideas_in(self._draft.read_text("utf-8"))
            if number not in candidate:
                raise InputError(_("round {n} has no draft yet; run the cells above", n=number))
            weeks = range(self.week, self.week + weeks_of(self.plan))
            self.loop.record(self._send(number, self.live, candidate, weeks))
        card = Card.of(
            self._round(number).experiment, self.loop.experiments().values(), _(IDEAS[number])
        )
        return replace(card, planned=None)  # one plan serves every round, so it names no idea

    def weekly(self, number: int) -> list[Verdict]:
        """The test as it stood at the end of each of its weeks."""
        rules = self._round(number).experiment.latest.verdict.rules
        return judge_weekly(self.folder / f"rows/test-{number}.csv", rules)

    def wait(self, number: int) -> None:
        """Decide to wait: the same test runs on for a few weeks, and is judged again."""
        played = self._round(number)
        self.loop.decide("wait", by=_("you"))
        first = (date.fromisoformat(played.experiment.latest.start) - FIRST_MONDAY).days // 7
        weeks = range(first, self.week + WAIT)
        self.loop.record(self._send(number, played.before, played.candidate, weeks))

    def decide(self, number: int, decision: str) -> Lines:
        """Record the decision and, if it is an approval, try to promote."""
        experiment, pending = self._round(number).experiment, self.loop.status().pending
        if not pending or pending.name != experiment.name:
            over = _("Round {n} is settled. To choose differently, start a new season.", n=number)
            return Lines(over)
        decided = self.loop.decide(decision, by=_("you"))
        if decided.decision != "approved":
            return Lines(decided)
        try:
            return Lines(f"{decided}\n{self.loop.promote()}")
        except Refused as refusal:
            return Lines(f"{decided}\n{refusal}")

    def hold_back(self, number: int) -> HeldBack | Lines:
        """For a few weeks, A is the old prompt and B the promoted one."""
        played = self._round(number)
        if played.holdback:
            return played.holdback
        if played.experiment.version != self.loop.status().current:
            return Lines(_("This round's candidate is not live, so there is nothing to hold back."))
        weeks = range(self.week, self.week + HOLDBACK)
        return self.loop.holdback(self._send(number, played.before, played.candidate, weeks, True))

    def roll_back(self, number: int) -> Lines:
        """Take this round's promotion back, if it is live."""
        if self._round(number).experiment.version != (current := self.loop.status().current):
            return Lines(_("versoes/atual stays at {version}", version=current))
        return Lines(self.loop.rollback(_("it did not hold up on fresh rows")))

    def learn(self, number: int, gate: learning.Gate) -> Lines:
        """The learning pass. Its proposer drops stale notes, and is sure of any B that led."""
        tested, memory = self._round(number).experiment, self.memory
        claim = _('{name}: "{line}" gets more replies', name=tested.name, line=line_of(number))
        proposals = learning.stale_claims(self.loop, memory.entries("memory"))
        if tested.latest.verdict.z > 0:
            proposals.append(learning.Proposal("memory", learning.Add(claim), _("B led"), 0.95))
        review = learning.review_and_learn(
            str(tested.latest),
            proposer=lambda _summary: learning.Ok(proposals),
            gate=gate,
            memory=memory,
        )
        notes = self.memory.render_snapshot("memory") or _("The memory is empty.")
        return Lines(f"{review.value if review.ok else review}\n\n{notes}")

    def _round(self, number: int) -> PlayedRound:
        if not 0 < number <= len(rounds := self.rounds):
            raise InputError(_("round {n} has not been tested yet; run the cells above", n=number))
        return rounds[number - 1]

    def _kept(self, digest: str) -> str:
        return (self.folder / f"memoria/prompts/{digest[:12]}.md").read_text("utf-8")

    def _send(
        self,
        number: int,
        a: tuple[int, ...],
        b: tuple[int, ...],
        weeks: range,
        holdback: bool = False,
    ) -> Verdict:
        """Send the two prompts to the clients of these weeks, save the rows and judge them."""
        truth = self.clinic.truth
        clients = self.clinic.clients(truth(a), truth(b), len(weeks), (number, holdback))
        start, words = FIRST_MONDAY + timedelta(weeks=weeks.start), np.where(clients, "sim", "não")
        rows = self.folder / f"rows/{'holdback' if holdback else 'test'}-{number}.csv"
        rows.parent.mkdir(exist_ok=True)
        with rows.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerow(["data", "variante", *COLUMNS])
            csv.writer(file).writerows(
                [start + timedelta(7 * week + client % 7), "AB"[arm], *words[week, client, arm]]
                for week, client, arm in np.ndindex(clients.shape[:3])
            )
        rules = replace(self.plan.rules, start=start, end=start + timedelta(7 * len(weeks) - 1))
        return judge(rows, holdback_rules(rules) if holdback else rules)
