"""Markdown as a reader sees it, and numbers as people type them: 0.01, 0,01, 1%, 1 p.p."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Literal, NamedTuple

from loopr_lab.errors import InputError
from loopr_lab.files import fold
from loopr_lab.verdict.terms import Better

LONGEST_PAGE, LONGEST_LINE = 100_000, 2_000

UNSEEN = re.compile(r"(?<!\\)(?:<!--.*?(?:-->|\Z)|~~[^~\n]*~~)", re.S)
PARTS = re.compile(
    r"(?P<indent>[\s>]*)(?:(?P<heading>#+)|(?P<item>[-*+•]|\d+[.)])\s+(?:\[.\])?|)(?P<body>.*)"
)
UNDERLINE = re.compile(r"[\s|:]*[-=][-=\s|:]*")
EMPHASIS = r"[*`]|(?<![^\W_])_|_(?![^\W_])"
# Depths in the page's outline. Headings have 1 to 6, and an indented item has more than ITEM.
PARAGRAPH, INSIDE_PARAGRAPH, ITEM = 10, 11, 12

HUNDREDTHS = r"%|p\.?\s?p\b|per\s?cent|por\s?cento|points?\b|pontos?\b|pts?\b"
NUMBER = re.compile(
    r"(?<![\w.,])([-−+]?[.,]?\d+(?:[.,]\d+)*(?:e[-+]?\d{1,3})?)"
    rf"(?:\s*({HUNDREDTHS})|(?![.,]\d|\w))",
    re.I,
)
THOUSANDS = re.compile(r"\+?[1-9]\d{0,2}(?:[.,]\d{3})+")
REMARK = re.compile(r"\([^()]*\)")
DIRECTIONS: dict[Better, str] = {"higher": "higher|maior", "lower": "lower|menor"}

Kind = Literal["heading", "item", "header", "row", "text"]  # a header is a table's first row


class Line(NamedTuple):
    number: int
    kind: Kind
    depth: int
    cells: list[str]

    @property
    def text(self) -> str:
        return ": ".join(filter(None, self.cells))


def seen_lines(text: str) -> Iterator[Line]:
    """Each line that says something, without comments, struck-out text or emphasis."""
    if len(text) > LONGEST_PAGE or any(len(line) > LONGEST_LINE for line in text.split("\n")):
        raise InputError(f"a plan has at most {LONGEST_PAGE} characters, {LONGEST_LINE} to a line")
    lines = UNSEEN.sub(lambda unseen: "\n" * unseen[0].count("\n"), text).splitlines()
    for number, around in enumerate(zip(["", *lines], lines, [*lines[1:], ""], strict=False), 1):
        if re.search(r"[^\W_]", around[1]):
            yield _line(number, *around)


def escaped(text: str) -> str:
    """`text` on one line, as Markdown that shows it as it is."""
    return re.sub(rf"[\\|<\[~&$]|{EMPHASIS}", r"\\\g<0>", " ".join(text.split()))


def read_number(text: str) -> float:
    """The one number in `text`. A percentage is hundredths: 1% is 0.01."""
    digits, hundredths = _only_number(text)
    if len(re.findall("[.,]", digits)) > 1 or (THOUSANDS.fullmatch(digits) and not hundredths):
        raise InputError(
            f"{digits} could be a decimal or thousands; leave out thousands marks, "
            "or add a 0 to the decimals"
        )
    number = Decimal(digits.replace(",", ".").replace("−", "-"))
    return float(number / 100 if hundredths else number)


def read_count(text: str) -> int:
    """The one whole number in `text`, with or without thousands marks."""
    digits, hundredths = _only_number(re.sub(r"(?<=\d)\s(?=\d{3}\b)", "", text))
    whole = digits.isdigit() or THOUSANDS.fullmatch(digits)
    if hundredths or not whole or len(digits) > 20 or re.search(r"\d (k|mil+\w*)\b", text, re.I):
        raise InputError(f"write {text!r} as a whole number, in digits")
    return int(re.sub("[.,]", "", digits))


def read_direction(text: str) -> Better:
    said = [way for way, words in DIRECTIONS.items() if re.search(rf"\b({words})\b", fold(text))]
    if len(said) != 1:
        raise InputError(f"say which way is better with higher or lower, not {text!r}")
    return said[0]


def has_fraction(text: str) -> bool:
    """Whether `text` holds a decimal or a percentage, as a rate's tolerance would be."""
    return any(unit or not digits.isdigit() for digits, unit in NUMBER.findall(text))


def number_text(value: float) -> str:
    """`value` as `read_number` reads it back."""
    text = format(Decimal(str(value)).normalize(), "f")
    return text + "0" if THOUSANDS.fullmatch(text) else text


def _line(number: int, above: str, line: str, below: str) -> Line:
    indent, heading, item, body = PARTS.findall(line)[0]
    body = body.strip()
    if "|" in body:
        cells = re.findall(r"((?:\\.|[^|])*)\|", body.removeprefix("|") + "|")
    else:
        cells = [body] if item or heading else re.split(r"(?<!:)\t", body)
    cells = [_plain(cell) for cell in cells]
    underlined = UNDERLINE.fullmatch(below)
    if len(cells) > 1:
        return Line(number, "header" if underlined else "row", INSIDE_PARAGRAPH, cells)
    if item:
        return Line(number, "item", ITEM + len(indent), cells)
    if heading or (underlined and not above.strip()):
        return Line(number, "heading", len(heading) or 2, cells)
    return Line(number, "text", INSIDE_PARAGRAPH if above.strip() else PARAGRAPH, cells)


def _plain(cell: str) -> str:
    return " ".join(re.sub(rf"\\([^\w\s]|_)|{EMPHASIS}", lambda m: m[1] or "", cell).split())


def _only_number(text: str) -> tuple[str, str]:
    numbers: list[tuple[str, str]] = NUMBER.findall(REMARK.sub(" ", text))
    if len(numbers) != 1:
        raise InputError(f"{text.strip()!r} should hold one number, and holds {len(numbers)}")
    return numbers[0]
