"""What a verdict found, as data. `Verdict` adds how it is shown."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Literal

from loopr_lab.errors import InputError
from loopr_lab.files import fold
from loopr_lab.language import _
from loopr_lab.verdict import blanks, stats
from loopr_lab.verdict.counts import Comparison, Tally
from loopr_lab.verdict.periods import SameDay
from loopr_lab.verdict.rules import Rules
from loopr_lab.verdict.significance import Effect, compare
from loopr_lab.verdict.terms import Guardrail


class Outcome(StrEnum):
    B_GANHOU = "B_GANHOU"  # B won
    A_SEGUE = "A_SEGUE"  # A stays
    AMOSTRA_INSUFICIENTE = "AMOSTRA_INSUFICIENTE"  # too few rows to say


@dataclass(frozen=True)
class GuardResult:
    """A guardrail and what was seen."""

    rule: Guardrail
    observed: Comparison
    blanks: tuple[int, int] = (0, 0)
    could_be_hidden: bool = False  # a breach, by the blanks
    failed_before: bool = False

    @property
    def status(self) -> Literal["passed", "breached", "failed before", "blanks", "no data"]:
        a, b = self.observed.a.value, self.observed.b.value
        if a is None or b is None:
            return "no data"
        if self.rule.is_breached(a, b):
            return "breached"
        if self.failed_before:
            return "failed before"
        return "blanks" if self.could_be_hidden else "passed"

    @property
    def passed(self) -> bool:
        return self.status == "passed"

    @property
    def breached(self) -> bool:
        return self.status == "breached"

    @property
    def sign(self) -> int:
        return self.rule.sign

    @cached_property
    def effect(self) -> Effect:
        return compare(self.observed)

    @property
    def limit(self) -> float:
        """B minus A when B is as bad as it may be."""
        return self.rule.limit(self.observed.a.value or 0)

    @property
    def ratio(self) -> float | None:
        a, b = self.observed.a.value, self.observed.b.value
        return b / a if a and b is not None else None

    @property
    def worst(self) -> float | None:
        """How much worse B could still be, at the bad end of the interval."""
        interval = self.effect.interval
        return max(self.sign * end for end in interval) if interval else None

    @property
    def chance_of_gap(self) -> float | None:
        """How often a harmless B would look at least this much worse, with arms of these sizes."""
        effect, a, b = self.effect, self.observed.a, self.observed.b
        if effect.estimate is None or effect.interval is None:
            return None
        if effect.kind != "z":
            return effect.p / 2 if self.sign * effect.statistic > 0 else 1 - effect.p / 2
        pooled = (a.total + b.total) / (a.n + b.n)
        harm = pooled if self.sign > 0 else 1 - pooled
        just_short = self.sign * effect.estimate - 0.5 / (a.n * b.n)
        return stats.breach_chance(harm, a.n, harm, b.n, just_short)


@dataclass(frozen=True)
class Findings:
    """The outcome, with all that led to it."""

    outcome: Outcome
    rules: Rules
    tally: Tally
    look: int = 1  # which look at a full sample this is
    failed_before: tuple[str, ...] = ()  # the guardrails that failed at an earlier one
    same_day: SameDay | None = None  # why a win in the totals did not count

    def __post_init__(self) -> None:
        if type(self.look) is not int or not 1 <= self.look <= 10**9:
            raise InputError(_("looks are counted from 1, and this is {look!r}", look=self.look))

    @property
    def metric(self) -> Comparison:
        return self.tally.columns[self.rules.metric.column]

    @cached_property
    def effect(self) -> Effect:
        return compare(self.metric, stats.bar(self.look))

    @cached_property
    def guards(self) -> tuple[GuardResult, ...]:
        return tuple(
            GuardResult(
                guard,
                self.tally.columns[guard.column],
                self.tally.blanks.get(guard.column, (0, 0)),
                blanks.could_hide_breach(self.tally, guard, self.rules.metric),
                fold(guard.column) in map(fold, self.failed_before),
            )
            for guard in self.rules.guards
        )

    @property
    def z(self) -> float:
        """The test's statistic, which is a t for numbers and for pairs."""
        return self.effect.statistic

    @property
    def p(self) -> float:
        return self.effect.p

    @property
    def paired(self) -> bool:
        return self.effect.kind == "paired"

    @property
    def significant(self) -> bool:
        """Whether the gain passed this look's bar, whatever the guardrails say."""
        return self.effect.favours(self.rules.metric.better)

    @property
    def b_is_worse(self) -> bool:
        return self.effect.favours("lower" if self.rules.metric.better == "higher" else "higher")

    @property
    def blanks_could_decide(self) -> bool:
        """The gain is significant, but only with the metric's blanks left out."""
        metric = self.rules.metric
        return self.significant and blanks.could_fake_gain(self.tally, metric, self.effect.bar)

    @property
    def may_stop_early(self) -> bool:
        """The sample is short, and a guardrail is already past its tolerance."""
        short = self.outcome is Outcome.AMOSTRA_INSUFICIENTE
        return short and any(guard.breached for guard in self.guards)
