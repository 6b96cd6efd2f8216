"""The columns that might say when a row entered the test, where the user has named none."""

import re

import polars as pl

from loopr_lab.verdict.reading.days import holds_days
from loopr_lab.verdict.reading.table import Table, name_words

DESCRIBES_THE_ARM = re.compile(r"\b(expir|venc|vers|model)")
NOT_THE_ENTRY = re.compile(r"\b(last|ultim|updat|atualiz|end\b|fim|birth|nasc)")
LAST_RESORT = re.compile(r"\b(sign|regist|cadastr|join|creat|cria|export|clos|status)")
NAMES_A_DAY = re.compile(r".*\bdate|(data|dt)\b.*|day|dia|.*timestamp|ts|.* (at|on|em|seen)")
PERIOD = r"(week|month|period|day|date|semana|mes|periodo|dia|data)"
NAMES_A_PERIOD = re.compile(rf"{PERIOD}( n\w*)?")
MAY_NAME_A_PERIOD = re.compile(
    rf"((?!per |por )\w+ )?({PERIOD}|cohort|coorte|wave|phase|fase)"
    r"( n\w*| id| index| (of|d[eoa]) .*)?"
)
MOST_PERIODS, LONGEST_PERIOD = 120, 16  # labels, and characters in one


def date_columns(table: Table) -> list[str]:
    """Every column of dates, or of periods under whatever labels: 3, 2026-W03 or Jan 2026."""
    return [
        cells.name
        for cells, name in _named(table)
        if _holds_dates(cells, name) or (MAY_NAME_A_PERIOD.fullmatch(name) and _holds_labels(cells))
    ]


def likely_day(table: Table) -> str | None:
    """The first column of dates that can be taken for the day of entry."""
    return next((cells.name for cells, name in _trusted(table) if _holds_dates(cells, name)), None)


def likely_period(table: Table) -> str | None:
    named = (cells for cells, name in _trusted(table) if NAMES_A_PERIOD.fullmatch(name))
    return next((cells.name for cells in named if _holds_labels(cells)), None)


def _named(table: Table) -> list[tuple[pl.Series, str]]:
    named = ((cells, name_words(table.title(cells.name))) for cells in table.sample)
    return [(cells, name) for cells, name in named if not DESCRIBES_THE_ARM.search(name)]


def _trusted(table: Table) -> list[tuple[pl.Series, str]]:
    """A column with gaps may depend on the result, as one named `last_seen` may."""
    full = [
        (cells, name)
        for cells, name in _named(table)
        if cells.null_count() <= len(cells) / 20 and not NOT_THE_ENTRY.search(name)
    ]
    return sorted(full, key=lambda column: bool(LAST_RESORT.search(column[1])))


def _holds_dates(cells: pl.Series, name: str) -> bool:
    return holds_days(cells, is_expected=bool(NAMES_A_DAY.fullmatch(name)))


def _holds_labels(cells: pl.Series) -> bool:
    if cells.dtype.is_nested() or cells.dtype in (pl.Binary, pl.Object, pl.Duration):
        return False
    labels = {*map(str, cells)}
    return len(labels) <= MOST_PERIODS and all(len(text) <= LONGEST_PERIOD for text in labels)
