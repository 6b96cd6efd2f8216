"""Where a loop stands and how it got there, for a person."""

from dataclasses import dataclass
from datetime import date

from loopr_lab.language import Printable, _, localized, one_line
from loopr_lab.promotion.entries import CandidateSet, Entry, Judged, Started
from loopr_lab.promotion.experiment import Experiment
from loopr_lab.promotion.refusal import Refusal


class History(tuple[Entry, ...]):
    """A ledger's entries, oldest first. It prints one line for each, with who and why."""

    def __repr__(self) -> str:
        return "\n".join(f"{localized(date.fromisoformat(e.when[:10]))}  {e}" for e in self)


@dataclass(frozen=True)
class Status(Printable):
    current: str
    versions: tuple[str, ...]  # every one there has been
    rolled_back: tuple[str, ...]
    candidate: str | None  # its digest
    pending: Experiment | None  # the one whose verdict can still be acted on
    obstacle: Refusal | None  # what `promote` would answer now
    history: History

    def __str__(self) -> str:
        verdict = decision = _("none")
        if self.pending:
            verdict = f"{self.pending.name} {self.pending.latest.outcome}"
            if decided := self.pending.decision:
                decision = f"{decided.word} ({one_line(decided.by)})"
        undone = {v: _("{version} (rolled back)", version=v) for v in self.rolled_back}
        lines = [
            _("Current:     {version}", version=self.current),
            _("Versions:    {all}", all=", ".join(undone.get(v, v) for v in self.versions)),
            _("Candidate:   {digest:.12}", digest=self.candidate or _("none")),
            _("Verdict:     {verdict}", verdict=verdict),
            _("Decision:    {decision}", decision=decision),
            _("Promotion:   not now; {why}", why=self.obstacle.why)
            if self.obstacle
            else _("Promotion:   ready"),
        ]
        routine = Started | CandidateSet | Judged
        if notable := History(entry for entry in self.history if not isinstance(entry, routine)):
            lines += ["", _("History:"), str(notable)]
        return "\n".join(lines)
