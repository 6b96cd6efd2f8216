"""A table of raw cells, whatever it came from."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any

import polars as pl

from loopr_lab.errors import InputError
from loopr_lab.files import fold
from loopr_lab.language import _
from loopr_lab.verdict.columns import DecimalMark

TITLE_ROWS = 100  # how far down the header may be
SAMPLE_ROWS = 1000
SHOWN = 60  # characters of a cell, in a message


@dataclass(frozen=True)
class Table:
    """`frame` names its columns by position, "0", "1"..., as a header may repeat or lack names."""

    name: str
    header: Sequence[str]
    frame: pl.LazyFrame
    first_row: int = 0  # what the user's own tool calls the first row of `frame`
    decimal: DecimalMark | None = None  # if the format itself settles it
    top: pl.LazyFrame | None = None  # a quicker way to the first rows than `frame`

    @cached_property
    def sample(self) -> pl.DataFrame:
        return (self.frame if self.top is None else self.top).head(SAMPLE_ROWS).collect()

    def has(self, name: str) -> bool:
        return name_key(name) in map(name_key, self.header)

    def find(self, name: str, advice: str = "") -> str:
        """The frame's name for the column that the user calls `name`."""
        keys = [name_key(title) for title in self.header]
        if (count := keys.count(name_key(name))) == 1:
            return str(keys.index(name_key(name)))
        if count:
            problem = _("{file} has {count} columns named {name!r}; rename one")
        else:
            problem = _("{file} has no column {name!r}{hint}. Its columns are {columns}")
        hint, columns = nearest(name, self.header), quoted_names(self.header)
        problem = problem.format(file=self.name, count=count, name=name, hint=hint, columns=columns)
        raise InputError(f"{problem}. {advice}" if advice and not count else problem)

    def title(self, column: str) -> str:
        return self.header[int(column)].strip()

    def text(self, column: str) -> pl.Expr:
        """A column's cells as text. Bytes, which is how databases export a UUID, are in hex."""
        cell = pl.col(column)
        is_bytes = self.sample.schema[column] == pl.Binary
        return cell.bin.encode("hex") if is_bytes else cell.cast(pl.String)

    def number(self, row: int) -> str:
        return str(self.first_row + row)

    def cell_error(self, column: str, row: int, problem: str) -> InputError:
        """An error that shows the cell, and where to find it."""
        cell = self.frame.select(self.text(column)).slice(row, 1).collect().item() or ""
        place = _(
            "{file}, row {row}, column {column}",
            file=self.name,
            row=self.number(row),
            column=self.title(column),
        )
        return InputError(f"{place}: {cell[:SHOWN]!r} {problem}")


def frame_of(columns: Sequence[pl.Series]) -> pl.LazyFrame:
    return pl.LazyFrame({str(position): cells for position, cells in enumerate(columns)})


def series_of(cells: Sequence[Any]) -> pl.Series:
    """A column of Python values. If they are of several types, it is text."""
    types = {*map(type, cells)} - {type(None)}
    if types == {float}:
        numbers = pl.Series(cells, dtype=pl.Float64)
        whole = numbers.cast(pl.Int64, strict=False)
        return whole if whole.eq_missing(numbers).all() else numbers
    texts = cells if types == {str} else [*map(_as_text, cells)]
    try:
        return pl.Series(texts, dtype=pl.String)
    except UnicodeEncodeError:  # half an emoji, where a model's answer was cut short
        return pl.Series([text and text.encode(errors="replace").decode() for text in texts])


def _as_text(cell: Any) -> str | None:
    """A number is written with no decimal mark, so that the text around it cannot change it."""
    if isinstance(cell, float | Decimal):
        sign, digits, exponent = Decimal(str(cell)).normalize().as_tuple()
        if isinstance(exponent, int):
            whole = "-" * sign + "".join(map(str, digits))
            return whole + "0" * exponent if exponent >= 0 else f"{whole}e{exponent}"
    return None if cell is None else str(cell)


def name_key(name: str) -> str:
    """What is left of a name without its case, accents, spaces and joining marks."""
    return re.sub(r"[\s_\-\ufeff]", "", name.lower() if name.isascii() else fold(name))


def name_words(name: str) -> str:
    """The words of `sentAt`, `Sent at` or `sent_at`, folded, with spaces between them."""
    return " ".join(re.findall(r"[a-z]+", fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))))


def header_score(row: Sequence[str], wanted: Sequence[str]) -> tuple[int, int]:
    """The header is the first row with the most wanted names or, if in doubt, the most words."""
    keys = {*map(name_key, row)}
    found = len(keys & {*map(name_key, wanted)})
    return found, 0 if found > 1 else sum(any(map(str.isalpha, key)) for key in keys)


def nearest(name: str, names: Sequence[str]) -> str:
    import difflib

    by_key = {name_key(known): known.strip() for known in names}
    close = difflib.get_close_matches(name_key(name), by_key, n=1)
    return _(" (did you mean {name!r}?)", name=by_key[close[0]]) if close else ""


def quoted_names(names: Sequence[str], most: int = 30) -> str:
    shown = [repr(name.strip()[:SHOWN]) for name in names if name.strip()]
    return ", ".join(shown[:most]) + (", …" if len(shown) > most else "") or "–"
