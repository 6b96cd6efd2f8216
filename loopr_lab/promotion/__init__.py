"""The loop folder: versions, verdicts, a person's approval, promotion and rollback."""

from loopr_lab.promotion.card import Card
from loopr_lab.promotion.entries import (
    CandidateSet,
    Decided,
    Decision,
    Entry,
    HeldBack,
    Judged,
    Promoted,
    RolledBack,
    Started,
    advises_rollback,
)
from loopr_lab.promotion.experiment import Experiment
from loopr_lab.promotion.loop import Loop
from loopr_lab.promotion.refusal import Refusal
from loopr_lab.promotion.status import History, Status

__all__ = [
    "CandidateSet",
    "Card",
    "Decided",
    "Decision",
    "Entry",
    "Experiment",
    "HeldBack",
    "History",
    "Judged",
    "Loop",
    "Promoted",
    "Refusal",
    "RolledBack",
    "Started",
    "Status",
    "advises_rollback",
]
