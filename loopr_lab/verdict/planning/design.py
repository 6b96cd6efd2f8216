"""A plan as data: the rules that are fixed before a test, and the numbers that they came from."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from loopr_lab.errors import InputError
from loopr_lab.language import _
from loopr_lab.verdict.planning.sizes import LARGEST_ARM, arm_weights, require_level
from loopr_lab.verdict.rules import RULES, Rules, spelled
from loopr_lab.verdict.terms import Guardrail


@dataclass(frozen=True)
class Design:
    """A verdict needs only `rules`. A page written freehand may leave the other numbers out."""

    hypothesis: str
    rules: Rules
    baseline: float | None = None
    target: float | None = None
    weekly: int | None = None  # rows or units a week, in both arms together
    base_rates: Mapping[str, float] = field(default_factory=dict)  # each guardrail's value today
    spreads: Mapping[str, float] = field(default_factory=dict)  # by column, as `minimum_n` takes it
    paired: bool = False  # every unit is in both arms

    def __post_init__(self) -> None:
        if stray := self.spreads.keys() - self.rules.columns:
            raise InputError(_("{column} has a spread, and is not in the rules", column=min(stray)))
        if self.weekly is not None and self.weekly < 1:
            raise InputError(_("the rows a week must be at least 1, not {n}", n=self.weekly))
        if self.paired and (self.rules.unit is None or self.rules.split != 0.5):
            raise InputError(_("a paired plan needs a --unit, the column of cases, and no --split"))
        if self.rules.min_n > LARGEST_ARM or max(self.arms) > LARGEST_ARM:
            raise InputError(
                _(
                    "this plan needs too many rows in an arm, and the limit is {limit:,}; aim for "
                    "a larger change, or a more even split",
                    limit=LARGEST_ARM,
                )
            )
        self._require_gain()
        for guard in self.rules.guards:
            self._require_usable(guard)

    @property
    def spread(self) -> float | None:
        return self.spreads.get(self.rules.metric.column)

    @property
    def arms(self) -> tuple[int, int]:
        """The rows in A and in B when the smaller arm reaches the minimum."""
        a, b = arm_weights(self.rules.split)
        return round(a * self.rules.min_n), round(b * self.rules.min_n)

    @property
    def size(self) -> int:
        """How many rows or units the test takes in all."""
        return self.rules.min_n if self.paired else sum(self.arms)

    @property
    def weeks(self) -> int | None:
        """Whole weeks until both arms have the minimum."""
        return math.ceil(self.size / self.weekly) if self.weekly else None

    def is_rate(self, guard: Guardrail) -> bool:
        """Whether the plan shows this guardrail to be yes/no."""
        has_rate = guard.column in self.base_rates
        return guard.column not in self.spreads and (has_rate or guard.better is None)

    def rules_with(self, **given: Any) -> Rules:
        """The rules with what the plan leaves open, such as `end`. The rest may not change."""
        merged = replace(self.rules, **given)
        fixed = {name: rule for name in given if (rule := getattr(self.rules, name)) is not None}
        for name, rule in fixed.items():
            asked = merged.guards if name == "guards" else [getattr(merged, name)]
            planned = rule if name == "guards" else [rule]
            if other := {*map(spelled, asked)} - {*map(spelled, planned)}:
                raise InputError(
                    _(
                        "{flag} {given} contradicts the plan, which has {planned}",
                        flag=RULES[name].flags[0],
                        given=min(other),
                        planned=spelled(rule),
                    )
                )
        return replace(merged, **fixed)

    def _require_gain(self) -> None:
        for name, level in ((_("the baseline"), self.baseline), (_("the target"), self.target)):
            if level is not None:
                require_level(name, level, self.spread)
        metric = self.rules.metric
        if None not in (self.baseline, self.target) and metric.sign * self.move <= 0:
            raise InputError(
                _(
                    "the target {target:g} is no better than the baseline {baseline:g}; a metric "
                    "that should fall is written {column}:lower, and one that should rise {column}",
                    target=self.target,
                    baseline=self.baseline,
                    column=metric.column,
                )
            )

    @property
    def move(self) -> float:
        return (self.target or 0) - (self.baseline or 0)

    def _require_usable(self, guard: Guardrail) -> None:
        base, spread = self.base_rates.get(guard.column), self.spreads.get(guard.column)
        if base is not None or spread is not None:
            require_level(_("the base rate of {column}", column=guard.column), base, spread)
        if self.is_rate(guard):
            guard.require_it_can_fail()
        elif guard.better is None:
            raise guard.needs_direction()
