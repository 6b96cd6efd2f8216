"""Which parts of a lesson's data and code are text for people, and so are translated."""

import re
from collections.abc import Callable
from typing import Any

from loopr_lab.language import _

Translate = Callable[[str], str]

TEXT_KEYS = {
    *("title", "name", "text", "otherwise", "hint"),
    *("ask", "say", "says", "why", "review", "does", "comment"),
}
TEXT_IN_CODE = re.compile(
    "|".join(
        [
            r'"""(?P<docstring>[^\n]*?)"""',
            r'"""[\s\S]*?"""|' + r"'''[\s\S]*?'''",  # longer blocks hold scripts and queries
            r'"(?P<double>(?:\\.|[^"\n\\])*)"',
            r"'(?P<single>(?:\\.|[^'\n\\])*)'",
            r"# (?P<comment>.*)",
        ]
    )
)
TWO_WORDS = re.compile(r"[A-Za-z][,.:;!?]? [A-Za-z]")


def translate_data(value: Any, translate: Translate = _, key: str = "") -> Any:
    """The content of a TOML file, with the strings under TEXT_KEYS and its solutions translated."""
    if isinstance(value, dict):
        return {name: translate_data(each, translate, name) for name, each in value.items()}
    if isinstance(value, list):
        return [translate_data(each, translate, key) for each in value]
    if key == "solution":
        return translate_code(value, translate)
    return translate(value) if key in TEXT_KEYS and isinstance(value, str) else value


def translate_code(code: str, translate: Translate = _) -> str:
    """`code` with its comments, and its one-line strings of two or more words, translated."""

    def replace(found: re.Match[str]) -> str:
        if not (kind := found.lastgroup) or not (kind == "comment" or TWO_WORDS.search(found[0])):
            return found[0]
        before, after = code[found.start() : found.start(kind)], code[found.end(kind) : found.end()]
        return before + translate(found[kind]) + after

    return TEXT_IN_CODE.sub(replace, code)
