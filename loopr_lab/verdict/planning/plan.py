"""Making a test plan from a few numbers."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date
from decimal import ROUND_CEILING, Context
from functools import cached_property
from typing import TYPE_CHECKING

from loopr_lab.errors import InputError
from loopr_lab.files import fold
from loopr_lab.language import Printable, _
from loopr_lab.numbers import whole_number
from loopr_lab.verdict.planning.design import Design
from loopr_lab.verdict.planning.sizes import least_tolerance, minimum_n, require_level
from loopr_lab.verdict.planning.wording import plan_lines
from loopr_lab.verdict.rules import RULES, Rules
from loopr_lab.verdict.terms import Guardrail, Metric, Unit, one_direction, split_direction

if TYPE_CHECKING:
    from loopr_lab.verdict.planning.risk import Risks


class Plan(Design, Printable):
    """A design that knows its risks, and prints them."""

    @cached_property
    def risks(self) -> "Risks":
        """How often the rule errs with these numbers."""
        from loopr_lab.verdict.planning.risk import assess  # NumPy, which a verdict can do without

        return assess(self)

    @property
    def known_risks(self) -> "Risks | None":
        return None if None in (self.baseline, self.target) else self.risks

    def __str__(self) -> str:
        return "\n".join(plan_lines(self, self.known_risks))


def make_plan(
    hypothesis: str,
    metric: str | Metric,
    baseline: float,
    target: float,
    weekly: int | None = None,
    base_rates: Mapping[str, float] | None = None,
    guards: Iterable[str | Guardrail] = (),
    *,
    min_n: int | None = None,
    start: str | date | None = None,
    split: float = 0.5,
    unit: str | Unit | None = None,
    paired: bool = False,
    spreads: Mapping[str, float] | None = None,
) -> Plan:
    """Work out the minimum N, and a tolerance for each guardrail that has none.

    `base_rates` is like `{"reclamou": 0.01, "entregue:higher": 0.97}`. `guards` sets tolerances
    as a verdict takes them, like `["reclamou:1%", "cost:1.2x:lower"]`. `spreads` has the standard
    deviation of each numeric column, or of each case's B minus A if the test is `paired`.
    """
    spreads = {fold(column): spread for column, spread in (spreads or {}).items()}
    spread = spreads.get(fold(RULES["metric"].read(metric).column))
    needed = minimum_n(baseline, target, split, spread=spread, paired=paired)
    rules = Rules(metric, needed if min_n is None else min_n, guards, start, split=split, unit=unit)
    chosen = {fold(guard.column): guard for guard in rules.guards}
    rated, rates = [], {}
    for name, rate in (base_rates or {}).items():
        column = fold(split_direction(name)[0])
        rated.append(_guard(name, rate, spreads.get(column), chosen.pop(column, None), rules.min_n))
        rates[rated[-1].column] = rate
    if unsaid := next((guard for guard in chosen.values() if guard.better is None), None):
        raise InputError(
            _(
                "give the base rate of {guard.column} or, if it is numeric or has none, say which "
                "way is better: {guard}:higher or {guard}:lower",
                guard=unsaid,
            )
        )
    rules = replace(rules, guards=[*rated, *chosen.values()])
    names = {fold(column): column for column in rules.columns}
    spreads = {names.get(column, column): spread for column, spread in spreads.items()}
    weekly = None if weekly is None else whole_number(weekly, _("the rows a week"))
    return Plan(
        " ".join(hypothesis.split()), rules, baseline, target, weekly, rates, spreads, paired
    )


def _guard(
    name: str, base: float, spread: float | None, own: Guardrail | None, n: int
) -> Guardrail:
    """`own`, or else one at the floor, rounded up to two digits so that a person can say it."""
    column, better = split_direction(name)
    require_level(_("the base rate of {column}", column=column), base, spread)
    if own is None:
        floor = f"{least_tolerance(base, n, spread):.12g}"
        return Guardrail(column, float(Context(2, ROUND_CEILING).create_decimal(floor)), better)
    return replace(own, better=one_direction(column, own.better, better))
