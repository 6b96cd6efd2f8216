"""How much data a test needs, and how tight a tolerance that much data can bear."""

import math
from numbers import Real
from statistics import NormalDist

from loopr_lab.errors import InputError
from loopr_lab.language import _
from loopr_lab.verdict.rules import RULES
from loopr_lab.verdict.stats import Z_95

Z_POWER = NormalDist().inv_cdf(0.8)
LARGEST_ARM, LARGEST_NUMBER = 100_000_000, 1e100


def minimum_n(
    baseline: float,
    target: float,
    split: float = 0.5,
    *,
    spread: float | None = None,
    paired: bool = False,
) -> int:
    """Rows or units an arm for an 80% chance of finding the move from `baseline` to `target`.

    With an uneven `split` it is the smaller arm's. A numeric metric needs its `spread`: the
    standard deviation of its values or, if `paired`, of each case's B minus A.
    """
    require_level(_("the baseline"), baseline, spread)
    require_level(_("the target"), target, spread)
    if math.isclose(baseline, target, abs_tol=1e-12):
        raise InputError(_("the target must differ from the baseline, {level:g}", level=baseline))
    a, b = arm_weights(RULES["split"].read(split))
    gain = abs(target - baseline)
    if paired:
        spread = spread or unrelated_spread(baseline, target)
        # The last term makes up for estimating the spread, as a t-test does.
        return math.ceil(((Z_95 + Z_POWER) * spread / gain) ** 2 + Z_95**2 / 2)
    if spread:
        return math.ceil(((Z_95 + Z_POWER) * spread / gain) ** 2 * (1 / a + 1 / b) + Z_95**2 / 4)
    pooled = (a * baseline + b * target) / (a + b)
    noise_if_equal = math.sqrt(pooled * (1 - pooled) * (1 / a + 1 / b))
    noise_if_better = math.sqrt(baseline * (1 - baseline) / a + target * (1 - target) / b)
    return math.ceil(((Z_95 * noise_if_equal + Z_POWER * noise_if_better) / gain) ** 2)


def least_tolerance(base_rate: float, n: int, spread: float | None = None) -> float:
    """Two standard errors of one arm of `n` rows: the floor for a tolerance."""
    require_level(_("the base rate"), base_rate, spread)
    return 2 * (spread or math.sqrt(base_rate * (1 - base_rate))) / math.sqrt(n)


def unrelated_spread(rate_a: float, rate_b: float) -> float:
    """The spread of a case's B minus A, if passing in one arm said nothing about the other."""
    return math.sqrt(rate_a * (1 - rate_a) + rate_b * (1 - rate_b))


def arm_weights(split: float) -> tuple[float, float]:
    """The rows in A and in B for each row of the smaller arm."""
    smaller = min(split, 1 - split)
    return (1 - split) / smaller, split / smaller


def require_level(name: str, level: object, spread: object) -> None:
    """A column's usual value is a rate, unless the column has a spread."""
    if spread is not None and not _is_between(spread, 1 / LARGEST_NUMBER, LARGEST_NUMBER):
        raise InputError(_("a spread must be above 0, not {spread!r}", spread=spread))
    if spread and not _is_between(level, -LARGEST_NUMBER, LARGEST_NUMBER):
        raise InputError(_("{name} must be a number, not {level!r}", name=name, level=level))
    if not spread and not _is_between(level, 0, 1):
        raise InputError(
            _(
                "{name} must be above 0 and below 1 (18% is 0.18), not {level!r}; a numeric "
                "column needs its --spread",
                name=name,
                level=level,
            )
        )


def _is_between(value: object, low: float, high: float) -> bool:
    return isinstance(value, Real) and low < float(value) < high
