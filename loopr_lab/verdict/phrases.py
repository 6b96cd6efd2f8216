"""A verdict in plain words, for the cards and for the remarks under the command's lines."""

import math
from collections.abc import Iterator
from decimal import Decimal

from loopr_lab.language import N_, _, localized
from loopr_lab.verdict.counts import NO_ARM, NO_DATE, OUTSIDE, Comparison, Mean, Rate
from loopr_lab.verdict.findings import Findings, GuardResult, Outcome
from loopr_lab.verdict.stats import p_value
from loopr_lab.verdict.terms import Guardrail

STATUSES = {
    "passed": N_("ok"),
    "breached": N_("FAILS"),
    "failed before": N_("failed at an earlier look"),
    "blanks": N_("blanks could hide a failure"),
    "no data": N_("no data"),
}
LEFT_OUT = {
    NO_ARM: N_("{rows} with no arm"),
    NO_DATE: N_("{rows} with no date"),
    OUTSIDE: N_("{rows} outside the window, which holds none; check --from and --to"),
}
NO_SHARED_DAY = N_(
    "A and B ran in different periods: no date has {column} in both arms, so the calendar could "
    "explain the gain. Run them side by side"
)
FALLS_WITHIN_DAYS = N_(
    "The split changed over time, and the win does not hold within the same period: between rows "
    "of the same date, {column} moves by {delta}"
)


def places(value: float, least: int, digits: int = 2) -> str:
    """A format with `least` decimals, or more if `value` would not keep its `digits`."""
    needed = digits - 1 - math.floor(math.log10(abs(value))) if 0 < abs(value) < 1 else 0
    return f".{max(least, needed)}f" if needed <= 10 else f".{digits - 1}e"


def exact(value: float) -> str:
    """With all its digits, and never an exponent."""
    return localized(Decimal(f"{value:.12g}"), "f")


def level(arm: Rate | Mean, is_numeric: bool) -> str:
    """19.3% for a rate, 0.318 for a number."""
    if arm.value is None:
        return "–"
    if is_numeric:
        return localized(arm.value, "," + places(arm.value, 2, digits=3))
    return localized(100 * arm.value, places(100 * arm.value, 1)) + "%"


def change(delta: float, is_numeric: bool, sign: str = "+") -> str:
    """A difference as a bare number, in percentage points for a rate."""
    value = delta if is_numeric else 100 * delta
    return localized(value, f"{sign}z," + places(value, 2 if is_numeric else 1))


def amount(delta: float, is_numeric: bool, sign: str = "+") -> str:
    number = change(delta, is_numeric, sign)
    return number if is_numeric else _("{number} points", number=number)


def headline(verdict: Findings) -> str:
    if verdict.outcome is Outcome.B_GANHOU:
        return _("B wins")
    if verdict.outcome is Outcome.AMOSTRA_INSUFICIENTE:
        return _("Too early to say")
    if verdict.failed_before or any(guard.breached for guard in verdict.guards):
        return _("A stays, because B failed a guardrail")
    if verdict.significant:
        return _("A stays, because the win is in doubt")
    if verdict.b_is_worse:
        return _("A stays, because B is worse")
    return _("A stays, because the difference could be chance")


def counts_phrase(observed: Comparison) -> str:
    """58/300 vs 88/300, or each arm's mean and size."""
    a, b = (
        f"{arm.yes}/{arm.n}"
        if isinstance(arm, Rate)
        else f"{level(arm, observed.is_numeric)} (n={arm.n})"
        for arm in (observed.a, observed.b)
    )
    return f"{a} vs {b}"


def levels_phrase(observed: Comparison) -> str:
    a, b, is_numeric = observed.a, observed.b, observed.is_numeric
    counts = counts_phrase(observed) if isinstance(a, Rate) else f"n={a.n} vs {b.n}"
    return f"{level(a, is_numeric)} → {level(b, is_numeric)} ({counts})"


def gain_phrase(verdict: Findings) -> str:
    effect, is_numeric = verdict.effect, verdict.metric.is_numeric
    if effect.estimate is None or effect.interval is None:
        return _("too few values to compare")
    wording = (
        N_("gain {delta} (95% interval {low} to {high})")
        if verdict.rules.metric.better == "higher"
        else N_("change {delta}, where lower is better (95% interval {low} to {high})")
    )
    low, high = (change(end, is_numeric) for end in effect.interval)
    return _(wording, delta=amount(effect.estimate, is_numeric), low=low, high=high)


def metric_phrase(verdict: Findings) -> str:
    column = verdict.rules.metric.column
    parts = [f"{column} {levels_phrase(verdict.metric)}", gain_phrase(verdict)]
    return ", ".join(parts + blanks_phrases(verdict.tally.blanks.get(column, (0, 0))))


def tolerance_phrase(guard: Guardrail, is_numeric: bool) -> str:
    if guard.is_ratio:
        return _("{ratio:.12g}x A", ratio=guard.tolerance)
    if is_numeric:
        return exact(guard.tolerance)
    points = round(100 * guard.tolerance, 12)
    return _("1 point") if points == 1 else _("{number} points", number=exact(points))


def limits_phrase(guard: GuardResult) -> str:
    """The tolerance, how bad it could still be, and the blanks."""
    is_numeric = guard.observed.is_numeric
    parts = [_("tolerance {amount}", amount=tolerance_phrase(guard.rule, is_numeric))]
    if guard.rule.is_ratio and guard.ratio is not None:
        parts.insert(0, _("B is {ratio:.2f}x A", ratio=guard.ratio))
    if guard.worst is not None and guard.worst > 0:
        parts.append(_("could be up to {worst} worse", worst=amount(guard.worst, is_numeric, "")))
    elif guard.worst is not None:
        parts.append(_("no worse even at the bad end of its interval"))
    return ", ".join(parts + blanks_phrases(guard.blanks))


def guard_phrase(guard: GuardResult) -> str:
    seen = f"{guard.rule.column} {counts_phrase(guard.observed)}"
    return f"{seen}, {limits_phrase(guard)}: {_(STATUSES[guard.status])}"


def notes(verdict: Findings) -> list[str]:
    """Whatever else bore on the outcome, a sentence each."""
    return [*_method_notes(verdict), *_obstacles(verdict), *_left_out(verdict)]


def _method_notes(verdict: Findings) -> Iterator[str]:
    tally, unit = verdict.tally, verdict.rules.unit
    if unit:
        wording = (
            N_("Paired by {unit}: the same {a} are in both arms, with {rows} rows in all")
            if verdict.paired
            else N_("Each {unit} counts once: {a} in A and {b} in B, from {rows} rows")
        )
        yield _(wording, unit=unit.column, a=tally.size[0], b=tally.size[1], rows=sum(tally.rows))
    if verdict.effect.caution > 1:
        yield _(
            "The arms differ in size and in spread, so the gain must be clearer: t past {t:.2f}",
            t=verdict.effect.critical,
        )
    if verdict.look > 1:
        yield _(
            "This is look {look} at a full sample, so the gain must be clearer: p below {p:.2g}",
            look=verdict.look,
            p=p_value(verdict.effect.bar),
        )


def _obstacles(verdict: Findings) -> Iterator[str]:
    for column in verdict.failed_before:
        yield _("{column} failed at an earlier look, and stays failed", column=column)
    if day := verdict.same_day:
        is_numeric = verdict.tally.columns[day.column].is_numeric
        wording = NO_SHARED_DAY if day.delta is None else FALLS_WITHIN_DAYS
        yield _(wording, column=day.column, delta=amount(day.delta or 0, is_numeric))
        if verdict.tally.dated_by:
            yield _(
                "The dates were taken from {column}. If it does not say when rows entered the "
                'test, name the column that does with --date-col, or give --date-col ""',
                column=verdict.tally.dated_by,
            )
    unsure = [guard.rule.column for guard in verdict.guards if guard.status == "blanks"]
    for column in [verdict.rules.metric.column] * verdict.blanks_could_decide + unsure:
        yield _(
            "The blanks in {column} could change the result, so B cannot win. Fill them in, "
            "with no or 0 if that is what a blank means",
            column=column,
        )
    for guard in verdict.guards if verdict.may_stop_early else ():
        if guard.breached:
            yield _early_stop(guard)


def _early_stop(guard: GuardResult) -> str:
    line = _(
        "Stopping early is allowed, and a person decides: {column} is already past its tolerance",
        column=guard.rule.column,
    )
    if (chance := guard.chance_of_gap) is None:
        return line
    often = localized(chance, ".0%" if chance >= 0.1 else ".1%")
    return _(
        "{line} (chance alone gives a gap this large in {often} of harmless tests of this size)",
        line=line,
        often=often if chance >= 0.001 else _("under 0.1%"),
    )


def _left_out(verdict: Findings) -> Iterator[str]:
    reasons = [
        _(LEFT_OUT.get(label, N_("{rows} of arm {label!r}")), rows=rows, label=label)
        for label, rows in verdict.tally.left_out.items()
    ]
    if reasons:
        yield _("Rows left out: {reasons}", reasons=", ".join(reasons))


def blanks_phrases(blanks: tuple[int, int]) -> list[str]:
    return [_("blank in {a} of A and {b} of B", a=blanks[0], b=blanks[1])] if any(blanks) else []
