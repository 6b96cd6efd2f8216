"""A verdict as the command's lines. The published lines are fixed, and show no intervals."""

from collections.abc import Iterator

from loopr_lab.language import N_, _, localized, one_line, speaking
from loopr_lab.verdict.counts import Mean, Rate
from loopr_lab.verdict.findings import Findings, GuardResult
from loopr_lab.verdict.phrases import exact, notes, places, tolerance_phrase
from loopr_lab.verdict.significance import Effect

STATUSES = {
    "passed": (N_("WITHIN"), "DENTRO"),
    "breached": (N_("FAILS"), "FALHA"),
    "failed before": (N_("FAILED EARLIER"), "FALHA ANTERIOR"),
    "blanks": (N_("BLANKS"), "EM BRANCO"),
    "no data": (N_("NO DATA"), "SEM DADOS"),
}


def verdict_lines(verdict: Findings, published: bool = False) -> list[str]:
    with speaking("en" if published else None):  # the published lines have decimal points
        lines = list(_published(verdict) if published else _lines(verdict))
    for column, (a, b) in verdict.tally.blanks.items():
        lines.append(
            _("Blank cells not counted in {column}: A {a}, B {b}", column=column, a=a, b=b)
        )
    return [one_line(line) for line in lines + notes(verdict)]


def _published(verdict: Findings) -> Iterator[str]:
    yield f"VEREDITO: {verdict.outcome}"
    yield f"Métrica do teste: {_metric(verdict)} p={verdict.p:.4f}"
    for guard in verdict.guards:
        yield (
            f"Vigiada {_arms(guard)}, Δ={_signed(guard.effect.estimate)} "
            f"tol {guard.rule.amount} → {STATUSES[guard.status][1]}"
        )


def _lines(verdict: Findings) -> Iterator[str]:
    yield _("VERDICT: {outcome}", outcome=verdict.outcome)
    p = localized(verdict.p, places(verdict.p, 4) if verdict.p >= 1e-4 else ".1e")
    yield _("Test metric: {metric} p={p}", metric=_metric(verdict), p=p)
    yield _("Effect: {difference}", difference=_difference(verdict.effect))
    for guard in verdict.guards:
        tolerance = tolerance_phrase(guard.rule, guard.observed.is_numeric)
        if guard.rule.is_ratio and guard.ratio is not None:
            tolerance += " (" + _("B is {ratio:.2f}x A", ratio=guard.ratio) + ")"
        elif not (guard.rule.is_ratio or guard.observed.is_numeric):
            tolerance = f"{exact(guard.rule.tolerance)} ({tolerance})"
        yield _(
            "Guardrail {arms}, {difference} tol {tolerance} → {status}",
            arms=_arms(guard),
            difference=_difference(guard.effect),
            tolerance=tolerance,
            status=_(STATUSES[guard.status][0]),
        )


def _metric(verdict: Findings) -> str:
    a, b = (
        f"{_value(arm)} ({_count(arm)})" if isinstance(arm, Rate) else _count(arm)
        for arm in (verdict.metric.a, verdict.metric.b)
    )
    letter = "z" if verdict.effect.kind == "z" else "t"
    return f"{verdict.rules.metric.column}  A={a}  B={b}  {letter}={localized(verdict.z, 'z.4f')}"


def _arms(guard: GuardResult) -> str:
    return f"{guard.rule.column}: A {_count(guard.observed.a)} vs B {_count(guard.observed.b)}"


def _difference(effect: Effect) -> str:
    if effect.interval is None:
        return f"Δ={_signed(effect.estimate)}"
    delta, low, high = map(_signed, (effect.estimate, *effect.interval))
    return _("Δ={delta} (95% CI {low} to {high})", delta=delta, low=low, high=high)


def _value(arm: Rate | Mean) -> str:
    digits = 2 if isinstance(arm, Rate) else 3
    return "n/a" if arm.value is None else localized(arm.value, places(arm.value, 4, digits))


def _count(arm: Rate | Mean) -> str:
    return f"{arm.yes}/{arm.n}" if isinstance(arm, Rate) else f"{_value(arm)} (n={arm.n})"


def _signed(delta: float | None) -> str:
    return "n/a" if delta is None else localized(delta, "+z" + places(delta, 4))
