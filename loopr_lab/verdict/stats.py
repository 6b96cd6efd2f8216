"""The arithmetic of a verdict. It does without SciPy, whose import would outlast the verdict."""

import math
from collections.abc import Callable
from functools import lru_cache
from itertools import accumulate
from statistics import NormalDist
from typing import Any, NamedTuple

# A number, or a NumPy array of them: the risk calculations apply these same functions to arrays.
Numbers = Any

Z_95 = NormalDist().inv_cdf(0.975)
Z_RARE = 3.3  # chance passes it once in a thousand
ROUNDING = 1e-12  # relative; lets a difference exactly at the tolerance pass


class Interval(NamedTuple):
    low: float
    high: float


def z_score(yes_a: Numbers, n_a: Numbers, yes_b: Numbers, n_b: Numbers) -> Numbers:
    """The pooled two-proportion z of B against A. It is 0 when every row is alike."""
    pooled = (yes_a + yes_b) / (n_a + n_b)
    variance = pooled * (1 - pooled) * (1 / n_a + 1 / n_b)
    return (yes_b / n_b - yes_a / n_a) / (variance + (variance == 0)) ** 0.5


def bar(look: int) -> float:
    """The z that a gain must pass at this look at a full sample.

    Each new look is another chance to win by luck, so it gets less room than the one before.
    The first gives 2.5% of false wins, and the next 51 add at most 0.9 points between them.
    """
    return Z_95 if look == 1 else NormalDist().inv_cdf(1 - 0.002 / (look - 1))


def p_value(statistic: float, freedom: float = math.inf) -> float:
    """The two-sided p-value of a z, or of a t with these degrees of freedom."""
    if freedom == math.inf:
        return math.erfc(abs(statistic) / math.sqrt(2))
    return _incomplete_beta(freedom / (freedom + statistic * statistic), freedom / 2, 0.5)


@lru_cache
def t_bar(z: float, freedom: float) -> float:
    """The t that is as rare as `z`, by Newton's method."""
    if freedom == math.inf:
        return z
    t, step = z, z
    while step > 1e-10 * t:
        log_height = -(freedom + 1) / 2 * math.log1p(t * t / freedom) - _log_beta(freedom / 2, 0.5)
        step = (p_value(t, freedom) - p_value(z)) * math.sqrt(freedom) / (2 * math.exp(log_height))
        t += step
    return t


def past_tolerance(before: Numbers, after: Numbers, tolerance: Numbers) -> Numbers:
    """Whether `after` exceeds `before` by more than `tolerance`."""
    return after - before > tolerance + ROUNDING * (abs(before) + abs(after))


def rate_interval(yes: int, n: int) -> Interval:
    """Wilson's 95% interval for one rate."""
    centre = (yes + Z_95**2 / 2) / (n + Z_95**2)
    half = Z_95 * math.sqrt(yes * (n - yes) / n + Z_95**2 / 4) / (n + Z_95**2)
    return Interval(max(0.0, centre - half), min(1.0, centre + half))


def rate_difference_interval(yes_a: int, n_a: int, yes_b: int, n_b: int) -> Interval:
    """Newcombe's 95% interval for B minus A, which holds up for rare events."""
    rate_a, rate_b = yes_a / n_a, yes_b / n_b
    a, b = rate_interval(yes_a, n_a), rate_interval(yes_b, n_b)
    return Interval(
        rate_b - rate_a - math.hypot(rate_b - b.low, a.high - rate_a),
        rate_b - rate_a + math.hypot(b.high - rate_b, rate_a - a.low),
    )


def split_p_value(n_a: int, n_b: int, share_b: float) -> float:
    """How surprising the arms' sizes are, if each row had `share_b` chance of going to B."""
    n = n_a + n_b
    return p_value((n_b - n * share_b) / math.sqrt(n * share_b * (1 - share_b)))


def breach_chance(
    rate_a: float, n_a: int, rate_b: float, n_b: int, tolerance: float, ratio: float = 1
) -> float:
    """The exact chance that B's observed rate exceeds `ratio` times A's by over `tolerance`."""
    return chance_of(
        lambda yes_a, yes_b: past_tolerance(ratio * yes_a / n_a, yes_b / n_b, tolerance),
        (rate_a, rate_b),
        (n_a, n_b),
    )


def chance_of(
    event: Callable[[int, int], bool], rates: tuple[float, float], sizes: tuple[int, int]
) -> float:
    """The exact chance of an `event` of A's and B's counts, which comes with B being ahead."""
    counts_a, chances_a = binomial(sizes[0], rates[0])
    below = [0.0, *accumulate(chances_a)]
    total, beaten = 0.0, 0
    for count_b, chance_b in zip(*binomial(sizes[1], rates[1]), strict=True):
        # A's counts that this B count beats are a prefix, and it only grows with B's count.
        while beaten < len(counts_a) and event(counts_a[beaten], count_b):
            beaten += 1
        total += chance_b * below[beaten]
    return min(total, 1.0)


def binomial(n: int, rate: float) -> tuple[range, list[float]]:
    """The counts that have any real chance, and the chance of each."""
    if rate in (0, 1):
        return range(round(n * rate), round(n * rate) + 1), [1.0]
    reach = 8 * math.sqrt(n * rate * (1 - rate)) + 20
    counts = range(max(0, int(n * rate - reach)), min(n, int(n * rate + reach)) + 1)
    log_yes, log_no, log_ways = math.log(rate), math.log1p(-rate), math.lgamma(n + 1)
    return counts, [
        math.exp(
            log_ways - math.lgamma(k + 1) - math.lgamma(n - k + 1) + k * log_yes + (n - k) * log_no
        )
        for k in counts
    ]


def _incomplete_beta(x: float, a: float, b: float) -> float:
    """The regularised incomplete beta function, as a continued fraction."""
    if x in (0, 1):
        return x
    if x > (a + 1) / (a + b + 2):
        return 1 - _incomplete_beta(1 - x, b, a)
    fraction = 1.0
    for m in reversed(range(100)):
        even = (m + 1) * (b - m - 1) * x / ((a + 2 * m + 1) * (a + 2 * m + 2))
        odd = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
        fraction = 1 + odd / (1 + even / fraction)
    return math.exp(a * math.log(x) + b * math.log1p(-x) - _log_beta(a, b)) / (a * fraction)


def _log_beta(a: float, b: float) -> float:
    return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
