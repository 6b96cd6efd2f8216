"""Numbers as people type them: 0.01, 0,01, 1%, 1 p.p., 1.500 rows. Errors are `InputError`."""

import math
import operator
import re
from decimal import Decimal
from typing import Any

from loopr_lab.errors import InputError
from loopr_lab.language import _

HUNDREDTHS = r"%|p\.? ?p\.?|per ?cent|por ?cento|(?:percentage )?points?|pontos?(?: percentua\w+)?"
NUMBER = re.compile(
    rf"(?P<digits>[-−+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d{{1,3}})?)\s*(?P<unit>{HUNDREDTHS})?",
    re.I,
)
GROUPED = re.compile(r"[1-9]\d{0,2}([.,\s])\d{3}(\1\d{3})*")
LONGEST = 400  # characters, which is enough for any float in full


def read_number(text: str, *, point_is_decimal: bool = False) -> float:
    """`text` as a finite number, with a decimal point or comma. A percentage is hundredths.

    1,500 could be one and a half or fifteen hundred, so it is refused. So is 1.500, unless
    `point_is_decimal`.
    """
    if len(text) > LONGEST or not (parts := NUMBER.fullmatch(text.strip())):
        raise InputError(_("{text!r} is not a number like 0.01, 0,01 or 1%", text=text[:60]))
    digits, unit = parts["digits"], parts["unit"]
    if GROUPED.fullmatch(digits) and not unit and not (point_is_decimal and "." in digits):
        raise InputError(
            _(
                "{text} could be a decimal or thousands; write {whole} or {text}0",
                text=digits,
                whole=re.sub(r"\D", "", digits),
            )
        )
    exact = Decimal(digits.replace(",", ".").replace("−", "-"))
    if not math.isfinite(number := float(exact / 100 if unit else exact)):
        raise InputError(_("{text!r} is too large", text=text[:60]))
    return number


def read_count(text: str) -> int:
    """`text` as a whole number of 0 or more, with or without thousands marks."""
    digits = text.strip()
    if len(digits) > 20 or not (digits.isdecimal() or GROUPED.fullmatch(digits)):
        raise InputError(_("write {text!r} as a whole number, in digits", text=text[:60]))
    return int(re.sub(r"\D", "", digits))


def whole_number(value: Any, name: str) -> int:
    """`value` as an int. SQL and pandas often hand counts over as 300.0 or a NumPy integer."""
    try:
        return int(value) if float(value).is_integer() else operator.index(value)
    except (TypeError, ValueError, OverflowError):
        raise InputError(
            _("{name} must be a whole number, not {value!r}", name=name, value=value)
        ) from None


def number_text(value: float) -> str:
    """`value` as `read_number` reads it back, whatever the language."""
    text = format(Decimal(str(value)).normalize(), "f")
    return text + "0" if GROUPED.fullmatch(text) else text
