"""Text for people, in English or Brazilian Portuguese, from the gettext catalogues in `locale/`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from functools import cache
from pathlib import Path
from string import Formatter
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from gettext import NullTranslations

Language = Literal["en", "pt"]

CATALOGUES = Path(__file__).with_name("locale")
DECIMAL_COMMA = str.maketrans(".,", ",.")

_chosen: Language | None = None


def current_language() -> Language:
    """The language that was chosen, or else the one in LOOPR_LANGUAGE."""
    return _chosen or ("pt" if os.environ.get("LOOPR_LANGUAGE", "")[:2].lower() == "pt" else "en")


def set_language(language: Language | None) -> None:
    global _chosen
    _chosen = language


@contextmanager
def speaking(language: Language | None) -> Iterator[None]:
    """Use `language` inside the block. With None, the language stays as it is."""
    before = _chosen
    set_language(language or before)
    try:
        yield
    finally:
        set_language(before)


def _(message: str, /, **values: object) -> str:
    """`message` in the current language, with its `{fields}` filled in as by `localized`."""
    if (language := current_language()) != "en":
        message = _catalogue(language).gettext(message) if message else ""
    return _Localizing().vformat(message, (), values) if values else message


def ngettext(singular: str, plural: str, n: int, /, **values: object) -> str:
    """Like `_`, for a message that depends on the count `{n}`."""
    message = singular if n == 1 else plural
    if (language := current_language()) != "en":
        message = _catalogue(language).ngettext(singular, plural, n)
    return _Localizing().vformat(message, (), {"n": n, **values})


def N_(message: str) -> str:
    """Mark a constant for the catalogues. Pass it through `_` where it is shown."""
    return message


def localized(value: object, spec: str = "") -> str:
    """`format(value, spec)`, with numbers and days as the current language writes them."""
    if type(value) is date and not spec and current_language() == "pt":
        spec = "%d/%m/%Y"
    text = format(value, spec)
    return localized_digits(text) if hasattr(value, "__float__") else text


def localized_digits(number: str) -> str:
    """A number that is already written as in English, with the current language's marks."""
    return number.translate(DECIMAL_COMMA) if current_language() == "pt" else number


class _Localizing(Formatter):
    def format_field(self, value: object, format_spec: str) -> str:
        return localized(value, format_spec)


@cache
def _catalogue(language: Language) -> "NullTranslations":
    """All of a language's catalogues, each falling back on the next."""
    from gettext import GNUTranslations, NullTranslations

    chain = NullTranslations()
    for path in sorted((CATALOGUES / language).glob("*.mo")):
        with path.open("rb") as file:
            chain.add_fallback(GNUTranslations(file))
    return chain


class Printable:
    """A result that shows in a notebook as it prints."""

    def _repr_mimebundle_(self, **_options: object) -> dict[str, str]:
        return {"text/plain": str(self)}


def one_line(text: str) -> str:
    """`text` with nothing that could start a new line or drive a terminal."""
    return "".join(c if c.isprintable() else " " for c in text)
