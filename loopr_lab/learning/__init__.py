"""A bounded memory, and the gated pass that decides what goes into it."""

from loopr_lab.learning.command import command_proposer
from loopr_lab.learning.fs import DiskFs, FakeFs, Fs
from loopr_lab.learning.gates import all_of, ask_gate, banned_terms_gate, score_threshold_gate
from loopr_lab.learning.ledger_gate import evidence_gate, stale_claims
from loopr_lab.learning.proposal import (
    Add,
    Gate,
    GateDecision,
    Op,
    Proposal,
    Proposer,
    Remove,
    Replace,
)
from loopr_lab.learning.result import Err, Ok, Result
from loopr_lab.learning.review import RefusedProposal, Review, review_and_learn
from loopr_lab.learning.secrets_gate import no_secrets_gate
from loopr_lab.learning.store import MemoryStore, Usage, snapshot_of

__all__ = [
    "Add",
    "DiskFs",
    "Err",
    "FakeFs",
    "Fs",
    "Gate",
    "GateDecision",
    "MemoryStore",
    "Ok",
    "Op",
    "Proposal",
    "Proposer",
    "RefusedProposal",
    "Remove",
    "Replace",
    "Result",
    "Review",
    "Usage",
    "all_of",
    "ask_gate",
    "banned_terms_gate",
    "command_proposer",
    "evidence_gate",
    "no_secrets_gate",
    "review_and_learn",
    "score_threshold_gate",
    "snapshot_of",
    "stale_claims",
]
