"""Summing up the rows that count: by arm and day and, if the rules name one, by unit."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import polars as pl

from loopr_lab.verdict.counts import Comparison, Mean, Rate, Tally
from loopr_lab.verdict.reading.groups import sizes
from loopr_lab.verdict.reading.layout import Layout
from loopr_lab.verdict.reading.units import one_row_each, paired
from loopr_lab.verdict.reading.values import Values
from loopr_lab.verdict.rules import Rules

DIGITS = 13  # a sum's last digits depend on the order of its terms, and a verdict must not
NOTHING = {"n": 0, "total": 0.0, "squares": 0.0}


@dataclass(frozen=True)
class Window:
    """The groups that count, each with `is_b` and `date`, and those that are left out."""

    layout: Layout
    rules: Rules
    values: Sequence[Values]  # in the order of the rules' columns
    counted: pl.DataFrame
    left_out: pl.DataFrame
    rows: pl.DataFrame | None  # every row, if the rules name a unit

    @property
    def days(self) -> list[date]:
        return sorted(self.counted["date"].drop_nulls().unique())

    def tally(self, until: date = date.max) -> Tally:
        so_far = (pl.col("date") <= until).fill_null(True)
        groups, left_out = self.counted.filter(so_far), Counter[str]()
        for label, rows in self.left_out.filter(so_far).select("label", "rows").iter_rows():
            left_out[label] += rows
        dates = [day for day in self.days if day <= until]
        first, last = (dates[0], dates[-1]) if dates else (None, None)
        guess = None
        if self.layout.day and self.layout.is_day_guessed:
            first, last, guess = None, None, self.layout.table.title(self.layout.day)

        parts, values, units, cases = groups, self.values, None, None
        if self.rows is not None and self.rules.unit:
            parts = one_row_each(self.layout, self.rows, groups, values, self.rules.unit.summed)
            parts, cases = paired(self.layout, parts, len(values))
            units = sizes(parts)
            values = [self._unit_values(parts, position) for position in range(len(values))]
        whole = self._compare(parts, values, pl.lit(None)).get(None) or self._columns(values, {})
        days = self._compare(parts, values, pl.col("date")) if dates and not cases else {}
        return Tally(whole, sizes(groups), dict(left_out), first, last, units, cases, days, guess)

    def _unit_values(self, units: pl.DataFrame, position: int) -> Values:
        is_whole = units[str(position)].is_in([0.0, 1.0]).all()
        return Values(
            pl.col(str(position)), pl.lit(0.0), self.values[position].is_yes_no and is_whole
        )

    def _compare(
        self, parts: pl.DataFrame, values: Sequence[Values], period: pl.Expr
    ) -> dict[Any, dict[str, Comparison]]:
        """The columns in each period."""
        moments = {str(i): _moments(v.mean, v.variance) for i, v in enumerate(values)}
        for name in parts.select("^difference .*$").columns:
            moments[name] = _moments(pl.col(name), pl.lit(0.0))
        arms: dict[Any, dict[bool, Any]] = {}
        sums = parts.group_by("is_b", period=period).agg(**moments).sort("period")
        for row in sums.iter_rows(named=True):
            arms.setdefault(row["period"], {})[row["is_b"]] = row
        return {period: self._columns(values, rows) for period, rows in arms.items()}

    def _columns(self, values: Sequence[Values], arms: dict[bool, Any]) -> dict[str, Comparison]:
        columns = {}
        for position, name in enumerate(self.layout.values):
            is_rate = values[position].is_yes_no
            a, b = (arms.get(is_b, {}).get(str(position), NOTHING) for is_b in (False, True))
            pairs = arms.get(True, {}).get(f"difference {position}")
            columns[name] = Comparison(
                _summary(is_rate, **a),
                _summary(is_rate, **b),
                pairs and _mean(**pairs),
                is_share=self.values[position].is_yes_no and not is_rate,
            )
        return columns


def _moments(mean: pl.Expr, variance: pl.Expr) -> pl.Expr:
    rows = pl.when(mean.is_not_null()).then("rows")
    n, total = rows.sum(), (rows * mean).sum()
    return pl.struct(n=n, total=total, squares=(rows * (variance + (mean - total / n) ** 2)).sum())


def _summary(is_rate: bool, n: int, total: float, squares: float) -> Rate | Mean:
    return Rate(round(total), n) if is_rate else _mean(n, total, squares)


def _mean(n: int, total: float, squares: float) -> Mean:
    is_constant = squares <= (total * 10**-DIGITS) ** 2 / max(n, 1)
    variance = None if n < 2 else 0.0 if is_constant else float(f"{squares / (n - 1):.{DIGITS}g}")
    return Mean(float(f"{total:.{DIGITS}g}"), n, variance)
