"""Chances of what the rule sees: exact from the binomial, or simulated from a seed if too large.

Each one applies the rule's own functions in `stats` to arrays of counts.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from loopr_lab.verdict import stats
from loopr_lab.verdict.stats import Numbers
from loopr_lab.verdict.terms import Better

EXACT_WORK = 6e7  # multiplications, about where simulating becomes quicker
NEGLIGIBLE = 1e-13  # the chance of a count that is left out
SIMULATED_LOOKS = 240_000  # in all: 20,000 tests of 12 looks

Arms = tuple[int, int]  # rows in A and in B
Event = Callable[[Numbers, Numbers, Numbers, Numbers], Numbers]  # of yes_a, n_a, yes_b, n_b


def win_chance(rate_a: float, rate_b: float, arms: Arms, better: Better = "higher") -> float:
    """The exact chance of a significant gain for B, at these true rates."""
    if better == "lower":
        rate_a, rate_b = 1 - rate_a, 1 - rate_b
    n_a, n_b = arms
    counts_a, chances_a = _binomial(n_a, rate_a)
    counts_b, chances_b = _binomial(n_b, rate_b)
    # z rises with B's count, so bisect for the first winning count against each of A's at once.
    loses, wins = np.full_like(counts_a, -1), np.full_like(counts_a, len(counts_b))
    for _ in range(len(counts_b).bit_length()):
        middle = (loses + wins + 1) // 2
        won = _significant(counts_a, n_a, counts_b.take(middle, mode="clip"), n_b)
        loses, wins = np.where(won, loses, middle), np.where(won, middle, wins)
    at_least = np.append(np.cumsum(chances_b[::-1])[::-1], 0)
    return min(1.0, float(np.sum(chances_a * at_least[wins])))


def peeking_wins(rate: float, looks: Sequence[Arms], better: Better = "higher") -> list[float]:
    """By each look, the chance that a B which equals A has had a significant gain."""
    return _by_each_look(_significant, rate if better == "higher" else 1 - rate, looks)


def early_breaches(rate: float, looks: Sequence[Arms], tolerance: float) -> list[float]:
    """By each look, the chance that a harmless B has been past the tolerance."""

    def breached(yes_a: Numbers, n_a: Numbers, yes_b: Numbers, n_b: Numbers) -> Numbers:
        return stats.past_tolerance(yes_a / n_a, yes_b / n_b, tolerance)

    return _by_each_look(breached, rate, looks)


def simulate_equal_arms(
    rate: float, looks: Sequence[Arms], tests: int, seed: int = 0
) -> tuple[NDArray[np.int64], ...]:
    """The running `yes_a, n_a, yes_b, n_b`, with a row for each test and a column for each look."""
    sizes = np.array(looks).T
    new_rows = np.diff(sizes, prepend=0)[..., None]
    new_yeses = np.random.default_rng(seed).binomial(new_rows, rate, (*sizes.shape, tests))
    yes_a, yes_b = new_yeses.cumsum(axis=1)
    return yes_a.T, sizes[0], yes_b.T, sizes[1]


def _significant(yes_a: Numbers, n_a: Numbers, yes_b: Numbers, n_b: Numbers) -> Numbers:
    return stats.z_score(yes_a, n_a, yes_b, n_b) > stats.Z_95


def _by_each_look(event: Event, rate: float, looks: Sequence[Arms]) -> list[float]:
    likely_counts = len(_binomial(max(looks[-1]), rate)[0])
    if len(looks) * likely_counts**3 <= EXACT_WORK:
        return list(_exactly(event, rate, looks))
    tests = SIMULATED_LOOKS // max(len(looks), 12)
    happened = event(*simulate_equal_arms(rate, looks, tests))
    return [float(share) for share in np.logical_or.accumulate(happened, axis=1).mean(axis=0)]


def _exactly(event: Event, rate: float, looks: Sequence[Arms]) -> Iterator[float]:
    """Carry forward the chance of each pair of counts, among the tests still without the event."""
    running, (was_a, was_b), total = np.ones((1, 1)), (0, 0), 0.0
    for n_a, n_b in looks:
        (yes_a, step_a), (yes_b, step_b) = _step(was_a, n_a, rate), _step(was_b, n_b, rate)
        # Not `@`, whose threads stall on a busy machine.
        running = np.einsum("ai,aj->ij", step_a, np.einsum("ab,bj->aj", running, step_b))
        happened = event(yes_a[:, None], n_a, yes_b, n_b)
        total += float(running[happened].sum())
        running[happened] = 0
        was_a, was_b = n_a, n_b
        yield total


def _step(was: int, now: int, rate: float) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """An arm's likely counts in `now` rows, and the chance of each from each in `was` rows."""
    before, after = _binomial(was, rate)[0], _binomial(now, rate)[0]
    gains, chances = _binomial(now - was, rate)
    return after, np.interp(after - before[:, None], gains, chances, left=0, right=0)


def _binomial(n: int, rate: float) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    counts, chances = map(np.array, stats.binomial(n, rate))
    likely = chances > NEGLIGIBLE
    return counts[likely], chances[likely]
