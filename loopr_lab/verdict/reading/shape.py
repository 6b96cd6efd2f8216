"""A count of a large text's separators, since Polars reads broken rows as whole without a word."""

from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np

BLOCK_BYTES = 1 << 17  # a block and its masks fit in the processor's cache
QUOTE, LINE_END = b'"', ord("\n")
MOST_NOTES = 2  # in a block; more may be rows that are written in another way


def is_regular(body: BinaryIO, separator: str, others: str, width: int) -> bool:
    """Whether each row has `width` cells or is a short note, and no quotes enclose whole rows."""
    for block in _whole_rows(body):
        codes = np.frombuffer(block, np.uint8)
        separators, ends = codes == ord(separator), codes == LINE_END
        if QUOTE in block:
            outside = ~np.logical_xor.accumulate(codes == ord(QUOTE))
            if np.any(ends & ~outside):
                is_like_a_row = 1 + _count(separators, ends) > width / 2
                if np.any(_count(is_like_a_row, outside[ends]) > 1):
                    return False
            separators, ends = separators & outside, ends & outside
        # Totals are several times quicker than rows, and settle nearly every block.
        if np.count_nonzero(separators) != (width - 1) * np.count_nonzero(ends):
            cells = 1 + _count(separators, ends)
            other_cells = 1 + _count(np.isin(codes, [*others.encode()]), ends)
            is_note = np.maximum(cells, other_cells) <= width / 2
            if not ends[-1] or np.any((cells != width) & ~is_note):
                return False
            lengths = np.diff(np.flatnonzero(ends), prepend=-1)
            if np.count_nonzero((cells != width) & (lengths > len("\r\n"))) > MOST_NOTES:
                return False
    return True


def first_lines(body: BinaryIO, least: int) -> bytes:
    """Whole rows, in at least so many lines if there are that many."""
    lines = b""
    for block in _whole_rows(body):
        lines += block
        if (least := least - block.count(b"\n")) <= 0:
            break
    return lines


def _count(marks: Any, ends: Any) -> Any:
    """How many `marks` are set in each stretch, up to and including each of the `ends`."""
    return np.diff(np.searchsorted(np.flatnonzero(marks), np.flatnonzero(ends), "right"), prepend=0)


def _whole_rows(body: BinaryIO) -> Iterator[bytes]:
    """Blocks that end at a line end outside quotes."""
    while block := body.read(BLOCK_BYTES) + body.readline():
        lines, quotes = [block], QUOTE in block and block.count(QUOTE)
        while quotes % 2 and (line := body.readline()):
            lines.append(line)
            quotes += line.count(QUOTE)
        yield b"".join(lines if lines[-1].endswith(b"\n") else [*lines, b"\n"])
