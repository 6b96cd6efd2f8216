"""A plan in words: the lines that `loopr plan` prints, and the page that it writes."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from loopr_lab.verdict.planning.page import FORMAT
from loopr_lab.verdict.planning.plan import Plan, least_tolerance
from loopr_lab.verdict.planning.text import escaped, number_text
from loopr_lab.verdict.terms import Guardrail

if TYPE_CHECKING:
    from loopr_lab.verdict.planning.check import CommittedPlan
    from loopr_lab.verdict.planning.risk import Risks

# A forecast line goes on the page too, so none may read as a rule or a guardrail there.
WORDS = {
    "plan": "PLAN: {hypothesis}",
    "metric": "Test metric: {column}, better when {better}",
    "move": ", from {baseline} to {target}",
    "minimum": "Minimum N: {min_n} an arm",
    "guard": "Guardrail {column}: may {way} by {tolerance}",
    "tight": " (under two standard errors, {floor:.3g})",
    "weeks": "It takes {weeks} week{s} at {weekly} rows a week to reach {a} in A and {b} in B.",
    "power": "A B that meets the target has a significant gain in {power} of tests.",
    "promoted": "If it is also harmless, it wins in {promoted}, taking the columns as independent.",
    "false win": "A B that is no better has a significant gain in {false_win} of tests.",
    "peeking": "Promoting at the first of {looks} looks that wins would make that about {chance}.",
    "false alarm": "A harmless B fails on {column} in {false_alarm} of tests.",
    "catch": "A B that takes {column} from {base} to {doubled} is caught in {caught}.",
    "early stop": "Stopping at the first breach of {column} ends about {chance} of harmless tests.",
    "no rate": "These chances leave out {column}, which has no base rate.",
    "before keep": "OK: {name} was committed before {subject!r}, and its rules have not changed",
    "no keep": "OK: {name} is committed, and there is no keep: commit yet",
    "intro": "The verdict reads its rules from the two tables. Commit this page before the test.",
    "forecast": "This is for the numbers as first written. After an edit, run `loopr plan`.",
}


def plan_lines(plan: Plan) -> Iterator[str]:
    rules = plan.rules
    yield WORDS["plan"].format(hypothesis=plan.hypothesis).rstrip(": ")
    metric = WORDS["metric"].format(column=rules.metric.column, better=rules.metric.better)
    if plan.baseline and plan.target:
        metric += WORDS["move"].format(baseline=_rate(plan.baseline), target=_rate(plan.target))
    yield metric
    yield WORDS["minimum"].format(min_n=rules.min_n)
    for guard in rules.guards:
        rate = plan.base_rates.get(guard.column)
        floor = least_tolerance(rate, rules.min_n) if rate else 0
        remark = WORDS["tight"].format(floor=floor) if guard.tolerance < floor else ""
        yield _guard_line(guard) + remark
    yield from (f"- {line}" for line in _forecast_lines(plan))


def _forecast_lines(plan: Plan) -> Iterator[str]:
    """How long the test takes and how often it errs, as far as the plan's numbers say."""
    if plan.weeks:
        (a, b), plural = plan.arms, "s" * (plan.weeks > 1)
        yield WORDS["weeks"].format(weeks=plan.weeks, s=plural, weekly=plan.weekly, a=a, b=b)
    if plan.baseline and plan.target:
        yield from _risk_lines(plan, plan.risks)


def check_lines(committed: "CommittedPlan") -> Iterator[str]:
    key = "no keep" if committed.first_keep is None else "before keep"
    yield WORDS[key].format(name=committed.path.name, subject=committed.first_keep)
    yield WORDS["minimum"].format(min_n=committed.min_n)
    yield from (_guard_line(guard) for guard in committed.guards)


def page_text(plan: Plan) -> str:
    rules = plan.rules
    values = {
        "Plan format": FORMAT,
        "Hypothesis": plan.hypothesis,
        "Metric": rules.metric.column,
        "Better when": rules.metric.better,
        "Baseline": plan.baseline,
        "Target": plan.target,
        "Minimum N per arm": rules.min_n,
        "Rows a week": plan.weekly,
        "B's share": rules.split,
        "First day": rules.start,
        "Last day": rules.end,
        "Arm A": rules.a,
        "Arm B": rules.b,
    }
    guards = [
        (guard.column, guard.tolerance, guard.better, plan.base_rates.get(guard.column))
        for guard in rules.guards
    ]
    headers = ("Guardrail", "Tolerance", "Better when (lower if blank)", "Base rate")
    parts = [
        "# Test plan",
        WORDS["intro"],
        _table(("Rule", "Value"), [row for row in values.items() if row[1] is not None]),
        "## Guardrails",
        _table(headers, guards) if guards else "None.",
        "## Forecast",
        WORDS["forecast"],
        "\n".join(f"- {escaped(line)}" for line in _forecast_lines(plan)),
    ]
    return "\n\n".join(parts) + "\n"


def _risk_lines(plan: Plan, risks: "Risks") -> Iterator[str]:
    yield WORDS["power"].format(power=_chance(risks.power))
    if risks.guards:
        yield WORDS["promoted"].format(promoted=_chance(risks.promoted))
    yield WORDS["false win"].format(false_win=_chance(risks.false_win))
    if risks.peeking_false_win is not None and risks.looks > 1:
        yield WORDS["peeking"].format(looks=risks.looks, chance=f"{risks.peeking_false_win:.0%}")
    for guard in risks.guards:
        column = guard.rule.column
        yield WORDS["false alarm"].format(column=column, false_alarm=_chance(guard.false_alarm))
        yield WORDS["catch"].format(
            column=column,
            base=_rate(plan.base_rates[column]),
            doubled=_rate(guard.doubled_rate),
            caught=_chance(guard.catches_doubling),
        )
        if guard.early_stop is not None and risks.looks > 1:
            yield WORDS["early stop"].format(column=column, chance=f"{guard.early_stop:.0%}")
    for rule in plan.rules.guards:
        if rule.column not in plan.base_rates:
            yield WORDS["no rate"].format(column=rule.column)


def _guard_line(guard: Guardrail) -> str:
    way = "fall" if guard.better == "higher" else "rise"
    return WORDS["guard"].format(
        column=guard.column, way=way, tolerance=number_text(guard.tolerance)
    )


def _rate(rate: float) -> str:
    return f"{100 * rate:.6g}%"


def _chance(chance: float) -> str:
    return f"{chance:.1%}"


def _table(headers: tuple[str, ...], rows: Iterable[tuple[object, ...]]) -> str:
    lines = [list(map(_cell, row)) for row in (headers, ["---"] * len(headers), *rows)]
    widths = [min(30, max(map(len, column))) for column in zip(*lines, strict=True)]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return number_text(value)
    return "" if value is None else escaped(str(value))
