"""An experiment, and what the experiments so far mean for the next verdict."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from loopr_lab.files import fold
from loopr_lab.promotion.entries import Decided, Judged, VerdictEntry
from loopr_lab.verdict import GuardResult, Outcome


@dataclass
class Experiment:
    """The verdicts on one candidate against one version over one window, and what came of them."""

    name: str
    verdicts: list[Judged] = field(default_factory=list)
    decision: Decided | None = None  # on the latest verdict
    version: str | None = None  # what it was promoted to
    rolled_back: bool = False

    @property
    def latest(self) -> Judged:
        return self.verdicts[-1]

    @property
    def won(self) -> bool:
        return self.latest.outcome is Outcome.B_GANHOU

    @property
    def approved(self) -> bool:
        return self.decision is not None and self.decision.decision == "approved"

    @property
    def cleared(self) -> bool:
        """The two keys of a promotion."""
        return self.won and self.approved

    @property
    def amendments(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(v.amendment for v in self.verdicts if v.amendment))

    @property
    def failed_guards(self) -> tuple[str, ...]:
        """The guardrails that have failed at a full sample, since the last amendment."""
        failed: list[str] = []
        for judged in self.verdicts:
            if judged.amendment:
                failed.clear()
            if judged.is_full:
                failed += [guard.rule.column for guard in judged.verdict.guards if guard.breached]
        return tuple(dict.fromkeys(failed))


class Loss(NamedTuple):
    """A guardrail that a candidate broke."""

    experiment: str
    guard: GuardResult


def losses_of(candidate: str, experiments: Iterable[Experiment]) -> Iterator[Loss]:
    """Each breach at a full sample, and each one that a test was stopped early on."""
    for experiment in experiments:
        for judged in experiment.verdicts:
            if judged.candidate == candidate and (judged.is_full or judged is experiment.latest):
                yield from (Loss(experiment.name, g) for g in judged.verdict.guards if g.breached)


def count_looks(new: Judged, experiments: Iterable[Experiment]) -> int:
    """The chances that these two prompts have had to show a gain by luck, `new` included.

    A fresh window is one more chance, unless it follows a window that already showed the gain.
    """
    looks = [new]
    for experiment in experiments:
        if same_prompts(experiment.latest, new) and (
            experiment.name == new.experiment or not experiment.latest.verdict.significant
        ):
            looks += experiment.verdicts
    metric_counts = {
        (v.experiment, counts_of(v)[fold(v.verdict.rules.metric.column)])
        for v in looks
        if v.is_full
    }
    return len(metric_counts)


def count_candidates(new: Judged, experiments: Iterable[Experiment]) -> int:
    """How many candidates were tried on the same eval cases. 0 if the test is not paired."""
    if not (cases := new.verdict.tally.cases):
        return 0
    tried = (judged for experiment in experiments for judged in experiment.verdicts)
    return len({judged.candidate for judged in tried if judged.verdict.tally.cases == cases})


def same_prompts(one: Judged, other: Judged) -> bool:
    return (one.candidate, one.base_digest) == (other.candidate, other.base_digest)


def counts_of(entry: VerdictEntry) -> dict[str, str]:
    """Each column's counts, rounded so that the order of a sum is no matter."""
    columns = entry.verdict.tally.columns.items()
    return {fold(name): f"{c.a.total:.9g}/{c.a.n} {c.b.total:.9g}/{c.b.n}" for name, c in columns}
