"""Whether a win holds between rows of the same day.

If B ran mostly in better weeks than A did, the totals credit B with what the calendar did.
"""

import math
from datetime import date
from itertools import accumulate
from typing import NamedTuple

from loopr_lab.verdict.counts import Comparison, Tally
from loopr_lab.verdict.rules import Rules

UNEVEN = 1.73  # Kolmogorov's statistic, which random assignment passes in 1 test of 200


class SameDay(NamedTuple):
    """A column that tells another story within days. `delta` is None if no day has both arms."""

    column: str
    delta: float | None


class WithinDays(NamedTuple):
    delta: float
    error: float
    overlap: float  # how much of the whole test's evidence compares rows of one day, up to 1


def contradiction(tally: Tally, rules: Rules, bar: float) -> SameDay | None:
    """The column, if any, on which a win in the totals falls when days are compared one by one."""
    if not tally.days:
        return None
    column, sign = rules.metric.column, rules.metric.sign
    is_even = _arms_are_spread_alike(tally, column)
    within = _within_days(tally, column)
    if within is None:
        return None if is_even else SameDay(column, None)

    gain, same_day_gain = sign * (tally.columns[column].delta or 0), sign * within.delta
    if is_even:
        # Random assignment vouches for the totals, unless the days plainly disagree.
        noise = within.error * math.sqrt(max(0, 1 - within.overlap))
        is_unchanged = gain - same_day_gain <= max(3 * noise, gain / 2)
    else:
        is_unchanged = within.overlap >= 0.75 and same_day_gain >= 0.9 * gain
    if not (is_unchanged or same_day_gain > bar * within.error):
        return SameDay(column, within.delta)

    for guard in () if is_even else rules.guards:
        harm, a = _within_days(tally, guard.column), tally.columns[guard.column].a.value or 0
        if harm is None or guard.is_breached(a, a + harm.delta):
            return SameDay(guard.column, harm.delta if harm else None)
    return None


def _within_days(tally: Tally, column: str) -> WithinDays | None:
    """Each day's B minus A, averaged with Mantel and Haenszel's weights."""
    weights = total = variance = 0.0
    for columns in tally.days.values():
        day = columns[column]
        if day.delta is not None:
            weight = _weight(day)
            squares = sum((arm.n - 1) * (arm.variance or 0) for arm in (day.a, day.b))
            weights += weight
            total += weight * day.delta
            variance += weight * (squares + weight * day.delta**2) / (day.a.n + day.b.n - 1)
    if not weights:
        return None
    overlap = weights / _weight(tally.columns[column])
    return WithinDays(total / weights, math.sqrt(variance) / weights, overlap)


def _arms_are_spread_alike(tally: Tally, column: str) -> bool:
    """Whether neither arm ran earlier than the other, in the test or in the week."""
    whole = tally.columns[column]
    leads = {
        day or date.min: columns[column].b.n / whole.b.n - columns[column].a.n / whole.a.n
        for day, columns in tally.days.items()
    }
    by_weekday = [sum(leads[day] for day in leads if day.weekday() == n) for n in range(7)]
    by_date = [leads[day] for day in sorted(leads)]
    widest = max(abs(lead) for order in (by_date, by_weekday) for lead in accumulate(order))
    return widest * math.sqrt(_weight(whole)) < UNEVEN


def _weight(observed: Comparison) -> float:
    return observed.a.n * observed.b.n / (observed.a.n + observed.b.n)
