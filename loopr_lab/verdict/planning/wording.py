"""A plan in words. The forecast goes on the page too, so none of it may read as a rule."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from loopr_lab.language import N_, _, localized, ngettext
from loopr_lab.verdict.phrases import exact, tolerance_phrase
from loopr_lab.verdict.planning.design import Design
from loopr_lab.verdict.planning.sizes import least_tolerance
from loopr_lab.verdict.terms import Guardrail

if TYPE_CHECKING:
    from loopr_lab.verdict.planning.risk import GuardRisk, Risks


def plan_lines(plan: Design, risks: "Risks | None") -> Iterator[str]:
    rules = plan.rules
    yield _("PLAN: {hypothesis}", hypothesis=plan.hypothesis).rstrip(": ")
    way = _("better when higher") if rules.metric.better == "higher" else _("better when lower")
    metric = _("Test metric: {column}, {way}", column=rules.metric.column, way=way)
    if plan.baseline is not None and plan.target is not None:
        is_rate = plan.spread is None
        levels = {"a": _level(plan.baseline, is_rate), "b": _level(plan.target, is_rate)}
        metric = _("{metric}, from {a} to {b}", metric=metric, **levels)
    yield metric
    wording = N_("Minimum N: {n} an arm")
    if rules.unit:
        wording = N_("Minimum N: {n} an arm, counted by {unit}")
    if plan.paired:
        wording = N_("Minimum N: {n} by {unit}, each in both arms")
    yield _(wording, n=rules.min_n, unit=rules.unit)
    for guard in rules.guards:
        line, base = guard_line(guard, plan.is_rate(guard)), plan.base_rates.get(guard.column)
        if base is not None:
            floor = least_tolerance(base, rules.min_n, plan.spreads.get(guard.column))
            if abs(guard.limit(base)) < floor:
                line = _("{line}, under two standard errors ({floor:.3g})", line=line, floor=floor)
        yield line
    yield from (f"- {line}" for line in forecast_lines(plan, risks))


def guard_line(guard: Guardrail, is_rate: bool) -> str:
    amount = tolerance_phrase(guard, is_numeric=not is_rate)
    if guard.is_ratio:
        rises = N_("Guardrail {column}: may rise to {amount}")
        falls = N_("Guardrail {column}: may fall to {amount}")
    else:
        rises = N_("Guardrail {column}: may rise by {amount}")
        falls = N_("Guardrail {column}: may fall by {amount}")
        amount = f"{exact(guard.tolerance)} ({amount})" if is_rate else amount
    return _(rises if guard.sign > 0 else falls, column=guard.column, amount=amount)


def forecast_lines(plan: Design, risks: "Risks | None") -> Iterator[str]:
    """How long the test takes and how often it errs, as far as the plan's numbers say."""
    if plan.weeks:
        yield ngettext(
            "It takes {n} week at {weekly} a week to reach {a} in A and {b} in B.",
            "It takes {n} weeks at {weekly} a week to reach {a} in A and {b} in B.",
            plan.weeks,
            weekly=plan.weekly if plan.rules.unit else _("{n} rows", n=plan.weekly),
            a=plan.arms[0],
            b=plan.arms[1],
        )
    if risks is None:
        return
    yield _("A B that meets the target has a significant gain in {p:.1%} of tests.", p=risks.power)
    if risks.guards:
        yield _(
            "If it is also harmless, it wins in {p:.1%}, taking the columns as independent.",
            p=risks.promoted,
        )
    yield _("A B that is no better has a significant gain in {p:.1%} of tests.", p=risks.false_win)
    if risks.looks > 1:
        yield _(
            "Promoting at the first of {looks} looks that wins would make that about {p:.0%}.",
            looks=risks.looks,
            p=risks.peeking_false_win,
        )
    for guard in risks.guards:
        yield from _guard_risk_lines(plan, guard, risks.looks)
    for rule in plan.rules.guards:
        if rule.column not in plan.base_rates:
            yield _("These chances leave out {column}, which has no base rate.", column=rule.column)


def _guard_risk_lines(plan: Design, risk: "GuardRisk", looks: int) -> Iterator[str]:
    column, is_rate = risk.rule.column, plan.is_rate(risk.rule)
    yield _(
        "A harmless B fails on {column} in {p:.1%} of tests.", column=column, p=risk.false_alarm
    )
    yield _(
        "A B that takes {column} from {a} to {b} is caught in {p:.1%}.",
        column=column,
        a=_level(plan.base_rates[column], is_rate),
        b=_level(risk.doubled_rate, is_rate),
        p=risk.catches_doubling,
    )
    if looks > 1:
        yield _(
            "Stopping at the first breach of {column} ends about {p:.0%} of harmless tests.",
            column=column,
            p=risk.early_stop,
        )


def _level(value: float, is_rate: bool) -> str:
    return localized(100 * value, ".6g") + "%" if is_rate else localized(value, ".6g")
