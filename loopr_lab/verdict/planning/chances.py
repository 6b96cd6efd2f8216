"""Chances of what the rule sees: exact for one look, and simulated from a seed for several.

Each one applies the rule's own functions in `stats`.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from loopr_lab.verdict import stats
from loopr_lab.verdict.terms import Better

SIMULATED_LOOKS = 240_000  # in all: 20,000 tests of 12 looks

Arms = tuple[int, int]  # rows in A and in B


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
    z = stats.z_score(*simulate_equal_arms(rate, looks, _tests(looks)))
    bars = [stats.bar(look + 1 if sequential else 1) for look in range(len(looks))]
    return _by_each_look((z if better == "higher" else -z) > bars)


def early_breaches(
    rate: float, looks: Sequence[Arms], tolerance: float, ratio: float = 1
) -> list[float]:
    """By each look, the chance that a harmless B has been past `ratio` times A plus `tolerance`."""
    yes_a, n_a, yes_b, n_b = simulate_equal_arms(rate, looks, _tests(looks))
    return _by_each_look(stats.past_tolerance(ratio * yes_a / n_a, yes_b / n_b, tolerance))


def mean_crosses(errors: Sequence[float], limits: Sequence[float]) -> float:
    """The chance that a running mean of pure noise, with these standard errors, passes a limit."""
    information = np.array(errors) ** -2.0
    noise = np.random.default_rng(0).standard_normal((_tests(errors), len(errors)))
    means = (noise * np.diff(information, prepend=0) ** 0.5).cumsum(axis=1) / information
    return _by_each_look(means > limits)[-1]


def simulate_equal_arms(
    rate: float, looks: Sequence[Arms], tests: int, seed: int = 0
) -> tuple[NDArray[np.int64], ...]:
    """The running `yes_a, n_a, yes_b, n_b`, with a row for each test and a column for each look."""
    sizes = np.array(looks).T
    new_rows = np.diff(sizes, prepend=0)[..., None]
    new_yeses = np.random.default_rng(seed).binomial(new_rows, rate, (*sizes.shape, tests))
    yes_a, yes_b = new_yeses.cumsum(axis=1)
    return yes_a.T, sizes[0], yes_b.T, sizes[1]


def _tests(looks: Sequence[object]) -> int:
    return SIMULATED_LOOKS // max(len(looks), 12)


def _by_each_look(happened: NDArray[np.bool_]) -> list[float]:
    return [float(share) for share in np.logical_or.accumulate(happened, axis=1).mean(axis=0)]
