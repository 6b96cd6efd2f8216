"""The spellings of a guardrail on a plan's page. Each is matched whole, or refused."""

import re

from loopr_lab.errors import InputError
from loopr_lab.files import fold
from loopr_lab.language import _
from loopr_lab.numbers import NUMBER, read_number
from loopr_lab.verdict.terms import DIRECTIONS, Better, Guardrail, one_direction

WAY = "|".join(DIRECTIONS)
DIRECTION = re.compile(rf"(?:better when |melhor quando )?({WAY})(?: is better| e melhor)?")
TOLERANCE = re.compile(
    r"(?:(?:tol|tolerance|tolerancia):? |(?P<falls>may fall by|pode cair ate) "
    r"|(?P<rises>may rise by|pode subir ate) )?"
    rf"(?P<amount>{NUMBER.pattern})(?P<ratio> ?[x×])?"
    rf"(?:: ?(?P<flag>{WAY})|(?:[,;]? | ?\()(?P<said>[^()]*(?:better|melhor)[^()]*)\)?)?[.,;]?"
)
NAMED = re.compile(r"(?P<column>[^:=]+?) ?[:=] ?(?P<rest>.+)|(?P<word>\S+) (?P<bare>.+)")
NEXT_GUARDRAIL = re.compile(rf"[;,] (?!(?:{WAY}|better|melhor)\b)", re.I)


def read_guardrails(text: str) -> list[Guardrail]:
    """Each guardrail in `reclamou: 1%, margem: 0.01 (higher is better)`."""
    guards = []
    for phrase in NEXT_GUARDRAIL.split(text):
        named = NAMED.fullmatch(phrase)
        column = (named["column"] or named["word"]) if named else phrase
        guards.append(read_guardrail(column, (named["rest"] or named["bare"]) if named else ""))
    return guards


def read_guardrail(column: str, tolerance: str, direction: str = "") -> Guardrail:
    if not re.search(r"\d", tolerance):
        raise InputError(_("no number for the tolerance of {column}", column=column))
    parts = TOLERANCE.fullmatch(fold(tolerance))
    if not parts or (parts["ratio"] and (parts["falls"] or parts["rises"] or parts["unit"])):
        raise InputError(_("cannot read the tolerance {text!r}", text=tolerance))
    implied = "higher" if parts["falls"] else "lower" if parts["rises"] else ""
    said = (direction, parts["flag"], parts["said"], implied)
    better = one_direction(column, *map(read_direction, filter(None, said)))
    is_ratio = bool(parts["ratio"])
    return Guardrail(
        column, read_number(parts["amount"], point_is_decimal=is_ratio), better, is_ratio
    )


def read_direction(text: str) -> Better:
    if not (said := DIRECTION.fullmatch(fold(text))):
        raise InputError(_("say which way is better with higher or lower, not {text!r}", text=text))
    return DIRECTIONS[said[1]]
