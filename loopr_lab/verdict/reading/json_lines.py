"""JSON Lines: an object on each line. A nested value is the column `outer.inner`."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import polars as pl

from loopr_lab.errors import InputError
from loopr_lab.language import _
from loopr_lab.verdict.reading.table import SAMPLE_ROWS, Table, frame_of, series_of

MOST_CELLS = 50  # in the table, for each value in the file


def open_json_lines(
    name: str, _top: str, lines: TextIO, large: Path | bytes | None, wanted: Sequence[str]
) -> Iterator[Table]:
    """Ways to read the file, fastest first. The last can say which line is wrong."""
    if large:
        top = _parse(name, islice(lines, SAMPLE_ROWS))
        raw = large if isinstance(large, bytes) else large.read_bytes()
        is_flat = all(map(top.has, wanted)) and not any("." in title for title in top.header)
        if is_flat and not re.search(rb"\n\s*\n\{", raw):  # Polars would not count an empty line
            frame = pl.scan_ndjson(raw, schema=dict.fromkeys(top.header, pl.String))
            positions = {title: str(position) for position, title in enumerate(top.header)}
            yield Table(name, top.header, frame.rename(positions), 1, "point")
        lines.seek(0)
    yield _parse(name, lines)


def _parse(name: str, lines: Iterable[str]) -> Table:
    columns: dict[str, dict[int, Any]] = defaultdict(dict)
    row = 0
    for row, line in enumerate(lines, 1):
        try:
            record = json.loads(line.strip().lstrip("\ufeff") or "{}")
            for title, cell in _flattened(record):
                columns[title][row] = cell
        except (ValueError, AttributeError, RecursionError):
            problem = _("{file}, line {line}: JSON Lines needs one whole object on each line")
            raise InputError(problem.format(file=name, line=row)) from None
    # Keys that differ from line to line would make a table far larger than the file.
    room = MOST_CELLS * sum(map(len, columns.values())) // max(row, 1)
    kept = {*sorted(columns, key=lambda title: -len(columns[title]))[:room]}
    header = [title for title in columns if title in kept]
    cells = [series_of([*map(columns[title].get, range(1, row + 1))]) for title in header]
    return Table(name, header, frame_of(cells), 1, "point")


def _flattened(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
