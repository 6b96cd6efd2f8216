"""What the rows come down to: a few numbers for each column and arm."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

from loopr_lab.errors import InputError
from loopr_lab.numbers import whole_number

# Keys of `Tally.left_out` that are not an arm's label.
NO_ARM, NO_DATE, OUTSIDE = REASONS = "(no arm)", "(no date)", "(outside the window)"


@dataclass(frozen=True)
class Rate:
    """A yes/no column in one arm: `yes` of the `n` cells that are not blank."""

    yes: int
    n: int

    def __post_init__(self) -> None:
        vars(self).update(yes=whole_number(self.yes, "a count"), n=whole_number(self.n, "a count"))
        if not 0 <= self.yes <= self.n:
            raise InputError(f"impossible count: {self.yes} out of {self.n}")

    @property
    def value(self) -> float | None:
        return self.yes / self.n if self.n else None

    @property
    def total(self) -> int:
        return self.yes

    @property
    def variance(self) -> float | None:
        return self.yes * (self.n - self.yes) / (self.n * (self.n - 1)) if self.n > 1 else None


@dataclass(frozen=True)
class Mean:
    """A numeric column in one arm. `variance` is the sample variance, where it is known."""

    total: float
    n: int
    variance: float | None = None

    def __post_init__(self) -> None:
        # A database hands these over as int or Decimal.
        variance = None if self.variance is None else float(self.variance)
        vars(self).update(total=float(self.total), n=whole_number(self.n, "n"), variance=variance)
        if self.n < 0 or not math.isfinite(self.total) or not 0 <= (self.variance or 0) < math.inf:
            raise InputError(f"impossible summary: {self}")

    @property
    def value(self) -> float | None:
        return self.total / self.n if self.n else None


def pooled(parts: Sequence[Rate | Mean]) -> Mean:
    """The values of all the parts together."""
    n, total = sum(part.n for part in parts), sum(part.total for part in parts)
    within = sum((part.n - 1) * (part.variance or 0) for part in parts)
    between = sum(part.n * (part.total / part.n - total / n) ** 2 for part in parts if part.n)
    return Mean(total, n, (within + between) / max(1, n - 1))


@dataclass(frozen=True)
class Comparison:
    """One column in both arms. With a unit, each of the `n` values is one unit's."""

    a: Rate | Mean
    b: Rate | Mean
    differences: Mean | None = None  # B minus A for each unit, if the units are in both arms
    is_share: bool = False  # a Mean of each unit's share of yes, so still a rate from 0 to 1

    @property
    def is_numeric(self) -> bool:
        return isinstance(self.a, Mean) and not self.is_share

    @property
    def delta(self) -> float | None:
        """B minus A, or None if an arm has no values."""
        a, b = self.a.value, self.b.value
        return None if a is None or b is None else b - a


@dataclass(frozen=True)
class Tally:
    """Everything that a verdict knows about the rows in its window."""

    columns: Mapping[str, Comparison]  # keyed by the names in the rules
    rows: tuple[int, int]  # in A and in B, blank cells included
    left_out: Mapping[str, int] = field(default_factory=dict)  # rows, by their arm's label
    first_day: date | None = None
    last_day: date | None = None
    units: tuple[int, int] | None = None  # in A and in B, if the rules name a unit
    cases: str | None = None  # a digest of the units' names, if they are in both arms
    # The columns for each day's rows, or for the units first seen on it. None is "no date".
    # It is empty if there are no dates, or if the units are in both arms.
    days: Mapping[date | None, Mapping[str, Comparison]] = field(
        default_factory=dict, compare=False, repr=False
    )
    dated_by: str | None = field(default=None, compare=False, repr=False)  # if it was a guess

    @property
    def size(self) -> tuple[int, int]:
        """How many were assigned to A and to B: units if there are any, or else rows."""
        return self.units or self.rows

    @property
    def is_paired(self) -> bool:
        return self.cases is not None

    @cached_property
    def blanks(self) -> dict[str, tuple[int, int]]:
        """Rows or units with no value in A and in B, for each column that has any."""
        size_a, size_b = self.size
        counts = {name: (size_a - c.a.n, size_b - c.b.n) for name, c in self.columns.items()}
        return {name: blank for name, blank in counts.items() if any(blank)}
