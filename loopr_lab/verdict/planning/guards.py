"""Guardrails on a plan's page: a table's row, or a phrase like `reclamou: tolerance 0,01`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from loopr_lab.errors import InputError
from loopr_lab.files import fold
from loopr_lab.verdict.planning.text import (
    DIRECTIONS,
    NUMBER,
    REMARK,
    Line,
    has_fraction,
    read_direction,
    read_number,
)
from loopr_lab.verdict.terms import Guardrail

TOLERANCE = r"\btol(?:er[aâ]nc\w+)?\b"
HEADERS = {"tolerance": TOLERANCE, "base_rate": r"\bbase", "better": "better|melhor|direc"}

WAY = "(?:{})".format("|".join(DIRECTIONS.values()))
# Only whole phrases give a direction, because "at most 0.01 higher" means the opposite.
BETTER = re.compile(rf"(?:[:(,;]|when|quando) ?{WAY} ?(?:$|[),;.])|{WAY},? (?:\w+ )?(?:bett|melh)")
FALL = r"\b(?:fall|drop|decrease|cair|queda|diminuir)\b"
MAY_FALL = rf"\b(?:may|can|not|cannot|pode) {FALL} (?:by|more|at most|up to|ate|mais|no max|\d)"
DETAIL = rf"{TOLERANCE}|base|taxa|better|melhor|quanto|{WAY}"
NEXT_GUARD = re.compile(rf"(?:[;,·]| and| e) (?![^()]*\))(?!{DETAIL})", re.I)
NAME = re.compile(rf".*?(?=[:=(,≤<≥>±→]|\s[-–—]\s|{TOLERANCE}|{NUMBER.pattern}|\.?$)", re.I)
LABELLED = re.compile(rf"{TOLERANCE}(?:{REMARK.pattern}|[^\d(),;])*?(\S*\d.*?)(?:[();]|, |$)", re.I)
BASE_RATE = re.compile(rf"base\D*{NUMBER.pattern}", re.I)
# "2 standard errors", "10% relative" and "≥ 0.3" are no distance in the column's own units.
OTHER_UNITS = re.compile(r"relativ|standard|padr[aã]o|\d ?(?:se|ep|[x×σ])\b|[≥>]", re.I)


class Mention(NamedTuple):
    """What one place on the page says about one guardrail, still as text."""

    column: str
    tolerance: str = ""
    better: str = ""
    base_rate: str = ""

    def guardrail(self) -> Guardrail | None:
        """None if the tolerance has no number."""
        if not self.column:
            raise InputError("a guardrail needs its column's name, like `reclamou: 0.01`")
        said = REMARK.sub("", self.tolerance)
        if not NUMBER.search(said):
            return None
        if OTHER_UNITS.search(said):
            raise InputError(
                f"write how much worse {self.column} may get as a plain number, like 0.01, "
                f"not {said.strip(': ')!r}"
            )
        way = self.better.strip("-–—") or _implied_way(self.tolerance)
        better = read_direction(way) if way else None
        return Guardrail(self.column, read_number(said), better)


def table_headers(line: Line) -> list[str]:
    """What each column holds, if `line` heads a table of guardrails."""
    headers = [
        next((name for name, words in HEADERS.items() if re.search(words, fold(cell))), "column")
        for cell in line.cells
    ]
    has_values = NUMBER.search(REMARK.sub("", line.text))
    return headers if {"tolerance", "column"} <= set(headers) and not has_values else []


def row_mention(headers: list[str], line: Line) -> Mention:
    if any(line.cells[len(headers) :]):
        raise InputError("this row has more cells than its table has headers")
    cells: dict[str, str] = {}
    for header, cell in zip(headers, line.cells, strict=False):
        if header in cells and header != "column":
            raise InputError(f"this table has two columns for the {header.replace('_', ' ')}")
        cells.setdefault(header, cell)
    return Mention(cells.pop("column", ""), **cells)


def phrase_mentions(text: str) -> Iterator[Mention]:
    """Each guardrail in `reclamou 0.01, margem: tolerance 1% (higher is better)`."""
    for phrase in NEXT_GUARD.split(text):
        name = NAME.match(phrase)
        assert name  # it stops at the end, if not before
        rest = phrase[name.end() :]
        labelled, better = LABELLED.search(rest), BETTER.search(fold(rest))
        tolerance = labelled[1] if labelled else BASE_RATE.sub("", REMARK.sub("", rest))
        # "9 weeks" or "3 complaints" counts something else.
        is_count = re.search(r"\d [^\W\d]", tolerance) and not has_fraction(tolerance)
        way = better[0] if better else _implied_way(rest)
        yield Mention(name[0].strip(), "" if is_count else tolerance, way)


def _implied_way(text: str) -> str:
    """Higher for "may fall by 0.01". Other talk of a fall stays text, for an error to quote."""
    if re.search(MAY_FALL, fold(text)):
        return "higher"
    return text.strip(": ") if re.search(FALL, fold(text)) else ""
