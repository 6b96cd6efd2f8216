"""Delimited text: CSV and its relatives."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TextIO

import polars as pl

from loopr_lab.errors import InputError
from loopr_lab.language import _
from loopr_lab.verdict.reading.table import SAMPLE_ROWS, TITLE_ROWS, Table, header_score, name_key

SEPARATORS = ",;\t|"
BATCH_ROWS = 100_000
LONGEST_CELL = 10_000_000  # characters; a model's whole answer may be one cell
MOST_ODD_NOTES = 2


class Header(NamedTuple):
    cells: list[str]
    separator: str
    row: int  # counted from 1, as in a spreadsheet
    lines: int  # from the top of the file to the header's end; a quoted cell may span several

    @property
    def other_separators(self) -> str:
        return SEPARATORS.replace(self.separator, "")


def open_delimited(
    name: str, top: str, lines: TextIO, large: Path | bytes | None, wanted: Sequence[str]
) -> Iterator[Table]:
    """Ways to read the file, fastest first. Polars raises on one that the file is too odd for.

    The last parses row by row, and can say which row is wrong. A small file needs no other.
    """
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_CELL))
    header = _find_header(name, top, wanted)
    # Polars misreads these two without raising: bare CR line ends, and a space before a quote.
    if large and not (re.search(r"\r[^\n]", top) or re.search(f'[{header.separator}] "[^"]', top)):
        yield from _scans(name, large, header)
    keys = [*map(name_key, header.cells)]
    arm = next((keys.index(key) for key in map(name_key, wanted) if key in keys), 0)
    rows = _rows(name, list(islice(lines, header.lines, None)), header, arm)
    schema = {str(position): pl.String for position in range(len(keys))}
    batches = iter(lambda: list(islice(rows, BATCH_ROWS)), [])
    frames = [pl.DataFrame(batch, schema, orient="row") for batch in batches]
    frame = pl.concat([pl.DataFrame(schema=schema), *frames]).lazy()
    yield Table(name, header.cells, frame, header.row + 1)


def _find_header(name: str, text: str, wanted: Sequence[str]) -> Header:
    candidates = []
    lines = list(islice(io.StringIO(text, newline=""), 10 * TITLE_ROWS))
    for separator in [s for s in SEPARATORS if s in text] or ",":
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        with suppress(csv.Error):  # with the wrong separator, a quote may never close
            for row, cells in enumerate(islice(reader, TITLE_ROWS), 1):
                candidates.append(Header(cells, separator, row, reader.line_num))
    if not any(candidate.cells for candidate in candidates):
        raise InputError(_("{file} is empty", file=name))
    return max(sorted(candidates, key=lambda c: c.row), key=lambda c: header_score(c.cells, wanted))


def _scans(name: str, data: Path | bytes, header: Header) -> Iterator[Table]:
    from loopr_lab.verdict.reading import shape  # a small file is spared NumPy's import

    width = len(header.cells)
    with io.BytesIO(data) if isinstance(data, bytes) else data.open("rb") as file:
        list(islice(file, header.lines))
        start = file.tell()
        if not shape.is_regular(file, header.separator, header.other_separators, width):
            return
        # Asked for a file's first rows, Polars takes a time that grows with the file.
        file.seek(0)
        top = file.read(start) + shape.first_lines(file, SAMPLE_ROWS)
    # One column too many, whose cast raises if any row spills into it.
    no_spill = pl.col(str(width)).cast(pl.Enum([])).is_null()
    for encoding in ("utf8", "utf8-lossy"):
        scan = partial(
            pl.scan_csv,
            has_header=False,
            separator=header.separator,
            skip_lines=header.lines,
            schema={str(position): pl.String for position in range(width + 1)},
            missing_columns="insert",
            encoding=encoding,
            glob=False,
        )
        checked, first = scan(data).filter(no_spill).drop(str(width)), scan(top).drop(str(width))
        yield Table(name, header.cells, checked, header.row + 1, top=first)


def _rows(name: str, lines: list[str], header: Header, arm: int) -> Iterator[list[str | None]]:
    """The rows below the header, at its width. A row whose cells may have slid is an error."""
    width, arms = len(header.cells), set[str | None]()
    first_row_of_width: dict[int, int] = {}
    keeps_blank_ends, odd_notes, spans = False, 0, {}
    for row, cells, span in _records(name, lines, header):
        if len(cells) != width:
            split = 1 + max(map(span[0].count, header.other_separators))
            words = re.findall(r'[^\s,;|"]+', cells[0]) if len(cells) == 1 else []
            is_squeezed = len(words) > width / 2 and not arms.isdisjoint(words)  # a row in one cell
            odd_notes += is_squeezed or split > max(len(cells), width / 2)
            if len(cells) < width <= split or odd_notes > MOST_ODD_NOTES:
                raise _error(name, row, _("the separator changes here. Were two exports joined?"))
        if any(cells[width:]):
            raise _ragged(name, row, len(cells), width)
        if len(cells) > width / 2 and any(cells):  # anything shorter is a note
            first_row_of_width.setdefault(len(cells), row)
            keeps_blank_ends |= len(cells) >= width and not cells[-1]
        if len(span) > 1:
            spans[row] = [line.split(header.separator) for line in span]
        padded = [cell or None for cell in cells[:width]] + [None] * (width - len(cells))
        arms.add(padded[arm])
        yield padded

    for row, parts in spans.items():
        if sum(len(p) > max(arm, width / 2) and p[arm].strip('" \r\n') in arms for p in parts) > 1:
            problem = _("a stray quote joins {count} rows into one cell. Remove it, or double it")
            raise _error(name, row, problem.format(count=len(parts)))
    # Some programs drop the blank cells that end a row, or add one, but they do it in every row.
    if keeps_blank_ends and len(first_row_of_width) > 1:
        odd = next(cells for cells in first_row_of_width if cells != width)
        raise _ragged(name, first_row_of_width[odd], odd, width)


def _records(
    name: str, lines: list[str], header: Header
) -> Iterator[tuple[int, list[str], list[str]]]:
    """Each row's number, its cells, and the lines that it spans."""
    # Spaces after a row's last quote would be an error in strict mode.
    body = (line.rstrip(" \r\n") + "\n" for line in lines)
    reader = csv.reader(body, delimiter=header.separator, skipinitialspace=True, strict=True)
    row, start = header.row, 0
    try:
        for row, cells in enumerate(reader, header.row + 1):
            yield row, cells, lines[start : reader.line_num]
            start = reader.line_num
    except csv.Error as error:
        raise _error(name, row + 1, _("a quote is out of place ({why})", why=error)) from None


def _ragged(name: str, row: int, cells: int, width: int) -> InputError:
    problem = _(
        "it has {cells} cells and the header has {width}, so its values may be under the wrong "
        "columns. Look for a lost cell, or a separator outside quotes"
    )
    return _error(name, row, problem.format(cells=cells, width=width))


def _error(name: str, row: int, problem: str) -> InputError:
    return InputError(_("{file}, row {row}: {problem}", file=name, row=str(row), problem=problem))
