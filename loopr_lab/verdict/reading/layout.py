"""Which of a table's columns a verdict reads."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import polars as pl

from loopr_lab.errors import InputError
from loopr_lab.language import _
from loopr_lab.verdict.columns import DEFAULT_DATE, DEFAULT_ID, DEFAULT_VARIANT, Columns
from loopr_lab.verdict.reading.days import holds_days
from loopr_lab.verdict.reading.table import Table, name_words
from loopr_lab.verdict.rules import Rules

# Dates that do not say when a row entered the test.
OTHER_DATES = re.compile(r"\b(last|ultim|updat|atualiz|end\b|fim|expir|venc|vers|model|birth|nasc)")
# Dates that say it only if the table has no better ones.
WEAK_DATES = re.compile(r"\b(sign|regist|cadastr|join|creat|cria|export|clos|status)")
NAMES_A_DAY = re.compile(r".*\bdate|(data|dt)\b.*|day|dia|.*timestamp|ts")
NAMES_A_PERIOD = re.compile(r"(week|month|period|day|date|semana|mes|periodo|dia|data)( n\w*)?")
MOST_PERIODS, LONGEST_PERIOD = 120, 16  # labels, and characters in one


@dataclass(frozen=True)
class Layout:
    table: Table
    arm: str
    day: str | None
    is_day_guessed: bool  # it then serves only to compare rows of the same period
    id: str | None
    unit: str | None
    values: Mapping[str, str]  # by the names in the rules, the metric first
    directed: frozenset[str]  # the values that may be numeric, as the better way is known

    @property
    def metric(self) -> str:
        return next(iter(self.values.values()))

    @classmethod
    def find(cls, table: Table, rules: Rules, columns: Columns) -> Self:
        advice = _("Name the column of arms with --variant-col")
        arm = table.find(columns.variant or DEFAULT_VARIANT, advice)
        values = {name: table.find(name) for name in rules.columns}
        unit = table.find(rules.unit.column) if rules.unit else None
        if len({arm, unit, *values.values()}) < len(values) + 2:
            raise InputError(
                _("the arms, the unit, the metric and each guardrail need a column of their own")
            )
        directed = {rules.metric.column, *(guard.column for guard in rules.guards if guard.better)}

        day = guessed = None
        if columns.date or rules.start or rules.end:
            advice = _("Name the column of dates with --date-col")
            if columns.date == "":
                raise InputError(_("a first or last day needs dates. {advice}", advice=advice))
            day = table.find(columns.date or DEFAULT_DATE, advice)
        elif columns.date is None:
            # In English, "data" may be anything.
            day = table.find(DEFAULT_DATE) if table.has(DEFAULT_DATE) else None
            if not (day and holds_days(table.sample[day], is_expected=True)):
                day = guessed = likely_day(table) or _likely_period(table)
                if day in (arm, unit, *values.values()):  # such as arms named by their period
                    day = guessed = None

        # A row that is there twice adds no evidence to its unit's mean, but it does add to a sum.
        counts_rows = not rules.unit or rules.unit.summed
        has_id = columns.id or (columns.id is None and counts_rows and table.has(DEFAULT_ID))
        id_ = table.find(columns.id or DEFAULT_ID) if has_id else None
        numeric = frozenset(values[name] for name in directed)
        return cls(
            table, arm, day, bool(guessed), None if id_ == unit else id_, unit, values, numeric
        )


def likely_day(table: Table) -> str | None:
    """The first column with a date in nearly every row."""
    dated = (c.name for c, name in _full(table) if holds_days(c, bool(NAMES_A_DAY.fullmatch(name))))
    return next(dated, None)


def _likely_period(table: Table) -> str | None:
    """A column of weeks or months, under whatever labels: 3, 2026-W03 or Jan 2026."""
    for cells, name in _full(table):
        if NAMES_A_PERIOD.fullmatch(name) and not cells.dtype.is_nested():
            labels = {*map(str, cells)}
            if len(labels) <= MOST_PERIODS and all(len(text) <= LONGEST_PERIOD for text in labels):
                return cells.name
    return None


def _full(table: Table) -> list[tuple[pl.Series, str]]:
    """The columns that might say when, and their names. One with gaps may depend on the result."""
    full = (cells for cells in table.sample if cells.null_count() <= len(cells) / 20)
    named = ((cells, name_words(table.title(cells.name))) for cells in full)
    usable = (column for column in named if not OTHER_DATES.search(column[1]))
    return sorted(usable, key=lambda column: bool(WEAK_DATES.search(column[1])))
