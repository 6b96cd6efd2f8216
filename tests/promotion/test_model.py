"""Random sequences of commands, against a model that knows nothing of the ledger."""

import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from loopr_lab.errors import Refused
from tests.promotion.helpers import CANDIDATE, commits, prompt, start, verdict

texts = st.sampled_from(["two", "three", "four"])


class LoopMachine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.root = Path(tempfile.mkdtemp())
        self.loop = start(self.root)
        self.versions, self.stack = {"v1": "one"}, ["v1"]
        self.candidate, self.tested, self.won, self.approved = "two", None, False, False
        self.year, self.entries, self.ledger, self.log = 2000, 1, b"", ["loop-r: iniciar"]

    def teardown(self):
        log = commits(self.loop.folder)
        shutil.rmtree(self.root)
        assert log == self.log

    def attempt(self, allowed, command, *args):
        """The engine must agree with the model on whether the command goes through."""
        if allowed:
            command(*args)
            self.entries += 1
        else:
            with pytest.raises(Refused):
                command(*args)
        return allowed

    def judged(self, **options):
        return verdict(start=f"{self.year}-01-01", end=f"{self.year}-02-01", **options)

    @rule(text=texts)
    def set_candidate(self, text):
        self.attempt(True, self.loop.candidate, prompt(self.root, text))
        self.candidate, self.tested = text, None

    @precondition(lambda self: self.candidate)
    @rule(text=texts)
    def edit_candidate(self, text):
        (self.loop.folder / CANDIDATE).write_text(text)
        self.candidate = text

    @rule(wins=st.booleans())
    def judge_new_rows(self, wins):
        self.year += 1
        if self.attempt(self.candidate, self.loop.record, self.judged(wins=wins)):
            self.tested, self.won, self.approved = self.candidate, wins, False

    @precondition(lambda self: self.tested)
    @rule(min_n=st.sampled_from([200, 100]))
    def judge_the_same_rows(self, min_n):
        allowed = min_n == 200 and self.tested == self.candidate
        if self.attempt(allowed, self.loop.record, self.judged(wins=self.won, min_n=min_n)):
            self.approved = False

    @rule(decision=st.sampled_from(["approved", "rejected", "wait"]))
    def decide(self, decision):
        allowed = self.tested and (decision != "approved" or self.tested == self.candidate)
        if self.attempt(allowed, self.loop.decide, decision, "a|b\nc"):
            self.approved = decision == "approved"

    @rule(text=texts)
    def win_and_approve(self, text):
        """A shortcut, without which few sequences would reach a second promotion."""
        self.set_candidate(text)
        self.judge_new_rows(True)
        self.decide("approved")

    @property
    def cleared(self):
        return bool(self.tested and self.tested == self.candidate and self.won and self.approved)

    @rule()
    def promote(self):
        if self.attempt(self.cleared, self.loop.promote):
            version = f"v{len(self.versions) + 1}"
            self.versions[version] = self.candidate
            self.stack.append(version)
            self.log.append(f"loop-r: promote {version}")
            self.candidate = self.tested = None

    @rule()
    def rollback(self):
        if self.attempt(len(self.stack) > 1, self.loop.rollback, "fell"):
            self.log.append(f"loop-r: rollback {self.stack.pop()} → {self.stack[-1]}")
            self.tested = None

    @rule()
    def init_again(self):
        self.attempt(False, start, self.root)

    @invariant()
    def the_link_and_status_follow_the_model(self):
        status = self.loop.status()
        assert (status.current, status.obstacle is None) == (self.stack[-1], self.cleared)
        assert (self.loop.folder / "versoes/atual").readlink() == Path(self.stack[-1])

    @invariant()
    def nothing_is_deleted(self):
        for version, text in self.versions.items():
            assert (self.loop.folder / f"versoes/{version}/executor.prompt.md").read_text() == text
        ledger = (self.loop.folder / "memoria/ledger.md").read_bytes()
        assert ledger.startswith(self.ledger)
        assert len(self.loop.history()) == self.entries
        self.ledger = ledger


TestLoopMachine = LoopMachine.TestCase
TestLoopMachine.settings = settings(max_examples=25, stateful_step_count=30)
