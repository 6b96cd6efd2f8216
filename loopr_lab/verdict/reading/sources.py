"""Opening whatever the user has as a table. A file's kind is told by its bytes, not its name."""

import io
import os
import re
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import Any, TypeVar

import polars as pl

from loopr_lab.errors import InputError
from loopr_lab.files import decode, typed_path
from loopr_lab.language import _
from loopr_lab.verdict.reading.delimited import open_delimited
from loopr_lab.verdict.reading.json_lines import open_json_lines
from loopr_lab.verdict.reading.table import Table, frame_of, series_of

PARQUET = b"PAR1"
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # xlsx and ods; xls
JSON = re.compile(r'([#/`].*\n)*\s*(\[\s*)?\{\s*"')
HEAD_BYTES = 1 << 20  # a text of this size is large, and worth handing to Polars

T = TypeVar("T")


def with_table(
    source: Any, use: Callable[[Table], T], sheet: str | None, wanted: Sequence[str] = ()
) -> T:
    """Open `source` and `use` it. The `wanted` columns, the arms' first, find the header."""
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else "DataFrame"
    tables, cause = _open(name, source, sheet, wanted), ""
    while True:
        try:
            if (table := next(tables, None)) is None:
                raise _unreadable(name, cause)
            return use(table)
        except pl.exceptions.PolarsError as error:
            cause = str(error).partition("\n")[0]


def _open(name: str, source: Any, sheet: str | None, wanted: Sequence[str]) -> Iterator[Table]:
    """The source as a table, in each way that is worth trying."""
    if not isinstance(source, str | os.PathLike):
        yield _open_frame(name, source)
        return
    path = typed_path(source).absolute()
    try:
        with path.open("rb") as file:
            head = file.read(HEAD_BYTES)
            data = path if path.is_file() else head + file.read()  # a pipe can be read only once
    except OSError as error:
        raise _unreadable(name, _(error.strerror or "")) from None
    if head.startswith(PARQUET):
        yield _open_frame(name, pl.scan_parquet(data, glob=False))
    elif head.startswith(WORKBOOKS):
        from loopr_lab.verdict.reading.workbook import open_workbook

        yield open_workbook(name, _whole(data), wanted, sheet)
    else:
        if not _is_utf8(head):
            data = decode(_whole(data), name).encode()
            head = data[:HEAD_BYTES]
        # From here on, a byte that is not UTF-8 spoils only its own cell.
        top = head.decode("utf-8-sig", errors="replace")
        open_text = open_json_lines if JSON.match(top) else open_delimited
        lines = io.TextIOWrapper(
            io.BytesIO(data) if isinstance(data, bytes) else data.open("rb"),
            "utf-8-sig",
            errors="replace",
            newline="",
        )
        with lines:
            yield from open_text(
                name, top, lines, data if len(head) == HEAD_BYTES else None, wanted
            )


def _whole(data: Path | bytes) -> bytes:
    return data if isinstance(data, bytes) else data.read_bytes()


def _is_utf8(head: bytes) -> bool:
    try:
        return "\0" not in head.decode()[:100]
    except UnicodeDecodeError as error:
        return error.end == HEAD_BYTES  # only a letter cut in two


def _unreadable(name: str, cause: str) -> InputError:
    return InputError(_("cannot read {file}: {cause}", file=name, cause=cause))


def _open_frame(name: str, frame: Any) -> Table:
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        header = frame.collect_schema().names()
        columns = (pl.nth(position).alias(str(position)) for position in range(len(header)))
        return Table(name, header, frame.lazy().select(columns))
    if not hasattr(frame, "columns") or not hasattr(frame, "iloc"):
        raise InputError(_("give a path or a DataFrame, not a {kind}", kind=type(frame).__name__))
    indexes = [level for level in frame.index.names if level is not None and level not in frame]
    frame = frame.reset_index(indexes) if indexes else frame
    cells = [_from_pandas(column) for _title, column in frame.items()]
    return Table(name, [str(title) for title in frame.columns], frame_of(cells))


def _from_pandas(column: Any) -> pl.Series:
    """Polars' own conversion needs pyarrow, and refuses columns of mixed types."""
    if column.dtype.kind == "M" and column.dtype.type is not date:
        return pl.Series(column.dt.tz_localize(None).to_numpy("datetime64[us]"))
    if column.dtype.kind == "f":
        return pl.Series(column.to_numpy(float, na_value=float("nan")), nan_to_null=True)
    if column.dtype.kind in "biu" and not column.hasnans:
        return pl.Series(column.to_numpy())
    if getattr(column.dtype, "storage", None) == "pyarrow" and column.dtype.type is str:
        return pl.Series(column)  # no copy
    return series_of(column.astype(object).where(column.notna(), None).tolist())
