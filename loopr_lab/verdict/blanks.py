"""Whether a result could be the work of its blank cells.

A few blanks, spread over both arms, are left out. Any others are read against B.
"""

import math

from loopr_lab.verdict.counts import Comparison, Mean, Rate, Tally, pooled
from loopr_lab.verdict.significance import compare
from loopr_lab.verdict.stats import Z_95, Z_RARE, z_score
from loopr_lab.verdict.terms import Guardrail, Metric

# The share of an arm that may be blank. A rare harm hides in fewer blanks than a gain does.
FEW_IN_A_GUARDRAIL, FEW_IN_THE_METRIC = 0.1, 0.5


def could_hide_breach(tally: Tally, guard: Guardrail, metric: Metric) -> bool:
    observed = tally.columns[guard.column]
    if observed.is_numeric:
        # It may be blank wherever it does not apply, as a margin is with no sale.
        if tally.is_paired:
            return 2 * observed.b.n < tally.size[1]
        return guard.column in tally.blanks and _is_far_rarer_in_one_arm(tally, guard, metric)
    if _are_incidental(tally, guard.column, FEW_IN_A_GUARDRAIL):
        return False
    harm = int(guard.sign > 0)
    worst = _filled(observed, tally.size, 1 - harm, harm)
    return guard.is_breached(worst.a.value or 0, worst.b.value or 0)


def could_fake_gain(tally: Tally, metric: Metric, bar: float) -> bool:
    observed = tally.columns[metric.column]
    if _are_incidental(tally, metric.column, FEW_IN_THE_METRIC):
        return False
    if not observed.is_numeric:
        good = int(metric.sign > 0)
        worst = _filled(observed, tally.size, good, 1 - good)
    elif tally.is_paired:
        usual = observed.a.value or 0  # B loses all of it, in each case that is missing
        worst = _filled(observed, tally.size, usual, usual - metric.sign * abs(usual))
    elif _more_in_b(tally, metric.column) > Z_95:
        return True
    else:
        worst = _filled(observed, tally.size, 0, 0)
    return not compare(worst, bar).favours(metric.better)


def are_few_and_even(blanks: tuple[int, int], sizes: tuple[int, int], few: float) -> bool:
    if 0 in sizes:
        return True
    (blank_a, blank_b), (size_a, size_b) = blanks, sizes
    is_even = abs(z_score(blank_a, size_a, blank_b, size_b)) <= Z_95
    return is_even and max(blank_a / size_a, blank_b / size_b) <= few


def _is_far_rarer_in_one_arm(tally: Tally, guard: Guardrail, metric: Metric) -> bool:
    """B lost its values, or has many more of them and is past the tolerance if a blank is 0."""
    observed, gain = tally.columns[guard.column], tally.columns[metric.column]
    if 0 in tally.size or abs(_more_in_b(tally, guard.column)) <= Z_RARE:
        return False
    in_a, in_b = observed.a.n / tally.size[0], observed.b.n / tally.size[1]
    # Three times the sales bring three times the delivery costs, and that is no harm.
    lift = max(1, (gain.b.value or 0) / (gain.a.value or math.inf))
    zeros = _filled(observed, tally.size, 0, 0)
    is_worse = guard.is_breached(zeros.a.value or 0, zeros.b.value or 0)
    return 2 * in_b < in_a or (in_b > (1 + lift) * in_a and is_worse)


def _are_incidental(tally: Tally, column: str, few: float) -> bool:
    """A missing pair never is, since it may be the very case on which one arm crashed."""
    if column not in tally.blanks:
        return True
    return not tally.is_paired and are_few_and_even(tally.blanks[column], tally.size, few)


def _more_in_b(tally: Tally, column: str) -> float:
    (blank_a, blank_b), (size_a, size_b) = tally.blanks[column], tally.size
    return float(z_score(blank_a, size_a, blank_b, size_b))


def _filled(observed: Comparison, size: tuple[int, int], in_a: float, in_b: float) -> Comparison:
    a, b = _padded(observed.a, size[0], in_a), _padded(observed.b, size[1], in_b)
    pairs = observed.differences
    return Comparison(a, b, pairs and _padded(pairs, size[0], in_b - in_a))


def _padded(arm: Rate | Mean, size: int, value: float) -> Mean:
    """`arm` with each of its blanks read as `value`."""
    return pooled([arm, Mean((size - arm.n) * value, size - arm.n)])
