"""How often the verdict rule errs under a plan."""

import math
from dataclasses import dataclass

from loopr_lab.errors import InputError
from loopr_lab.verdict import stats
from loopr_lab.verdict.planning.chances import Arms, early_breaches, peeking_wins, win_chance
from loopr_lab.verdict.planning.plan import Plan
from loopr_lab.verdict.terms import Guardrail

MOST_LOOKS = 52


@dataclass(frozen=True)
class GuardRisk:
    """For a yes/no guardrail. The harm is its event, or the event's absence if higher is better."""

    rule: Guardrail
    false_alarm: float  # a harmless B fails it
    doubled_rate: float  # the column's rate if B doubled the harm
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


def assess(plan: Plan) -> Risks:
    if plan.baseline is None or plan.target is None:
        raise InputError("a plan's risks need its baseline and its target")
    better, looks = plan.rules.metric.better, weekly_looks(plan)
    guards = tuple(
        _guard_risk(guard, plan.base_rates[guard.column], plan.arms, looks)
        for guard in plan.rules.guards
        if guard.column in plan.base_rates
    )
    power = win_chance(plan.baseline, plan.target, plan.arms, better)
    return Risks(
        power=power,
        promoted=power * math.prod(1 - guard.false_alarm for guard in guards),
        false_win=win_chance(plan.baseline, plan.baseline, plan.arms, better),
        peeking_false_win=peeking_wins(plan.baseline, looks, better)[-1] if looks else None,
        looks=len(looks),
        guards=guards,
    )


def weekly_looks(plan: Plan) -> list[Arms]:
    """The arms' sizes after each week, up to the minimum N. A long test gets 52 even looks."""
    if plan.weeks is None or plan.weekly is None:
        return []
    rows = sum(plan.arms)
    step = plan.weekly if plan.weeks <= MOST_LOOKS else rows / MOST_LOOKS
    shares = (min(1, look * step / rows) for look in range(1, min(plan.weeks, MOST_LOOKS) + 1))
    n_a, n_b = plan.arms
    return [(max(1, round(share * n_a)), max(1, round(share * n_b))) for share in shares]


def _guard_risk(guard: Guardrail, base_rate: float, arms: Arms, looks: list[Arms]) -> GuardRisk:
    harm = 1 - base_rate if guard.better == "higher" else base_rate
    doubled = min(1.0, 2 * harm)
    n_a, n_b = arms
    return GuardRisk(
        rule=guard,
        false_alarm=stats.breach_chance(harm, n_a, harm, n_b, guard.tolerance),
        doubled_rate=1 - doubled if guard.better == "higher" else doubled,
        catches_doubling=stats.breach_chance(harm, n_a, doubled, n_b, guard.tolerance),
        early_stop=early_breaches(harm, looks, guard.tolerance)[-1] if looks else None,
    )
