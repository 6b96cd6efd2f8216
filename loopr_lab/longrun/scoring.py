"""With a SCORE: measures each idea, and asks keep.py whether its gain is real."""

import json
import time
from dataclasses import replace
from itertools import count
from statistics import mean, stdev

from loopr_lab.errors import InputError
from loopr_lab.language import N_, _
from loopr_lab.longrun.journal import Journal
from loopr_lab.longrun.judge import Judge, Tested
from loopr_lab.longrun.keep import Keeper
from loopr_lab.longrun.result import Cycle, CycleOutcome
from loopr_lab.longrun.scaffold import HIDDEN_SCORES
from loopr_lab.numbers import read_number

REASONS = {
    "gain": N_("kept: {score:.6g} against {best:.6g}"),
    "no_gain": N_("discarded, no gain: {score:.6g} against {best:.6g}"),
    "within_noise": N_("discarded, within the noise: {score:.6g} against {best:.6g}"),
    "hidden_worse": N_("discarded, the hidden score got worse (visible: {score:.6g})"),
    "unchanged": N_("discarded, nothing changed"),
    "tests_failed": N_("discarded, the tests do not pass"),
    "tampered": N_("discarded, a protected file was changed"),
    "score_failed": N_("discarded, {error}"),
}


class ScoreFailed(InputError):
    """A crash, a missing number or NaN. It is never taken for a score."""


class Scorer:
    def __init__(self, judge: Judge, journal: Journal, start: str) -> None:
        self.judge, self.journal, self.settings = judge, journal, judge.settings
        if not judge.test_all(start).ok:
            raise InputError(_("with a SCORE, the tests must pass at the start, and they do not"))
        self._measurements = count(1)
        judge.without_plugin |= {self.settings.score, self.settings.hidden_score}
        hidden = self._hidden_score if self.settings.hidden_score else None
        self.keeper = Keeper(start, self._score, better=self.settings.better, hidden=hidden)
        scores = self.keeper.best_scores
        self.start_score = mean(scores)
        line = N_("score at the start: {score:.6g} ± {noise:.2g} ({n} measurements)")
        journal.say(_(line, score=self.start_score, noise=stdev(scores), n=len(scores)))

    def weigh(self, cycle: Cycle, tested: Tested, is_tampered: bool) -> tuple[Cycle, str]:
        """`cycle`, kept or discarded, and the line that says why."""
        solution, error = self.judge.checkpoints.solution, ""
        if is_tampered:
            cycle = replace(cycle, reason="tampered")
        elif solution(tested.commit) == solution(self.keeper.best):
            cycle = replace(cycle, reason="unchanged")
        elif not tested.ok:
            cycle = replace(cycle, reason="tests_failed")
        else:
            try:
                found = self.keeper.judge(tested.commit)
                cycle = replace(cycle, scores=found.scores, score=found.score)
                cycle = replace(cycle, reason=found.reason, best_score=found.best)
            except ScoreFailed as failure:
                cycle, error = replace(cycle, reason="score_failed"), str(failure)
        line = _(REASONS[cycle.reason], score=cycle.score, best=cycle.best_score, error=error)
        outcome = CycleOutcome.KEPT if cycle.reason == "gain" else CycleOutcome.DISCARDED
        return replace(cycle, outcome=outcome), line

    def _score(self, commit: str) -> float:
        return self._measure(commit, self.settings.score)

    def _hidden_score(self, commit: str) -> float:
        try:
            score = self._measure(commit, self.settings.hidden_score)
        except ScoreFailed:
            raise ScoreFailed(_("the hidden score crashed, or did not end in a number")) from None
        # A folder that ignores itself, so that no commit carries these into a later clone.
        if not (self.journal.folder / HIDDEN_SCORES).exists():
            self.journal.append(f"{HIDDEN_SCORES}/.gitignore", "*")
        row = {"time": time.strftime("%FT%T"), "commit": commit, "score": score}
        self.journal.append(f"{HIDDEN_SCORES}/scores.jsonl", json.dumps(row))
        return score

    def _measure(self, commit: str, command: str) -> float:
        env = {"LOOPR_MEASUREMENT": str(next(self._measurements))}
        trial = self.judge.trial(commit, command, env, errors_apart=True)
        run = trial.run
        if run.code or run.cap:
            words = (run.errors or run.output).strip()[-300:]
            raise ScoreFailed(_("the score exited {code}: {words}", code=run.code, words=words))
        if trial.doubt and trial.doubt.reason in ("rewritten", "other_copy", "borrowed"):
            raise ScoreFailed(str(trial.doubt))
        last_line = run.output.strip().rpartition("\n")[2]
        try:
            return read_number(last_line, point_is_decimal=True)
        except InputError:
            message = _("the score's last line is not a number: {line!r}", line=last_line[:100])
            raise ScoreFailed(message) from None
