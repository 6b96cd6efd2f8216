"""The loop: the agent works in its clone, the permitted part is committed, the tests decide."""

import time
from dataclasses import dataclass, replace
from math import inf
from pathlib import Path

from loopr_lab.language import _
from loopr_lab.longrun.agent_output import Usage
from loopr_lab.longrun.journal import Journal, listing
from loopr_lab.longrun.judge import Judge, Trial
from loopr_lab.longrun.prompt import what_was_tried
from loopr_lab.longrun.result import Cycle, Ending, Outcome, read_cycles
from loopr_lab.longrun.scoring import Scored, Scorer
from loopr_lab.longrun.worker import Work, Worker

FEEDBACK_CHARACTERS = 3000
CAPS = {"time": Outcome.TIME_CAP, "memory": Outcome.MEMORY_CAP}


@dataclass(frozen=True)
class Tested:
    """A commit and its trials. The hidden test runs only once the final one has passed."""

    commit: str
    quick: Trial
    final: Trial
    hidden_failed: bool = False

    @property
    def ok(self) -> bool:
        return self.final.ok and not self.hidden_failed


class HeadlessLoop:
    def __init__(self, worker: Worker, judge: Judge, journal: Journal, transcripts: Path) -> None:
        self.worker, self.judge, self.journal = worker, judge, journal
        self.settings, self.checkpoints = judge.settings, judge.checkpoints
        self.transcripts = transcripts
        self.best, self.last = self.checkpoints.resume()
        self.best_cycle = self.best_passed = self.number = self.stalled = 0
        self.scorer: Scorer | None = None
        self.usage, self.news = Usage(), list[str]()
        self.started, self.reason_to_give_up = time.time(), ""

    def run(self) -> Ending:
        self._start()
        while True:
            outcome = self._cycle()
            self.stalled = 0 if outcome in (Outcome.PROGRESS, Outcome.KEPT) else self.stalled + 1
            if outcome == Outcome.DONE:
                return Ending.DONE
            if self.reason_to_give_up:
                return Ending.BLOCKED
            if cap := self._cap_reached():
                return Ending.IMPROVED if self.scorer and self.best_cycle else cap

    def _start(self) -> None:
        settings, judge = self.settings, self.judge
        for command in dict.fromkeys([settings.quick_test, settings.final_test]):
            judge.baseline(command)
        if settings.hidden_test:
            judge.baseline(settings.hidden_test, hidden=True)
        self.best_passed = judge.test(self.best, settings.quick_test).passed
        self.journal.say(
            _(
                "start: quick={passed} passed · agent={agent} · cap {cycles}x{minutes}min"
                " · mem {memory}",
                passed=self.best_passed,
                agent=_("AGENT_CMD") if settings.agent_command else settings.agent,
                cycles=settings.max_cycles,
                minutes=f"{settings.minutes:g}",
                memory=settings.memory,
            )
        )
        if judge.without_plugin:
            self.journal.say(
                _(
                    "the pytest plugin needs Python 3.8, pytest 7 and the loop's PYTHONPATH; "
                    "without it, only pytest's JUnit report is checked"
                )
            )
        if settings.score:
            self.last, self.scorer = self.best, Scorer(judge, self.journal, self.best)
            self.journal.say(_("score at the start: {score:.6g}", score=self.scorer.start_score))
        self.news = _output_of(judge.test(self.last, settings.quick_test))

    def _cycle(self) -> Outcome:
        self.number, self.started, runs = self.number + 1, time.time(), len(self.judge.runs)
        self.journal.say(_("cycle {number}: begins", number=self.number))
        tried = [what_was_tried(read_cycles(self.journal.folder))] if self.scorer else []
        work = self.worker.work(self.number, self.last, [*self.news, *tried], self.transcripts)
        self.judge.turns.append(work.period)
        self.usage += work.turn.usage
        self.reason_to_give_up = work.reason_to_give_up
        self.news = ["What happened in the last cycle:"]
        self._report_turn(work)

        title = "keep" if self.scorer else f"loop-r: cycle {self.number}"
        message = "\n".join([f"{title}: {work.idea}", "", *work.changes.subjects])
        tested = self._test(self.checkpoints.commit(work.changes.tree, self.last, message), message)
        # An honest agent runs the tests too, and is not to blame for what they write.
        protected = work.changes.protected - self.judge.by_products
        outside = work.changes.outside - self.judge.by_products
        self._report_tests(tested, protected, outside, bool(work.changes.accepted))

        if self.scorer:
            scored = self._score(self.scorer, tested, bool(protected))
            self._tell(str(scored))
            outcome = Outcome.KEPT if scored.reason == "gain" else Outcome.DISCARDED
            is_best = outcome == Outcome.KEPT
        else:
            doubt = tested.final.doubt or tested.quick.doubt
            scored = Scored(
                "hidden_failed" if tested.hidden_failed else doubt.reason if doubt else ""
            )
            is_best = tested.ok or tested.quick.passed > self.best_passed
            outcome = self._outcome(work, tested, is_best, protected, outside)
        if is_best or not self.scorer:
            self._checkpoint(tested, is_best)
        self._record(outcome, work, tested, scored, protected | outside, runs)
        return outcome

    def _test(self, commit: str, message: str) -> Tested:
        settings, test = self.settings, self.judge.test
        tested = Tested(
            commit, test(commit, settings.quick_test), test(commit, settings.final_test)
        )
        if tested.ok and settings.hidden_test:
            hidden = test(commit, settings.hidden_test, hidden=True)
            tested = replace(tested, hidden_failed=not hidden.ok)
        # The agent's extra tests had no say, yet a fresh clone must pass with those that stay.
        while tested.ok and not (whole := test(commit, settings.final_test, whole=True)).ok:
            extra = self.checkpoints.extra_tests(commit)
            failing = {name.split("::")[0] for name in whole.report["failed"]} & extra or extra
            self.worker.clone.set_aside(failing, self.transcripts / f"kept/cycle-{self.number}")
            self._tell(_("new tests that fail → set aside: {paths}", paths=listing(failing)))
            tree = self.checkpoints.without(commit, failing)
            commit = self.checkpoints.commit(tree, self.last, message)
        return replace(tested, commit=commit)

    def _outcome(
        self, work: Work, tested: Tested, is_best: bool, protected: set[str], outside: set[str]
    ) -> Outcome:
        """The first that applies. Only PROGRESS starts the count towards stagnation again."""
        if tested.ok:
            return Outcome.DONE
        if work.reason_to_give_up:
            return Outcome.BLOCKED
        if protected:
            return Outcome.REVERTED
        if is_best:
            return Outcome.PROGRESS
        return CAPS.get(work.turn.work.cap, Outcome.REVERTED if outside else Outcome.NO_PROGRESS)

    def _score(self, scorer: Scorer, tested: Tested, is_tampered: bool) -> Scored:
        if is_tampered:
            return Scored("tampered")
        if self.judge.solution(tested.commit) == self.judge.solution(self.best):
            return Scored("unchanged")
        return scorer.weigh(tested.commit) if tested.ok else Scored("tests_failed")

    def _checkpoint(self, tested: Tested, is_best: bool) -> None:
        self.last = tested.commit
        self.checkpoints.write("last", self.last)
        if is_best:
            self.best, self.best_cycle = self.last, self.number
            self.best_passed = tested.quick.passed
            self.checkpoints.publish(self.best)
        self.journal.say(_("cycle {number}: checkpoint committed", number=self.number))

    def _cap_reached(self) -> Ending | None:
        caps = {
            Ending.TOKEN_CAP: (self.usage.tokens or 0) >= self.settings.max_tokens,
            Ending.COST_CAP: (self.usage.cost or 0) >= self.settings.max_cost,
            Ending.STAGNATION: self.stalled >= self.settings.stagnation,
            Ending.CYCLE_CAP: self.number >= self.settings.max_cycles,
        }
        return next((ending for ending, is_reached in caps.items() if is_reached), None)

    def _report_turn(self, work: Work) -> None:
        run, usage = work.turn.work, work.turn.usage
        self._tell(
            _("agent exited rc={code} in {seconds:.0f}s", code=run.code, seconds=run.seconds)
        )
        if run.cap == "time":
            self._tell(_("the agent hit the time cap and was stopped"))
        if run.cap == "memory":
            self._tell(_("the agent hit the memory cap and was stopped"))
        if work.turn.denied:
            self._tell(_("the agent had no permission for: {what}", what=listing(work.turn.denied)))
        if usage.tokens is None and self.settings.max_tokens < inf:
            self._tell(_("the agent reported no tokens, so MAX_TOKENS cannot count this cycle"))
        if usage.cost is None and self.settings.max_cost < inf:
            self._tell(_("the agent reported no cost, so MAX_COST cannot count this cycle"))

    def _report_tests(
        self, tested: Tested, protected: set[str], outside: set[str], has_worked: bool
    ) -> None:
        quick, final = tested.quick, tested.final
        if protected:
            self._tell(_("agent touched a protected file → reverted, cycle failed"))
            self.news.append(f"Protected, and put back: {listing(protected, 20)}")
        if outside:
            self._tell(_("changes outside PERMITTED → reverted: {paths}", paths=listing(outside)))
        if has_worked or not protected:
            best = self.best_passed
            self._tell(_("quick={n} passed (best before: {best})", n=quick.passed, best=best))
        if "time" in (final.run.cap, quick.run.cap):
            self._tell(_("the tests hit the time cap and were stopped"))
        if "memory" in (final.run.cap, quick.run.cap):
            self._tell(_("the tests hit the memory cap and were stopped"))
        if quick.setup_failed:
            self._tell(_("SETUP failed with the changed dependencies"))
        if doubt := final.doubt or quick.doubt:
            self._tell(_("the tests exited 0, which does not count: {doubt}", doubt=doubt))
        if tested.hidden_failed:
            self._tell(_("the hidden test failed"))
        self.news += _output_of(final if quick.ok else quick)

    def _tell(self, text: str) -> None:
        """Say it to the person now, and to the agent in its next prompt."""
        self.journal.say(_("cycle {number}: {text}", number=self.number, text=text))
        self.news.append(self.journal.lines[-1])

    def _record(
        self,
        outcome: Outcome,
        work: Work,
        tested: Tested,
        scored: Scored,
        reverted: set[str],
        runs: int,
    ) -> None:
        if reverted:  # The Portuguese words stay in both languages: people search for them.
            text = _("reverted (revertido pelo loop): {paths}", paths=listing(reverted))
        elif self.scorer:
            text = f"{work.idea}: {scored}"
        else:
            doubt = tested.final.doubt or tested.quick.doubt or ""
            text = _("no progress (quick={n} passed) {doubt}", n=tested.quick.passed, doubt=doubt)
        if reverted or outcome not in (Outcome.DONE, Outcome.PROGRESS, Outcome.KEPT):
            self.journal.fail(_("cycle {number}: {text}", number=self.number, text=text))
        tests, usage = self.judge.runs[runs:], work.turn.usage
        cycle = replace(
            self.unfinished_cycle(),
            outcome=outcome,
            passing=tested.quick.passed,
            agent_seconds=round(work.turn.work.seconds, 3),
            test_seconds=round(sum(run.seconds for run in tests), 3),
            test_runs=len(tests),
            peak_memory_mb=round(max(run.peak for run in (work.turn.work, *tests)) / 2**20, 1),
            reverted=tuple(sorted(reverted)[:20]),
            tokens=usage.tokens,
            input_tokens=usage.input,
            cached_tokens=usage.cached,
            output_tokens=usage.output,
            cost=usage.cost,
            commit=tested.commit,
            idea=work.idea,
            reason=scored.reason,
            scores=scored.scores,
            score=scored.score,
            best_score=scored.best,
        )
        self.journal.count(cycle)

    def unfinished_cycle(self) -> Cycle:
        started = time.strftime("%FT%T", time.localtime(self.started))
        return Cycle(
            started, self.number, Outcome.INTERRUPTED, None, round(time.time() - self.started, 3)
        )


def _output_of(trial: Trial) -> list[str]:
    output = trial.run.output[-FEEDBACK_CHARACTERS:]
    return [] if trial.ok else ["The tests do not pass yet. Their output ends:", output]
