"""The box that every widget of the course is shown in."""

from collections.abc import Callable, Sequence
from typing import Any

from ipywidgets import HTML, Button, HBox, Layout, VBox, Widget

from loopr_lab.course.kit.chart import Chart
from loopr_lab.course.kit.markup import block, prose

WIDE = "64em"  # a panel with room for the longest line of a card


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
        super().__init__()
        self.on_choice = on_choice
        self.rows: list[HBox] = []
        self.offer(texts)

    def offer(self, texts: Sequence[str]) -> None:
        """Show these choices. Rows are reused, so the keyboard's focus stays where it is."""
        self.rows += [self._row(index) for index in range(len(self.rows), len(texts))]
        for row, text in zip(self.rows, texts, strict=False):
            number, label = row.children
            number.tooltip, label.value = text, block(prose(text))
        self.children = tuple(self.rows[: len(texts)])

    def mark(self, chosen: int, style: str) -> None:
        for index, row in enumerate(self.rows):
            row.children[0].button_style = style if index == chosen else ""

    def _row(self, index: int) -> HBox:
        number = button(str(index + 1), lambda: self.on_choice(index))
        number.layout.width = "2.8em"
        return HBox([number, HTML()], layout=Layout(align_items="center"))


def button(label: str, on_click: Callable[[], object], style: str = "") -> Button:
    """A button as wide as its label."""
    made = Button(description=label, button_style=style, layout=Layout(width="auto", flex="none"))
    made.on_click(lambda _: on_click())
    return made


def run_me(purpose: str) -> str:
    """The line that tells a reader of the saved notebook what the live widget does."""
    return block(f"<small><i>Run this cell in JupyterLab to {prose(purpose)}.</i></small>")
