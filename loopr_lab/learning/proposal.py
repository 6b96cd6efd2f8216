"""What a proposer suggests, and what a gate says about it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Literal, get_args

from loopr_lab.language import _
from loopr_lab.learning.result import Result

Target = Literal["memory", "user"]


@dataclass(frozen=True)
class Add:
    """Store `content` as a new entry."""

    content: str


@dataclass(frozen=True)
class Replace:
    """Swap the whole entry that `old_text` identifies for `content`."""

    old_text: str
    content: str


@dataclass(frozen=True)
class Remove:
    """Drop the entry that `old_text` identifies."""

    old_text: str


Op = Add | Replace | Remove


@dataclass(frozen=True)
class Proposal:
    """A suggested write. `score`, from 0 to 1, is the proposer's own confidence."""

    target: Target
    op: Op
    rationale: str
    score: float


@dataclass(frozen=True)
class GateDecision:
    """A gate's yes or no. Either is a success; a gate that cannot tell returns Err."""

    approved: bool
    reason: str


Proposer = Callable[[str], Result[Sequence[Proposal]]]
Gate = Callable[[Proposal], Result[GateDecision]]


def flaw_in(proposal: object) -> str | None:
    """Why `proposal` is malformed, if it is. Proposals come from models, which ignore types."""
    if not isinstance(proposal, Proposal):
        return _("expected a Proposal, not {kind}", kind=type(proposal).__name__)
    if not is_score(proposal.score):
        return _("the score must be a number from 0 to 1, not {score!r}", score=proposal.score)
    return _flaw_in_texts(rationale=proposal.rationale) or flaw_in_write(
        proposal.target, proposal.op
    )


def flaw_in_write(target: object, op: object) -> str | None:
    """Why no store could take this write, if none could."""
    if not isinstance(op, Op):
        return _("the op must be an Add, a Replace or a Remove, not {kind}", kind=type(op).__name__)
    return flaw_in_target(target) or _flaw_in_texts(**vars(op))


def flaw_in_target(target: object) -> str | None:
    if target not in get_args(Target):
        return _("unknown target {target!r}: use 'memory' or 'user'", target=target)
    return None


def _flaw_in_texts(**texts: object) -> str | None:
    for name, text in texts.items():
        if not isinstance(text, str):
            return _("{name} must be text, not {kind}", name=name, kind=type(text).__name__)
    return None


def is_score(value: object) -> bool:
    # NaN fails every comparison, so it is out of range too.
    return isinstance(value, Real) and not isinstance(value, bool) and value <= 1 and not value < 0
