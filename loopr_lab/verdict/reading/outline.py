"""What a form needs to know about a file before there are any rules."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from loopr_lab.verdict.reading.arms import MOST_ARMS, arm_key
from loopr_lab.verdict.reading.date_columns import likely_day
from loopr_lab.verdict.reading.sources import WORKBOOKS, with_table
from loopr_lab.verdict.reading.table import Table
from loopr_lab.verdict.reading.words import is_word
from loopr_lab.verdict.reading.workbook import read_sheets


class Outline(NamedTuple):
    columns: Sequence[str] = ()
    numeric: Sequence[str] = ()  # those whose first rows are not all yes, no or blank
    day: str = ""


def sheet_names(path: Path) -> list[str]:
    """A workbook's sheets that are not empty. Other files have none."""
    with path.open("rb") as file:
        if not file.read(4).startswith(WORKBOOKS):
            return []
    return [title for title, rows in read_sheets(path.name, path.read_bytes()).items() if rows]


def outline_of(path: Path, sheet: str | None, expected: Sequence[str]) -> Outline:
    def look(table: Table) -> Outline:
        titles = {cells.name: table.title(cells.name) for cells in table.sample}
        numeric = [
            t for c, t in titles.items() if not all(is_word(str(x or 0)) for x in table.sample[c])
        ]
        columns = [*filter(None, dict.fromkeys(titles.values()))]
        return Outline(columns, numeric, titles.get(likely_day(table) or "", ""))

    return with_table(path, look, sheet, expected)


def arm_labels(path: Path, column: str, sheet: str | None) -> list[str]:
    """One spelling of each label in `column`, in alphabetical order."""

    def spellings(table: Table) -> list[str]:
        cells = table.frame.select(table.text(table.find(column))).drop_nulls()
        return cells.unique(maintain_order=True).head(MOST_ARMS).collect().to_series().to_list()

    labels = {arm_key(cell): cell.strip() for cell in with_table(path, spellings, sheet, [column])}
    return [labels[key] for key in sorted(labels) if key]
