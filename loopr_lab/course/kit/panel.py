"""The box that every widget of the course is shown in."""

import time
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from IPython.core.getipython import get_ipython
from ipywidgets import HTML, Button, ButtonStyle, HBox, Layout, VBox, Widget
from ipywidgets.widgets.widget_string import HTMLStyle

from loopr_lab.course.kit.chart import Chart
from loopr_lab.course.kit.markup import block, prose
from loopr_lab.language import _

DOUBLE_CLICK_SECONDS = 0.5
WIDE = "64em"  # a panel with room for the longest line of a card

# Each layout and style is a widget too, and would cost the browser a message of its own.
shared = cache(lambda kind, **traits: kind(**traits))
if shell := get_ipython():
    # A reloaded page may not know those of earlier cells, and would hang waiting for them.
    shell.events.register("pre_run_cell", lambda _cell: shared.cache_clear())


class Panel(VBox):  # type: ignore[misc]
    """Live widgets for a running kernel, and a fallback for GitHub and for saved notebooks.

    The fallback is compared by nbval, so it must not depend on clicks or on saved progress.
    """

    def __init__(self, children: Sequence[Widget], fallback: str | Chart, text: str) -> None:
        super().__init__(tuple(children), layout=Layout(max_width="54em"))
        self.fallback = fallback
        self.text = text

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        live = {**super()._repr_mimebundle_(**options), "text/plain": self.text}
        if isinstance(self.fallback, Chart):
            picture, metadata = self.fallback.bundle()
            return {**picture, **live}, metadata
        return {**live, "text/html": self.fallback}, {}


class Choices(VBox):  # type: ignore[misc]
    """Numbered buttons, each beside its text, because a button's own label cannot wrap."""

    def __init__(self, on_choice: Callable[[int], None], texts: Sequence[str] = ()) -> None:
        super().__init__(layout=shared(Layout))
        self.on_choice = on_choice
        self.rows: list[HBox] = []
        self.offers = 0
        self.deaf_until = 0.0
        self.offer(texts)

    def offer(self, texts: Sequence[str]) -> None:
        """Show these choices in place of the last ones."""
        self.rows += [self._row(index) for index in range(len(self.rows), len(texts))]
        for row, text in zip(self.rows, texts, strict=False):
            number, label = row.children
            number.tooltip, label.value = text, block(prose(text))
        self.children = tuple(self.rows[: len(texts)])
        self.offers += 1

    def mark(self, chosen: int, style: str) -> None:
        for index, row in enumerate(self.rows):
            row.children[0].button_style = style if index == chosen else ""

    def _row(self, index: int) -> HBox:
        number = button(str(index + 1), lambda: self._choose(index), width="2.8em")
        return HBox([number, text_box()], layout=shared(Layout, align_items="center"))

    def _choose(self, index: int) -> None:
        """A click that was meant for the last question must not answer the next one."""
        if time.monotonic() < self.deaf_until or index >= len(self.children):
            return
        offers = self.offers
        self.on_choice(index)
        if self.offers != offers and self.children:
            self.deaf_until = time.monotonic() + DOUBLE_CLICK_SECONDS
            self.rows[min(index, len(self.children) - 1)].children[0].focus()


def text_box(html: str = "") -> HTML:
    return HTML(html, layout=shared(Layout), style=shared(HTMLStyle))


def button(
    label: str, on_click: Callable[[], object], style: str = "", width: str = "auto"
) -> Button:
    """A button as wide as its label, deaf to a double click and to clicks made while it works."""
    looks = {"layout": shared(Layout, width=width, flex="none"), "style": shared(ButtonStyle)}
    made = Button(description=label, button_style=style, **looks)
    deaf_until = 0.0

    def clicked(_button: Button) -> None:
        nonlocal deaf_until
        if time.monotonic() >= deaf_until:
            on_click()
            deaf_until = time.monotonic() + DOUBLE_CLICK_SECONDS

    made.on_click(clicked)
    return made


def run_me(purpose: str) -> str:
    """The line that tells a reader of the saved notebook what the live widget does."""
    line = _("Run this cell in JupyterLab, after those above it, to {purpose}.", purpose=purpose)
    return block(f"<small><i>{prose(line)}</i></small>")
