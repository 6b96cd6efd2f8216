"""The labels that a plan's page may use for its rules, and for the columns of its guardrails."""

import re
from collections.abc import Callable
from typing import Any

from loopr_lab.errors import InputError
from loopr_lab.files import fold, require_known_format
from loopr_lab.language import _
from loopr_lab.numbers import read_count, read_number
from loopr_lab.verdict.planning.guards import read_direction
from loopr_lab.verdict.rules import RULES

FORMAT = 2


def _read_format(text: str) -> int:
    require_known_format(_("this plan"), version := read_count(text), FORMAT)
    return version


def _read_yes(text: str) -> bool:
    if fold(text) not in ("yes", "sim", "no", "nao"):
        raise InputError(_("write yes or no, not {text!r}", text=text))
    return fold(text) in ("yes", "sim")


# Each value's label and its reader, in the order in which they are written.
VALUES: dict[str, tuple[str, Callable[[str], Any]]] = {
    "format": ("Plan format", _read_format),
    "hypothesis": ("Hypothesis", str),
    **{name: (rule.label, rule.read) for name, rule in RULES.items() if name != "guards"},
    "better": ("Better when", read_direction),
    "baseline": ("Baseline", read_number),
    "target": ("Target", read_number),
    "spread": ("Spread", read_number),
    "paired": ("Paired", _read_yes),
    "weekly": ("Rows a week", read_count),
}
OTHER_LABELS = {
    "hypothesis": "hipotese",
    "metric": "test metric|metrica|metrica do teste",
    "better": "melhor quando",
    "baseline": "linha de base",
    "target": "meta|alvo",
    "min_n": "min n|min_n|minimum sample|n minimo|amostra minima",
    "weekly": "volume semanal",
    "start": "start|inicio|primeiro dia",
    "end": "end|fim|ultimo dia",
    "split": "split|fatia de b",
    "unit": "unidade",
}
EACH_ARM = re.compile(r"( rows| linhas)?( (per|an|por) (arm|variant|variante|braco))?( ?\(.*\))?$")
# The columns of a table of guardrails. The one that fits none of these holds their names.
HEADERS = {
    "tolerance": "tolerance|tolerancia",
    "direction": "better( when)?|melhor( quando)?|direction",
    "base_rate": "base rate|taxa base",
    "spread": "spread",
    "note": "notes?|notas?|why|reason|motivo",
}


def name_of(label: str) -> str | None:
    label = EACH_ARM.sub("", fold(label).replace("’", "'"))
    for name, (own, _read) in VALUES.items():
        if label and label in (fold(own), *OTHER_LABELS.get(name, "").split("|")):
            return name
    return None


def role_of(header: str) -> str:
    name = fold(header.partition("(")[0])
    return next((role for role in HEADERS if re.fullmatch(HEADERS[role], name)), "column")
