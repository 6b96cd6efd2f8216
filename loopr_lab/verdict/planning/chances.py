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
Event = Callable[..., Numbers]  # of yes_a, n_a, yes_b, n_b and the look's index


def win_chance(rate_a: float, rate_b: float, arms: Arms, better: Better = "higher") -> float:
    """The exact chance of a significant gain for B, at these true rates."""
    return stats.chance_of(
        lambda yes_a, yes_b: stats.z_score(yes_a, arms[0], yes_b, arms[1]) > stats.Z_95,
        (rate_a, rate_b) if better == "higher" else (1 - rate_a, 1 - rate_b),
        arms,
    )


def peeking_wins(
    rate: float, looks: Sequence[Arms], better: Better = "higher", sequential: bool = False
) -> list[float]:
    """By each look, the chance that a B which equals A has had a significant gain.

    Each look has the first look's bar, unless `sequential` gives it its own.
    """
    bars = np.array([stats.bar(look + 1 if sequential else 1) for look in range(len(looks))])

    def won(yes_a: Numbers, n_a: Numbers, yes_b: Numbers, n_b: Numbers, look: Numbers) -> Numbers:
        return stats.z_score(yes_a, n_a, yes_b, n_b) > bars[look]

    return _by_each_look(won, rate if better == "higher" else 1 - rate, looks)


def early_breaches(
    rate: float, looks: Sequence[Arms], tolerance: float, ratio: float = 1
) -> list[float]:
    """By each look, the chance that a harmless B has been past `ratio` times A plus `tolerance`."""

    def breached(yes_a: Numbers, n_a: Numbers, yes_b: Numbers, n_b: Numbers, _look: int) -> Numbers:
        return stats.past_tolerance(ratio * yes_a / n_a, yes_b / n_b, tolerance)

    return _by_each_look(breached, rate, looks)


def mean_crosses(errors: Sequence[float], limits: Sequence[float]) -> float:
    """The chance that a running mean of pure noise, with these standard errors, passes a limit."""
    information = np.array(errors) ** -2.0
    noise = np.random.default_rng(0).standard_normal((_tests(len(errors)), len(errors)))
    means = (noise * np.diff(information, prepend=0) ** 0.5).cumsum(axis=1) / information
    return float((means > limits).any(axis=1).mean())


def simulate_equal_arms(
    rate: float, looks: Sequence[Arms], tests: int, seed: int = 0
) -> tuple[NDArray[np.int64], ...]:
    """The running `yes_a, n_a, yes_b, n_b`, with a row for each test and a column for each look."""
    sizes = np.array(looks).T
    new_rows = np.diff(sizes, prepend=0)[..., None]
    new_yeses = np.random.default_rng(seed).binomial(new_rows, rate, (*sizes.shape, tests))
    yes_a, yes_b = new_yeses.cumsum(axis=1)
    return yes_a.T, sizes[0], yes_b.T, sizes[1]


def _tests(looks: int) -> int:
    return SIMULATED_LOOKS // max(looks, 12)


def _by_each_look(event: Event, rate: float, looks: Sequence[Arms]) -> list[float]:
    likely_counts = len(_binomial(max(looks[-1]), rate)[0])
    if len(looks) * likely_counts**3 <= EXACT_WORK:
        return list(_exactly(event, rate, looks))
    happened = event(*simulate_equal_arms(rate, looks, _tests(len(looks))), np.arange(len(looks)))
    return [float(share) for share in np.logical_or.accumulate(happened, axis=1).mean(axis=0)]


def _exactly(event: Event, rate: float, looks: Sequence[Arms]) -> Iterator[float]:
    """Carry forward the chance of each pair of counts, among the tests still without the event."""
    running, (was_a, was_b), total = np.ones((1, 1)), (0, 0), 0.0
    for look, (n_a, n_b) in enumerate(looks):
        (yes_a, step_a), (yes_b, step_b) = _step(was_a, n_a, rate), _step(was_b, n_b, rate)
        # Not `@`, whose threads stall on a busy machine.
        running = np.einsum("ai,aj->ij", step_a, np.einsum("ab,bj->aj", running, step_b))
        happened = event(yes_a[:, None], n_a, yes_b, n_b, look)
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
