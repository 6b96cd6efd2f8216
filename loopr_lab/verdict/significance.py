"""The test that fits a column: the z-test for rates, Welch's for means, or the paired t-test."""

import math
from dataclasses import dataclass
from typing import Literal

from loopr_lab.verdict import stats
from loopr_lab.verdict.counts import Comparison, Mean, Rate
from loopr_lab.verdict.stats import Z_95, Interval
from loopr_lab.verdict.terms import Better

Kind = Literal["z", "welch", "paired"]
UNEQUAL = 1.25  # the larger arm over the smaller
FEWEST_ALIKE = 6  # this many all pointing one way is rarer than 1 in 40


@dataclass(frozen=True)
class Effect:
    """B minus A: the estimate, its 95% interval, and a z or a t to hold against `critical`."""

    kind: Kind
    estimate: float | None
    interval: Interval | None = None
    statistic: float = 0.0
    freedom: float = math.inf
    bar: float = Z_95
    caution: float = 1.0  # how much the bar is raised because the arms differ in size

    @property
    def critical(self) -> float:
        return self.caution * stats.t_bar(self.bar, self.freedom)

    @property
    def p(self) -> float:
        return stats.p_value(self.statistic, self.freedom)

    def favours(self, way: Better) -> bool:
        """Whether B is significantly higher than A, or significantly lower."""
        return (self.statistic if way == "higher" else -self.statistic) > self.critical


def compare(observed: Comparison, bar: float = Z_95) -> Effect:
    """The effect in one column. With too few values for a test, its statistic is 0."""
    a, b, delta = observed.a, observed.b, observed.delta
    if delta and abs(delta) < stats.ROUNDING * abs(a.value or 0):
        delta = 0.0  # what is left when equal decimals are added in another order
    if observed.differences is not None:
        return _t_test("paired", delta, [observed.differences], bar)
    if isinstance(a, Mean) or isinstance(b, Mean):
        return _t_test("welch", delta, [a, b], bar)
    if delta is None:
        return Effect("z", None, bar=bar)
    counts = a.yes, a.n, b.yes, b.n
    interval = stats.rate_difference_interval(*counts)
    return Effect("z", delta, interval, stats.z_score(*counts), bar=bar)


def arm_interval(arm: Rate | Mean) -> Interval | None:
    """The 95% interval of one arm's own rate or mean."""
    if isinstance(arm, Rate):
        return stats.rate_interval(arm.yes, arm.n) if arm.n else None
    return _t_test("paired", arm.value, [arm], Z_95).interval


def _t_test(kind: Kind, estimate: float | None, samples: list[Rate | Mean], bar: float) -> Effect:
    """Welch's test for two samples. For one sample of differences, that is the paired test."""
    if estimate is None or any(sample.variance is None or sample.n < 2 for sample in samples):
        return Effect(kind, estimate, bar=bar)
    parts = [((sample.variance or 0) / sample.n, sample.n - 1) for sample in samples]
    variance = sum(part for part, _freedom in parts)
    error = math.sqrt(variance)
    if error <= stats.ROUNDING * abs(estimate):
        # No value differs from the next, so only their number speaks.
        if min(sample.n for sample in samples) < FEWEST_ALIKE:
            return Effect(kind, estimate, bar=bar)
        statistic = math.copysign(math.inf, estimate) if estimate else 0.0
        return Effect(kind, estimate, Interval(estimate, estimate), statistic, bar=bar)
    freedom = 1 / sum((part / variance) ** 2 / freedom for part, freedom in parts)
    half = stats.t_bar(Z_95, freedom) * error
    interval = Interval(estimate - half, estimate + half)
    return Effect(
        kind, estimate, interval, estimate / error, freedom, bar, _caution(samples, error)
    )


def _caution(samples: list[Rate | Mean], error: float) -> float:
    """Hold arms of unequal size to the pooled t-test too.

    A small arm often lacks a skewed column's rare large values, so it looks both low and steady.
    Welch's test alone then gives 12% of false wins on revenue split 10 to 90.
    """
    sizes = [sample.n for sample in samples]
    if max(sizes) <= UNEQUAL * min(sizes):
        return 1.0
    pooled = sum((s.n - 1) * (s.variance or 0) for s in samples) / (sum(sizes) - 2)
    return max(1.0, math.sqrt(pooled * sum(1 / n for n in sizes)) / error)
