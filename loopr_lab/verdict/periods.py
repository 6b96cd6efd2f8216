"""Whether a win holds between rows of the same period.

If B ran mostly in better weeks than A did, the totals credit B with what the calendar did. A period
is a set of days over which the split held steady, so a test with random assignment has just one.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from itertools import accumulate
from typing import NamedTuple

from loopr_lab.verdict.counts import Comparison, Tally, pooled
from loopr_lab.verdict.rules import Rules
from loopr_lab.verdict.stats import Z_RARE

DRIFT = 1.73  # Kolmogorov's statistic, which random assignment passes in 1 test of 200
MOST = 0.75  # of the evidence

Day = Mapping[str, Comparison]


class SameDay(NamedTuple):
    """A column that tells another story within days. `delta` is None if no day has both arms."""

    column: str
    delta: float | None


class Within(NamedTuple):
    """B minus A between rows of the same period."""

    delta: float
    error: float
    weight: float  # how much evidence there is, which is 0 if no period has both arms


def contradiction(tally: Tally, rules: Rules, bar: float) -> SameDay | None:
    """The column, if any, on which a win in the totals falls when periods are kept apart."""
    if not tally.days:
        return None
    column, sign = rules.metric.column, rules.metric.sign
    days = [tally.days[day] for day in sorted(tally.days, key=lambda day: day or date.min)]
    whole = _within([days], column)
    if None in tally.days and len(list(_steady_periods(days[1:], column))) > 1:
        days = days[1:]  # once the split has changed, rows with no date are of no one period
    periods = list(_steady_periods(days, column))

    def by_day(column: str) -> Within:
        return _within(([day] for day in days), column)

    def objection(column: str) -> SameDay:
        within = by_day(column)
        return SameDay(column, within.delta if within.weight else None)

    steady, daily = _within(periods, column), by_day(column)
    gain = sign * whole.delta
    is_unchanged = steady.weight >= MOST * whole.weight and sign * steady.delta >= 0.9 * gain
    # A drift too slight to show in the split can still matter, if the days differ enough.
    noise = daily.error * math.sqrt(max(0, 1 - daily.weight / (steady.weight or 1)))
    is_refuted = daily.weight and sign * (steady.delta - daily.delta) > max(2.5 * noise, gain / 4)
    fair = daily if is_refuted or daily.weight >= MOST * steady.weight else steady
    if (is_refuted or not is_unchanged) and sign * fair.delta <= bar * fair.error:
        return objection(column)

    for guard in rules.guards:
        observed, harm = tally.columns[guard.column], _within(periods, guard.column)
        a, hidden = observed.a.value or 0, guard.sign * (harm.delta - (observed.delta or 0))
        if not harm.weight or (hidden > harm.error / 2 and guard.is_breached(a, a + harm.delta)):
            return objection(guard.column)
    return None


def sets_arms_apart(tally: Tally, column: str) -> bool:
    """Whether the days tell A's rows from B's far better than the results in `column` do.

    The days of a ramp do. A date that only follows the result, as `last_seen` may, cannot.
    """
    days = [tally.days[day] for day in sorted(filter(None, tally.days))]
    if not (whole := _within([days], column)).error:
        return False
    # Each is the share of the variance of a row's arm that it explains.
    by_days = 1 - _within(_steady_periods(days, column), column).weight / whole.weight
    result = _within([[tally.columns]], column)
    by_result = (result.delta / result.error) ** 2 / sum(tally.size)
    return by_days - by_result > min(3 * by_result, 0.1)


def _steady_periods(all_days: list[Day], column: str) -> Iterator[list[Day]]:
    """Take out lopsided days, and cut where the split drifts, until chance explains the rest."""
    unsettled = [all_days]
    while unsettled:
        days = unsettled.pop()
        sizes = [(day[column].a.n + day[column].b.n, day[column].b.n) for day in days]
        rows, in_b = sum(n for n, _b in sizes), sum(b for _n, b in sizes)
        if not 0 < in_b < rows:
            yield days
            continue
        share = in_b / rows
        excess = [(b - n * share) / math.sqrt(share * (1 - share)) for n, b in sizes]
        squares = [more**2 / max(n, 1) for more, (n, _b) in zip(excess, sizes, strict=True)]
        drifts = [abs(so_far) / math.sqrt(rows) for so_far in accumulate(excess)]
        if max(squares) > Z_RARE**2:
            yield from ([day] for day, z2 in zip(days, squares, strict=True) if z2 > Z_RARE**2)
            unsettled.append(
                [day for day, z2 in zip(days, squares, strict=True) if z2 <= Z_RARE**2]
            )
        elif max(drifts) > DRIFT:
            cut = 1 + drifts.index(max(drifts))
            unsettled += [days[:cut], days[cut:]]
        elif math.sqrt(2 * sum(squares)) - math.sqrt(2 * len(days) - 1) > Z_RARE:
            yield from ([day] for day in days)  # the arms took turns, by Fisher's χ² approximation
        else:
            yield days


def _within(periods: Iterable[list[Day]], column: str) -> Within:
    """Each period's B minus A, averaged with Mantel and Haenszel's weights."""
    weights = total = variance = 0.0
    for days in periods:
        a, b = pooled([day[column].a for day in days]), pooled([day[column].b for day in days])
        if (delta := Comparison(a, b).delta) is not None:
            weight = a.n * b.n / (a.n + b.n)
            weights += weight
            total += weight * delta
            variance += weight**2 * (pooled([a, b]).variance or 0) * (1 / a.n + 1 / b.n)
    return Within(total / (weights or 1), math.sqrt(variance) / (weights or 1), weights)
