"""The parts of an experiment's rules that name a column: its metric, guardrails and unit."""

import math
from dataclasses import dataclass
from typing import Literal, Self

from loopr_lab.errors import InputError
from loopr_lab.files import fold
from loopr_lab.language import _
from loopr_lab.numbers import NUMBER, number_text, read_number
from loopr_lab.verdict.stats import past_tolerance

Better = Literal["higher", "lower"]
DIRECTIONS: dict[str, Better] = {
    "higher": "higher",
    "maior": "higher",
    "lower": "lower",
    "menor": "lower",
}


@dataclass(frozen=True)
class Metric:
    """The column that B has to improve: yes/no, or numeric."""

    column: str
    better: Better = "higher"

    def __post_init__(self) -> None:
        _require_column(self.column, self.better)

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read `COLUMN` or `COLUMN:lower`."""
        column, better = split_direction(text)
        return cls(column, better or "higher")

    @property
    def sign(self) -> int:
        """1 if a rise is the gain, -1 if a fall is."""
        return 1 if self.better == "higher" else -1

    def __str__(self) -> str:
        return self.column if self.better == "higher" else f"{self.column}:lower"


@dataclass(frozen=True)
class Guardrail:
    """A column that B may make worse by at most `tolerance`.

    The tolerance is a difference in the column's own units, or a ratio of B to A. A yes/no column
    is better when lower unless `better` says otherwise; a numeric one must say.
    """

    column: str
    tolerance: float
    better: Better | None = None
    is_ratio: bool = False

    def __post_init__(self) -> None:
        _require_column(self.column, "lower" if self.better is None else self.better)
        vars(self).update(tolerance=float(self.tolerance), is_ratio=bool(self.is_ratio))
        if not 0 <= self.tolerance < math.inf:
            raise InputError(_("the tolerance of {column} must be 0 or more", column=self.column))
        if self.is_ratio and (self.tolerance == 0 or self.sign * (self.tolerance - 1) < 0):
            raise InputError(
                _(
                    "a ratio is the worst that B may be beside A: 1 or more where lower is better, "
                    "like {column}:1.2x:lower, and up to 1 where higher is, like "
                    "{column}:0.9x:higher",
                    column=self.column,
                )
            )

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read `COLUMN:0.01`, `COLUMN:1%` or `COLUMN:1.2x`, and then `:lower` or `:higher`."""
        rest, better = split_direction(text)
        column, _colon, amount = (part.strip() for part in rest.rpartition(":"))
        if not column or not NUMBER.fullmatch(amount.rstrip("xX× ")):
            raise InputError(
                _(
                    "write the guardrail {text!r} as COLUMN:TOLERANCE, like reclamou:0.01, "
                    "reclamou:1% or cost:1.2x:lower",
                    text=text,
                )
            )
        is_ratio = amount[-1] in "xX×"
        tolerance = read_number(amount[:-1] if is_ratio else amount, point_is_decimal=True)
        return cls(column, tolerance, better, is_ratio)

    @property
    def sign(self) -> int:
        """1 if a rise is the harm, -1 if a fall is."""
        return -1 if self.better == "higher" else 1

    @property
    def amount(self) -> str:
        """The tolerance as it is typed."""
        return number_text(self.tolerance) + "x" * self.is_ratio

    def limit(self, a: float) -> float:
        """B minus A when B is as bad as it may be."""
        return (self.tolerance - 1) * a if self.is_ratio else self.sign * self.tolerance

    def is_breached(self, a: float, b: float) -> bool:
        return bool(past_tolerance(self.sign * a, self.sign * b, self.sign * self.limit(a)))

    def require_it_can_fail(self) -> None:
        """For a yes/no column, whose rate cannot move by more than 1."""
        if self.tolerance >= 1 and not self.is_ratio:
            raise InputError(
                _(
                    "{column} is a yes/no column, so a tolerance of {amount} is {points:g} "
                    "percentage points and could never fail; one percentage point is 0.01 or 1%",
                    column=self.column,
                    amount=self.amount,
                    points=100 * self.tolerance,
                )
            )

    def needs_direction(self) -> InputError:
        return InputError(
            _(
                "{guard.column} is numeric, so say which way is better: "
                "{guard}:higher or {guard}:lower",
                guard=self,
            )
        )

    def __str__(self) -> str:
        return f"{self.column}:{self.amount}" + (f":{self.better}" if self.better else "")


@dataclass(frozen=True)
class Unit:
    """The column that says which rows are one user's or one case's.

    A unit's rows in an arm are averaged. If `summed`, numbers are added and a yes/no is any yes.
    """

    column: str
    summed: bool = False

    def __post_init__(self) -> None:
        _require_column(self.column, "lower")
        vars(self).update(summed=bool(self.summed))

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read `COLUMN` or `COLUMN:sum`."""
        column, _colon, last = text.rpartition(":")
        return cls(column.strip(), True) if fold(last) == "sum" and column else cls(text.strip())

    def __str__(self) -> str:
        return f"{self.column}:sum" if self.summed else self.column


def split_direction(text: str) -> tuple[str, Better | None]:
    rest, _colon, last = text.rpartition(":")
    if rest and fold(last) in DIRECTIONS:
        return rest.strip(), DIRECTIONS[fold(last)]
    return text.strip(), None


def one_direction(column: str, *said: Better | None) -> Better | None:
    if {"higher", "lower"} <= set(said):
        raise InputError(_("{column} is said to be better both higher and lower", column=column))
    return next(filter(None, said), None)


def _require_column(column: str, better: str) -> None:
    if not isinstance(column, str) or not column:
        raise InputError(_("a metric, a guardrail or a unit needs a column name"))
    if better not in ("higher", "lower"):
        raise InputError(_("a column is better when 'higher' or 'lower', not {way!r}", way=better))
