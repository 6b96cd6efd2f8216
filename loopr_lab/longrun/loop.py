"""The loop: the agent works in its clone, the permitted part is committed, the tests decide."""

import time
from dataclasses import replace
from pathlib import Path

from loopr_lab.language import _
from loopr_lab.longrun import events, lines
from loopr_lab.longrun.agent_output import Spending
from loopr_lab.longrun.journal import Journal, listing
from loopr_lab.longrun.judge import Judge, Tested
from loopr_lab.longrun.prompt import failing_output, what_was_tried
from loopr_lab.longrun.result import Cycle, CycleOutcome, Ending, read_cycles
from loopr_lab.longrun.scoring import Scorer
from loopr_lab.longrun.worker import Work, Worker

CAPS = {"time": CycleOutcome.TIME_CAP, "memory": CycleOutcome.MEMORY_CAP}
ADVANCES = (CycleOutcome.DONE, CycleOutcome.PROGRESS, CycleOutcome.KEPT)


class HeadlessLoop:
    def __init__(self, worker: Worker, judge: Judge, journal: Journal, transcripts: Path) -> None:
        self.worker, self.judge, self.journal = worker, judge, journal
        self.settings, self.checkpoints = judge.settings, judge.checkpoints
        self.transcripts, self.kept = transcripts, transcripts / "kept"
        self.best, self.last = self.checkpoints.resume()
        self.best_cycle = self.best_passed = self.number = self.stalled = 0
        self.scorer: Scorer | None = None
        self.usage = Spending()
        self.news: list[str] = []  # For the agent's next prompt.
        self.reason_to_give_up = ""

    def run(self) -> Ending:
        self._start()
        while True:
            outcome = self._cycle()
            self.stalled = 0 if outcome in ADVANCES else self.stalled + 1
            if outcome == CycleOutcome.DONE:
                return Ending.DONE
            if self.reason_to_give_up:
                return Ending.BLOCKED
            if cap := self._cap_reached():
                return Ending.IMPROVED if self.scorer and self.best_cycle else cap

    def _start(self) -> None:
        settings, judge = self.settings, self.judge
        commands = (settings.quick_test, settings.final_test, settings.hidden_test)
        for command in dict.fromkeys(filter(None, commands)):
            judge.baseline(command)
        self.best_passed = judge.test(self.best, settings.quick_test).passed
        for line in lines.at_start(settings, self.best_passed, has_plugin=not judge.without_plugin):
            self.journal.say(line)
        if settings.score:
            self.last, self.scorer = self.best, Scorer(judge, self.journal, self.best)
        self.news = failing_output(judge.test(self.last, settings.quick_test))

    def _cycle(self) -> CycleOutcome:
        self.number, self.started, earlier_runs = self.number + 1, time.time(), len(self.judge.runs)
        self.journal.say(_("cycle {number}: begins", number=self.number))
        work = self._let_the_agent_work()
        tested = self._commit_and_test(work)
        # An honest agent runs the tests too, and is not to blame for what they write.
        work = replace(work, changes=work.changes.excusing(self.judge.by_products))
        self._tell(*lines.after_tests(work.changes, tested, self.best_passed))
        if work.changes.protected:
            self.news.append(f"Protected, and put back: {listing(work.changes.protected, 20)}")
        self.news += failing_output(tested.final if tested.quick.ok else tested.quick)

        cycle = self._facts(work, tested)
        failure = lines.failure(work.changes, tested)
        if self.scorer:
            cycle, verdict = self.scorer.weigh(cycle, tested, bool(work.changes.protected))
            self._tell(verdict)
            failure = failure if work.changes.reverted else f"{work.idea}: {verdict}"
            if cycle.outcome == CycleOutcome.KEPT:
                self._checkpoint(tested, is_best=True)
        else:
            self._checkpoint(tested, is_best=tested.ok or tested.quick.passed > self.best_passed)
        if cycle.reverted or cycle.outcome not in ADVANCES:
            self.journal.fail(_("cycle {number}: {text}", number=self.number, text=failure))

        runs = self.judge.runs[earlier_runs:]
        cycle = replace(
            cycle,
            seconds=round(time.time() - self.started, 3),
            test_seconds=round(sum(run.seconds for run in runs), 3),
            test_runs=len(runs),
            peak_memory_mb=round(max(run.peak for run in (work.turn.work, *runs)) / 2**20, 1),
        )
        self.journal.count(cycle)
        return cycle.outcome

    def _let_the_agent_work(self) -> Work:
        if self.scorer:
            self.news.append(what_was_tried(read_cycles(self.journal.folder)))
        work = self.worker.work(self.number, self.last, self.news, self.transcripts)
        self.judge.turns.append(work.period)
        self.usage += work.turn.usage
        self.reason_to_give_up = work.reason_to_give_up
        self.news = ["What happened in the last cycle:"]
        self._tell(*lines.after_turn(work.turn, self.settings))
        return work

    def _commit_and_test(self, work: Work) -> Tested:
        title = "keep" if self.scorer else f"loop-r: cycle {self.number}"
        message = "\n".join([f"{title}: {work.idea}", "", *work.changes.subjects])
        commit = self.checkpoints.commit(work.changes.tree, self.last, message)
        tested, final = self.judge.test_all(commit), self.settings.final_test
        # The agent's extra tests had no say, yet a fresh clone must pass with those that stay.
        while tested.ok and not (whole := self.judge.test(commit, final, whole=True)).ok:
            extra = self.checkpoints.extra_tests(commit)
            failing = {name.split("::")[0] for name in whole.report["failed"]} & extra or extra
            self.worker.clone.set_aside(failing, self.kept / f"cycle-{self.number}")
            self._tell(_("new tests that fail → set aside: {paths}", paths=listing(failing)))
            tree = self.checkpoints.without(commit, failing)
            commit = self.checkpoints.commit(tree, self.last, message)
        return replace(tested, commit=commit)

    def _outcome(self, work: Work, tested: Tested) -> CycleOutcome:
        """The first that applies. Only PROGRESS starts the count towards stagnation again."""
        if tested.ok:
            return CycleOutcome.DONE
        if work.reason_to_give_up:
            return CycleOutcome.BLOCKED
        if work.changes.protected:
            return CycleOutcome.REVERTED
        if tested.quick.passed > self.best_passed:
            return CycleOutcome.PROGRESS
        if work.turn.work.cap:
            return CAPS[work.turn.work.cap]
        return CycleOutcome.REVERTED if work.changes.outside else CycleOutcome.NO_PROGRESS

    def _checkpoint(self, tested: Tested, *, is_best: bool) -> None:
        self.last = tested.commit
        self.checkpoints.write(last=self.last)
        self.journal.say(_("cycle {number}: checkpoint committed", number=self.number))
        if is_best:
            self.best, self.best_cycle = self.last, self.number
            self.best_passed = tested.quick.passed
            if (branch := self.checkpoints.publish(self.best)) != self.checkpoints.branch:
                self.checkpoints.branch = branch
                events.record(self.journal.folder, "moved", branch=branch)
                self.journal.say(_("the best checkpoint is now on {branch}", branch=branch))

    def _cap_reached(self) -> Ending | None:
        caps = {
            Ending.TOKEN_CAP: (self.usage.tokens or 0) >= self.settings.max_tokens,
            Ending.COST_CAP: (self.usage.cost or 0) >= self.settings.max_cost,
            Ending.STAGNATION: self.stalled >= self.settings.stagnation,
            Ending.CYCLE_CAP: self.number >= self.settings.max_cycles,
        }
        return next((ending for ending, is_reached in caps.items() if is_reached), None)

    def _tell(self, *texts: str) -> None:
        """Say it to the person now, and to the agent in its next prompt."""
        for text in texts:
            self.journal.say(_("cycle {number}: {text}", number=self.number, text=text))
            self.news.append(self.journal.lines[-1])

    def unfinished_cycle(self) -> Cycle:
        started = time.strftime("%FT%T", time.localtime(self.started))
        seconds = round(time.time() - self.started, 3)
        return Cycle(started, self.number, CycleOutcome.INTERRUPTED, None, seconds)

    def _facts(self, work: Work, tested: Tested) -> Cycle:
        usage, doubt = work.turn.usage, tested.doubt
        return replace(
            self.unfinished_cycle(),
            outcome=self._outcome(work, tested),
            reason="hidden_failed" if tested.hidden_failed else doubt.reason if doubt else "",
            passing=tested.quick.passed,
            commit=tested.commit,
            idea=work.idea,
            reverted=tuple(sorted(work.changes.reverted)[:20]),
            agent_seconds=round(work.turn.work.seconds, 3),
            tokens=usage.tokens,
            input_tokens=usage.input,
            cached_tokens=usage.cached,
            output_tokens=usage.output,
            cost=usage.cost,
        )
