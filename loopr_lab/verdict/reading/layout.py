"""Which of a table's columns a verdict reads."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from loopr_lab.errors import InputError
from loopr_lab.language import _
from loopr_lab.verdict.columns import DEFAULT_DATE, DEFAULT_ID, DEFAULT_VARIANT, Columns
from loopr_lab.verdict.reading.date_columns import date_columns, likely_day, likely_period
from loopr_lab.verdict.reading.days import holds_days
from loopr_lab.verdict.reading.table import Table
from loopr_lab.verdict.rules import Rules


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
                day = guessed = likely_day(table) or likely_period(table)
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

    def by_other_dates(self) -> list[Self]:
        """The same layout under each other column that might say when."""
        used = (self.arm, self.day, self.id, self.unit, *self.values.values())
        others = (column for column in date_columns(self.table) if column not in used)
        return [replace(self, day=column, is_day_guessed=True) for column in others]
