"""How often the verdict rule errs under a plan."""

import math
from dataclasses import dataclass

from loopr_lab.errors import InputError
from loopr_lab.language import _
from loopr_lab.verdict import stats
from loopr_lab.verdict.planning.chances import (
    Arms,
    early_breaches,
    mean_crosses,
    peeking_wins,
    win_chance,
)
from loopr_lab.verdict.planning.design import Design
from loopr_lab.verdict.planning.sizes import unrelated_spread
from loopr_lab.verdict.terms import Guardrail

MOST_LOOKS = 52


@dataclass(frozen=True)
class GuardRisk:
    """A yes/no guardrail's harm is its event, or the event's absence if higher is better."""

    rule: Guardrail
    false_alarm: float  # a harmless B fails it
    doubled_rate: float  # its rate with twice the harm; if numeric, at twice the tolerance
    catches_doubling: float
    early_stop: float | None  # a harmless B is past it at one look or more


@dataclass(frozen=True)
class Risks:
    """A plan's chances of error at its minimum N. What needs weeks is None without a volume."""

    power: float  # B is at the target, and its gain is significant
    promoted: float  # and, being harmless, it also passes `guards`, taken as independent
    false_win: float  # B equals A, and its gain is significant
    peeking_false_win: float | None  # the same, at one look or more
    looks: int
    guards: tuple[GuardRisk, ...]  # those that have a base rate


def assess(plan: Design) -> Risks:
    if plan.baseline is None or plan.target is None:
        raise InputError(_("a plan's risks need its baseline and its target"))
    better, looks = plan.rules.metric.better, weekly_looks(plan)
    if plan.spread or plan.paired:
        spread = plan.spread or unrelated_spread(plan.baseline, plan.target)
        power, false_win, peeking = _mean_risks(plan, spread, looks)
    else:
        power = win_chance(plan.baseline, plan.target, plan.arms, better)
        false_win = win_chance(plan.baseline, plan.baseline, plan.arms, better)
        peeking = peeking_wins(plan.baseline, looks, better)[-1] if looks else None
    guards = tuple(
        (_rate_guard_risk if plan.is_rate(guard) else _mean_guard_risk)(plan, guard, looks)
        for guard in plan.rules.guards
        if guard.column in plan.base_rates
    )
    promoted = power * math.prod(1 - guard.false_alarm for guard in guards)
    return Risks(power, promoted, false_win, peeking, len(looks), guards)


def weekly_looks(plan: Design) -> list[Arms]:
    """The arms' sizes after each week, up to the minimum N. A long test gets 52 even looks."""
    if plan.weeks is None or plan.weekly is None:
        return []
    step = plan.weekly / plan.size if plan.weeks <= MOST_LOOKS else 1 / MOST_LOOKS
    shares = (min(1, look * step) for look in range(1, min(plan.weeks, MOST_LOOKS) + 1))
    n_a, n_b = plan.arms
    return [(max(1, round(share * n_a)), max(1, round(share * n_b))) for share in shares]


def _mean_risks(
    plan: Design, spread: float, looks: list[Arms]
) -> tuple[float, float, float | None]:
    """The power, the false wins and the false wins with peeking, for a t-test."""
    freedom = max(1, plan.size - (1 if plan.paired else 2))
    margin = abs(plan.move) / _error(plan, spread, plan.arms) - stats.t_bar(stats.Z_95, freedom)
    tail = stats.p_value(margin, freedom) / 2
    errors = [_error(plan, 1, arms) for arms in looks]
    peeking = mean_crosses(errors, [stats.Z_95 * error for error in errors]) if looks else None
    return 1 - tail if margin > 0 else tail, stats.p_value(stats.Z_95) / 2, peeking


def _rate_guard_risk(plan: Design, guard: Guardrail, looks: list[Arms]) -> GuardRisk:
    base = plan.base_rates[guard.column]
    harm = base if guard.sign > 0 else 1 - base
    doubled = min(1.0, 2 * harm)
    limit = guard.tolerance, 1.0
    if guard.is_ratio:  # B < r·A is 1 − B > r·(1 − A) + 1 − r
        limit = 0 if guard.sign > 0 else 1 - guard.tolerance, guard.tolerance
    n_a, n_b = plan.arms
    return GuardRisk(
        rule=guard,
        false_alarm=stats.breach_chance(harm, n_a, harm, n_b, *limit),
        doubled_rate=doubled if guard.sign > 0 else 1 - doubled,
        catches_doubling=stats.breach_chance(harm, n_a, doubled, n_b, *limit),
        early_stop=early_breaches(harm, looks, *limit)[-1] if looks else None,
    )


def _mean_guard_risk(plan: Design, guard: Guardrail, looks: list[Arms]) -> GuardRisk:
    base, spread = plan.base_rates[guard.column], plan.spreads[guard.column]
    room, ratio = abs(guard.limit(base)) / spread, guard.tolerance if guard.is_ratio else 1
    false_alarm = stats.p_value(room / _error(plan, 1, plan.arms, ratio)) / 2
    errors = [_error(plan, 1, arms, ratio) for arms in looks]
    early_stop = mean_crosses(errors, [room] * len(looks)) if looks else None
    return GuardRisk(guard, false_alarm, base + 2 * guard.limit(base), 1 - false_alarm, early_stop)


def _error(plan: Design, spread: float, arms: Arms, ratio: float = 1) -> float:
    """The standard error of B minus `ratio` times A."""
    return spread * math.sqrt(1 / arms[1] + (0 if plan.paired else ratio**2 / arms[0]))
