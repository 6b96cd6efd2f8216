"""Which of a table's columns a verdict reads."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from loopr_lab.errors import InputError
from loopr_lab.language import _
from loopr_lab.verdict.columns import DEFAULT_DATE, DEFAULT_ID, DEFAULT_VARIANT, Columns
from loopr_lab.verdict.reading.days import holds_days
from loopr_lab.verdict.reading.table import Table, name_key
from loopr_lab.verdict.rules import Rules

# Dates that do not say when a row entered the test.
OTHER_DATES = re.compile(r"last|ultim|updat|atualiz|^end|fim|expir|venc|vers|model|birth|nasc")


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
            day = table.find(DEFAULT_DATE) if table.has(DEFAULT_DATE) else None
            if not (day and holds_days(table.sample[day], is_expected=True)):
                day = guessed = likely_day(table)  # in English, "data" may be anything

        # A row that is there twice adds no evidence to its unit's mean, but it does add to a sum.
        counts_rows = not rules.unit or rules.unit.summed
        has_id = columns.id or (columns.id is None and counts_rows and table.has(DEFAULT_ID))
        id_ = table.find(columns.id or DEFAULT_ID) if has_id else None
        numeric = frozenset(values[name] for name in directed)
        return cls(
            table, arm, day, bool(guessed), None if id_ == unit else id_, unit, values, numeric
        )


def likely_day(table: Table) -> str | None:
    """The first column with a date in nearly every row. One with gaps may depend on the result."""
    for cells in table.sample:
        name = name_key(table.title(cells.name))
        is_expected = bool(re.fullmatch(r"dat[ae]|day|dia|timestamp|ts", name))
        is_full = cells.null_count() <= len(cells) / 20
        if is_full and not OTHER_DATES.search(name) and holds_days(cells, is_expected):
            return cells.name
    return None
