"""The learning pass: a proposer suggests, a gate decides, a memory stores."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from loopr_lab.language import _
from loopr_lab.learning.gates import ask_gate
from loopr_lab.learning.proposal import Gate, Op, Proposal, Proposer, Target, flaw_in
from loopr_lab.learning.result import Err, Ok, Result, attempt


class Memory(Protocol):
    """All that the pass needs from a store."""

    def apply(self, target: Target, op: Op, /) -> Result[object]: ...


@dataclass(frozen=True)
class RefusedProposal:
    proposal: Proposal
    reason: str


@dataclass(frozen=True)
class Review:
    """Where each proposal went. `rejected`: the gate said no. `failed`: the store said no."""

    applied: list[Proposal]
    rejected: list[RefusedProposal]
    failed: list[RefusedProposal]

    def __repr__(self) -> str:
        # Reasons only: a refused proposal may hold the very secret that it was refused for.
        rejected = [_("rejected: {reason}", reason=each.reason) for each in self.rejected]
        failed = [_("failed: {reason}", reason=each.reason) for each in self.failed]
        return "\n  ".join([self.headline, *rejected, *failed])

    @property
    def headline(self) -> str:
        counts = {bucket: len(proposals) for bucket, proposals in vars(self).items()}
        return _("{applied} applied, {rejected} rejected, {failed} failed", **counts)


def review_and_learn(
    summary: str, *, proposer: Proposer, gate: Gate, memory: Memory
) -> Result[Review]:
    """Learn from one turn's summary. After an Err, nothing has been written."""
    proposed = _proposals(proposer, summary) if summary.strip() else Ok(())
    if isinstance(proposed, Err):
        return proposed

    # Every decision comes before the first write, so a late error leaves the store untouched.
    approved, rejected = [], []
    for proposal in proposed.value:
        decision = ask_gate(gate, proposal)
        if isinstance(decision, Err):
            return decision
        if decision.value.approved:
            approved.append(proposal)
        else:
            rejected.append(RefusedProposal(proposal, decision.value.reason))

    applied, failed = [], []
    for proposal in approved:
        written = attempt(memory.apply, proposal.target, proposal.op)
        if isinstance(written, Err):
            failed.append(RefusedProposal(proposal, str(written.error) or repr(written.error)))
        else:
            applied.append(proposal)
    return Ok(Review(applied, rejected, failed))


def _proposals(proposer: Proposer, summary: str) -> Result[Sequence[Proposal]]:
    """What the proposer suggests, provided that all of it is well formed."""
    proposed = attempt(proposer, summary)
    if isinstance(proposed, Err):
        return proposed
    if not isinstance(proposed.value, list | tuple):
        kind = type(proposed.value).__name__
        return Err(_("a proposer's Ok must hold a list, not {kind}", kind=kind))
    for number, proposal in enumerate(proposed.value, 1):
        if flaw := flaw_in(proposal):
            return Err(_("proposal {number} is malformed: {flaw}", number=number, flaw=flaw))
    return proposed
