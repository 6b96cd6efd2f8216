"""What a metric's or a guardrail's cells are worth."""

from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from loopr_lab.language import _
from loopr_lab.verdict.columns import DecimalMark
from loopr_lab.verdict.reading.groups import varied, with_numbers
from loopr_lab.verdict.reading.layout import Layout
from loopr_lab.verdict.reading.number_cells import MARKS
from loopr_lab.verdict.reading.table import Table
from loopr_lab.verdict.reading.words import is_blank, is_word, yes_or_no


class Values(NamedTuple):
    """How to read a column in a frame of groups. `mean` reads single rows too."""

    mean: pl.Expr  # null for a blank
    variance: pl.Expr
    is_yes_no: bool


def read_values(
    layout: Layout, column: str, groups: pl.DataFrame, decimal: DecimalMark | None
) -> Values:
    """Only the groups that are `counted` must make sense. The rest may show the decimal mark."""
    table, cell, no_spread = layout.table, pl.col(column).cast(pl.String), pl.lit(0.0)
    is_varied = column in varied(layout)
    if not is_varied:
        counted = groups.filter("counted")
        if all(map(is_word, counted[column].unique())):
            return Values(_answers(table, column, counted), no_spread, True)
        frame = groups.lazy().with_columns(cell=column)
        groups = with_numbers(frame, column).collect()

    counted = groups.filter("counted")
    is_number = pl.col(f"{column} fits point") | pl.col(f"{column} fits comma")
    beyond_0_and_1 = counted.filter(is_number, cell.is_null())["row"]
    if beyond_0_and_1.is_empty():
        return Values(_answers(table, column, counted), no_spread, True)
    _require_numbers(layout, column, counted.filter(~is_number), beyond_0_and_1[0])
    numbers = counted.filter(is_number)
    _require_one_unit(table, column, numbers)
    is_typed = table.sample[column].dtype.is_numeric()
    decimal = "point" if is_typed else decimal or table.decimal
    mean = f"{column} {_decimal_mark(table, column, numbers, groups.filter(is_number), decimal)}"
    if is_varied:
        return Values(pl.col(mean), pl.col(f"{mean} variance"), False)
    worth = numbers.unique("cell")
    return Values(cell.replace_strict(worth["cell"], worth[mean], default=None), no_spread, False)


def _answers(table: Table, column: str, counted: pl.DataFrame) -> pl.Expr:
    answers = {}
    for cell, row in _first_rows(counted, column):
        if not is_word(cell):
            problem = _("is not yes or no (sim/não, yes/no, true/false, 1/0), nor a number")
            raise table.cell_error(column, row, problem)
        answers[cell] = yes_or_no(cell)
    blanks = counted.filter(
        ~pl.col(column).is_in([c for c in answers if answers[c]]).fill_null(False)
    )
    if {*answers.values()} - {None} == {1} and len(blanks):
        problem = _(
            "is one of {count:,} blank cells in a column that says yes and never says no. "
            "If a blank means no, fill in the blanks with no",
            count=blanks["rows"].sum(),
        )
        raise table.cell_error(column, blanks["row"][0], problem)
    text = pl.col(column).cast(pl.String)
    return text.replace_strict(answers, default=None, return_dtype=pl.Float64)


def _first_rows(groups: pl.DataFrame, column: str) -> Iterator[tuple[str, int]]:
    """Each distinct cell, with the first row that has it."""
    cells = groups.select(column, "row").drop_nulls()
    return cells.unique(column, keep="first", maintain_order=True).iter_rows()


def _require_numbers(layout: Layout, column: str, words: pl.DataFrame, number_row: int) -> None:
    table = layout.table
    if column not in layout.directed:
        problem = _(
            "is not yes or no (sim/não, yes/no, true/false, 1/0). A numeric guardrail must say "
            "which way is better, with :higher or :lower"
        )
        raise table.cell_error(column, number_row, problem)
    for cell, row in _first_rows(words, column):
        if not is_blank(cell):
            problem = _("is not a number, but the column holds one in row {row}")
            raise table.cell_error(column, row, problem.format(row=table.number(number_row)))


def _require_one_unit(table: Table, column: str, numbers: pl.DataFrame) -> None:
    units = numbers.select("row", unit=f"{column} unit")
    # A bare 5 beside $5 is five dollars. Beside 5% it could be 5% or 500%.
    units = units if "%" in units["unit"] else units.drop_nulls()
    rows = units.unique("unit", keep="first", maintain_order=True)["row"]
    if len(rows) > 1:
        problem = _("is not in the same unit as row {row}", row=table.number(rows[0]))
        raise table.cell_error(column, rows[1], problem)


def _decimal_mark(
    table: Table,
    column: str,
    numbers: pl.DataFrame,
    everywhere: pl.DataFrame,
    decimal: DecimalMark | None,
) -> DecimalMark:
    marks = [decimal] if decimal else list(MARKS)
    misfits = {mark: numbers.filter(~pl.col(f"{column} fits {mark}"))["row"] for mark in marks}
    if not (fitting := [mark for mark in marks if misfits[mark].is_empty()]):
        mark = max(marks, key=lambda mark: misfits[mark][0])
        problem = _("does not have the decimal mark {mark!r} that the column is read with")
        raise table.cell_error(column, misfits[mark][0], problem.format(mark=MARKS[mark][0]))
    ambiguous = numbers.filter(f"{column} ambiguous")["row"]
    if len(fitting) > 1 and len(ambiguous):
        fitting = [mark for mark in marks if everywhere[f"{column} fits {mark}"].all()]
        if len(fitting) != 1:
            problem = _(
                "is ambiguous: its mark could be for decimals or for thousands. "
                "Say which with --decimal point or --decimal comma"
            )
            raise table.cell_error(column, ambiguous[0], problem)
    return fitting[0]
