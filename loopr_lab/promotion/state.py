"""Where a loop stands. It is never stored: it is what the ledger's entries add up to."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

from loopr_lab.errors import InputError
from loopr_lab.language import _
from loopr_lab.promotion.entries import (
    Decided,
    Entry,
    HeldBack,
    Judged,
    Promoted,
    RolledBack,
    Started,
)
from loopr_lab.promotion.experiment import Experiment


@dataclass
class State:
    entries: list[Entry] = field(default_factory=list)
    digests: dict[str, str] = field(default_factory=dict)  # of every version there has been
    lineage: list[str] = field(default_factory=list)  # the versions not rolled back, oldest first
    experiments: dict[str, Experiment] = field(default_factory=dict)
    origins: dict[str, Experiment] = field(default_factory=dict)  # of each promoted version
    active: set[str] = field(default_factory=set)  # those judged since the current version changed
    last: Experiment | None = None  # the one judged most recently
    pending: Experiment | None = None  # the same, for as long as its verdict can be acted on
    resumed: Entry | None = None  # a killed command's entry, if it has just been carried out

    @classmethod
    def after(cls, entries: Iterable[Entry]) -> Self:
        state = cls()
        for entry in entries:
            try:
                state.add(entry)
            except (LookupError, ValueError):
                gap = _("the ledger's {event} of {when} does not follow from the lines before it")
                raise InputError(gap.format(event=entry.event, when=entry.when)) from None
        return state

    @property
    def current(self) -> str:
        return self.lineage[-1]

    def beaten_by(self, version: str) -> str:
        """The digest of the prompt that `version` was judged against."""
        return self.origins[version].latest.base_digest

    def add(self, entry: Entry) -> None:
        self.entries.append(entry)
        if not isinstance(entry, Decided | HeldBack):
            self.pending = None
        match entry:
            case Started():
                self._advance(entry)
            case Judged(experiment=name):
                self.last = self.pending = self.experiments.setdefault(name, Experiment(name))
                self.last.verdicts.append(entry)
                self.last.decision = None  # it was given for the verdict before
                self.active.add(name)
            case Decided(experiment=name):
                self.experiments[name].decision = entry
            case Promoted(experiment=name, version=version):
                self._advance(entry)
                self.origins[version] = self.experiments[name]
                self.origins[version].version = version
            case RolledBack(left=left, version=version):
                if self.lineage[-2:] != [version, left]:
                    raise ValueError(entry)
                self.lineage.pop()
                self.origins[left].rolled_back = True
                self.active.clear()

    def _advance(self, entry: Started | Promoted) -> None:
        self.digests[entry.version] = entry.digest
        self.lineage.append(entry.version)
        self.active.clear()
