"""Which of a table's rows count, and for which arm."""

from collections.abc import Callable
from datetime import date
from typing import Any, TypeVar

import polars as pl

from loopr_lab.errors import InputError
from loopr_lab.language import _
from loopr_lab.verdict.columns import DEFAULT_VARIANT, Columns
from loopr_lab.verdict.counts import NO_ARM, NO_DATE, OUTSIDE
from loopr_lab.verdict.reading.arms import MOST_ARMS, arm_key, choose_arms
from loopr_lab.verdict.reading.days import DayError, guess_days, is_day, read_days
from loopr_lab.verdict.reading.groups import count_groups, keyed_rows
from loopr_lab.verdict.reading.layout import Layout
from loopr_lab.verdict.reading.repeats import hashes, require_no_repeats
from loopr_lab.verdict.reading.sources import with_table
from loopr_lab.verdict.reading.table import name_key
from loopr_lab.verdict.reading.tallies import Window
from loopr_lab.verdict.reading.values import read_values
from loopr_lab.verdict.reading.words import is_blank, is_word
from loopr_lab.verdict.rules import Rules

T = TypeVar("T")


def with_layout(source: Any, rules: Rules, columns: Columns, use: Callable[[Layout], T]) -> T:
    """Open `source`, find the columns that the rules name, and `use` them."""
    wanted = (columns.variant or DEFAULT_VARIANT, *rules.columns)
    return with_table(
        source, lambda table: use(Layout.find(table, rules, columns)), columns.sheet, wanted
    )


def read_window(layout: Layout, rules: Rules, columns: Columns) -> Window:
    watched = hashes(layout)
    rows, kept = keyed_rows(layout, **watched), None
    if layout.unit:
        unit = layout.table.text(layout.unit).str.strip_chars()
        kept = keyed_rows(layout, unit=unit, **watched).collect(engine="streaming")
        rows = kept.lazy()
    groups, hashed = count_groups(layout, rows, list(watched))
    groups = _with_dates(layout, _with_arms(layout, _without_headers(layout, groups)), columns)

    has_arm = pl.col("key") != ""
    within = pl.col("date").is_between(rules.start or date.min, rules.end or date.max)
    inside = within.fill_null(not (rules.start or rules.end))
    in_window = groups.filter(has_arm, inside)
    if in_window.is_empty():
        _require_rows(layout, groups)
    labels = in_window["label"].unique(maintain_order=True).to_list()
    a, b = choose_arms(_place(layout, layout.arm), labels, set(groups["key"].unique()), rules)
    groups = groups.with_columns(
        counted=has_arm & inside & pl.col("key").is_in([a, b]), is_b=pl.col("key") == b
    )
    counted = groups.filter("counted")
    values = [read_values(layout, c, groups, columns.decimal) for c in layout.values.values()]
    require_no_repeats(layout, hashed, counted, values[0].mean)

    reason = pl.when(~within).then(pl.lit(OUTSIDE)).when(has_arm & ~inside).then(pl.lit(NO_DATE))
    # Other days are no news, unless they are all that there is.
    left_out = groups.filter(~pl.col("counted"), within.fill_null(True) | in_window.is_empty())
    left_out = left_out.with_columns(label=reason.otherwise("label"))
    return Window(layout, rules, values, counted, left_out, kept)


def _without_headers(layout: Layout, groups: pl.DataFrame) -> pl.DataFrame:
    """Drop repeats of the header. Any other header means that columns have moved."""
    table, titles = layout.table, [*map(name_key, layout.table.header)]
    for column in layout.values.values():
        cells = groups[column].drop_nulls().unique()
        if not (names := [c for c in cells if not is_word(c) and name_key(c) in titles]):
            continue
        rows = table.frame.with_row_index("row").filter(table.text(column).is_in(names))
        for row, *header in rows.collect().iter_rows():
            found = [name_key(str(cell or "")) for cell in header]
            if found == titles:
                groups = groups.filter(pl.col("row") != row)
            elif len({*found} & {*titles} - {""}) > 1:
                problem = _(
                    "is in a second header, whose columns are not those of the first. "
                    "Give both exports the same columns, in the same order"
                )
                raise table.cell_error(column, row, problem)
    return groups


def _with_arms(layout: Layout, groups: pl.DataFrame) -> pl.DataFrame:
    """Add each group's arm `key` and `label`, and drop empty rows."""
    spellings = groups["arm"].unique(maintain_order=True)
    if len(spellings) > MOST_ARMS:
        problem = _(
            "{where} has over {most} different values, so it cannot be the arms. "
            "Name the column of arms with --variant-col"
        )
        raise InputError(problem.format(where=_place(layout, layout.arm), most=MOST_ARMS))
    keys = {raw: arm_key(raw) for raw in spellings}
    label_of_key = {key: raw.strip() for raw, key in reversed(keys.items())} | {"": NO_ARM}
    groups = groups.with_columns(key=pl.col("arm").replace(keys))
    groups = groups.with_columns(label=pl.col("key").replace(label_of_key))
    day, answer = (pl.col(c).str.strip_chars().fill_null("") for c in ("day", layout.metric))
    return groups.filter((pl.col("key") != "") | (day != "") | ~answer.is_in(["", "NaN"]))


def _with_dates(layout: Layout, groups: pl.DataFrame, columns: Columns) -> pl.DataFrame:
    """Add each group's `date`. A row with no arm, such as a total, need not have one."""
    written = groups.drop_nulls("day").unique(["day", "key"], keep="first", maintain_order=True)
    first_rows: dict[str, int] = {}
    for cell, key, row in written.select("day", "key", "row").iter_rows():
        if cell not in first_rows and not is_blank(cell) and (key or is_day(cell)):
            first_rows[cell] = row
    try:
        is_guessed = layout.is_day_guessed
        days = guess_days(first_rows) if is_guessed else read_days(first_rows, columns.date_format)
    except DayError as error:
        assert layout.day
        cell, problem = error.args
        raise layout.table.cell_error(layout.day, first_rows[cell], problem) from None
    return groups.with_columns(
        date=pl.col("day").replace_strict(days, default=None, return_dtype=pl.Date)
    )


def _require_rows(layout: Layout, groups: pl.DataFrame) -> None:
    """An empty window is a short sample, but a file with no usable row is a failed export."""
    dates = groups.filter(pl.col("key") != "")["date"]
    if groups.is_empty():
        raise InputError(_("{file} has no rows below its header", file=layout.table.name))
    if not dates.count():
        column = layout.day if layout.day and len(dates) else layout.arm
        raise InputError(_("{where} is blank in every row", where=_place(layout, column)))


def _place(layout: Layout, column: str) -> str:
    return _("{file}, column {column},", file=layout.table.name, column=layout.table.title(column))
