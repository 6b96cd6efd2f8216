"""Small pieces of HTML. Text arguments are escaped; colours are tints that suit either theme."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any, Literal

from loopr_lab.language import localized

Tone = Literal["good", "bad", "warn", "info"]

TINTS: dict[Tone, str] = {
    "good": "0,158,115",
    "bad": "213,94,0",
    "warn": "230,159,0",
    "info": "86,140,200",
}


@dataclass(frozen=True, repr=False)
class Shown:
    """A cell's result as HTML, with the same news as plain text."""

    html: str
    text: str

    def __repr__(self) -> str:
        return self.text

    def _repr_mimebundle_(self, **_options: Any) -> dict[str, str]:
        return {"text/html": self.html, "text/plain": self.text}


def prose(text: str) -> str:
    """Text in which `backticks` mark code."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text, quote=False))


def block(html: str) -> str:
    """HTML with a reading line height, which widgets do not have by default."""
    # The classes stop MathJax from taking two dollar signs for a formula.
    classes = "tex2jax_ignore mathjax_ignore"
    return f'<div class="{classes}" style="line-height:1.5;max-width:52em">{html}</div>'


def callout(tone: Tone, lead: str, text: str = "", html: str = "") -> str:
    """A tinted box: a bold lead, then prose, then ready-made `html`."""
    style = (
        f"border-left:4px solid rgb({TINTS[tone]});background-color:rgba({TINTS[tone]},0.12);"
        "padding:6px 12px;margin:4px 0"
    )
    return block(
        f'<div role="status" style="{style}"><b>{prose(lead)}</b> {prose(text)}{html}</div>'
    )


def preformatted(text: str) -> str:
    style = "line-height:1.4;margin:6px 0;white-space:pre-wrap;word-break:normal;background:none"
    return f'<pre style="{style}">{escape(text, quote=False)}</pre>'


def details(summary: str, html: str) -> str:
    """Ready-made `html` that opens when its summary is clicked, with or without a kernel."""
    line = f'<summary style="cursor:pointer;margin:3px 0">{prose(summary)}</summary>'
    return f'<details>{line}<div style="margin-left:1.1em">{html}</div></details>'


def numbered_list(items: Iterable[str]) -> str:
    """A numbered list of ready-made HTML items."""
    rows = "".join(f"<li>{item}</li>" for item in items)
    return f'<ol style="margin:4px 0 10px">{rows}</ol>'


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A left-aligned table of prose cells."""
    style = "text-align:left;padding:3px 14px 3px 4px;border-bottom:1px solid rgba(128,128,128,0.3)"

    def line(tag: str, cells: Sequence[object]) -> str:
        return "".join(f'<{tag} style="{style}">{prose(localized(cell))}</{tag}>' for cell in cells)

    body = "".join(f"<tr>{line('td', row)}</tr>" for row in rows)
    head = f"<thead><tr>{line('th', header)}</tr></thead>"
    return block(f'<table style="border-collapse:collapse">{head}<tbody>{body}</tbody></table>')
