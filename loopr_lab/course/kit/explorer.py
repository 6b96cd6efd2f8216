"""Controls that redraw a result as they move."""

from collections.abc import Callable
from typing import Any

from IPython.display import display
from ipywidgets import HTML, HBox, Layout, ValueWidget

from loopr_lab.course.kit.chart import Chart, drawing_over
from loopr_lab.course.kit.markup import block, callout, prose
from loopr_lab.course.kit.panel import Panel, run_me
from loopr_lab.errors import LooprError
from loopr_lab.language import _


class Explorer:
    """Calls `draw` with each control's value, by name. It returns HTML, a Chart, or both."""

    def __init__(
        self, draw: Callable[..., str | Chart | tuple[str, Chart]], **controls: ValueWidget
    ) -> None:
        self.draw, self.controls = draw, controls
        self.summary, self.picture = HTML(), HTML()
        self.chart: Chart | None = None
        self.redraw()
        for control in controls.values():
            control.observe(self.redraw, "value")

    def redraw(self, _change: object = None) -> None:
        settings = {name: control.value for name, control in self.controls.items()}
        try:
            with drawing_over(self.chart):
                drawn = self.draw(**settings)
        except LooprError as error:
            drawn = callout("warn", _("No result for these settings:"), str(error))
        parts = drawn if isinstance(drawn, tuple) else (drawn,)
        self.chart = next((part for part in parts if isinstance(part, Chart)), None)
        self.summary.value = "".join(part for part in parts if isinstance(part, str))
        self.picture.value = self.chart.html() if self.chart else ""

    def _ipython_display_(self) -> None:
        # Two outputs, because one fallback cannot be both HTML and a picture that nbval skips.
        settings = " · ".join(_setting(control) for control in self.controls.values())
        row = HBox(list(self.controls.values()), layout=Layout(flex_flow="row wrap"))
        fallback = block(prose(settings)) + run_me(_("change these settings")) + self.summary.value
        panels = [Panel([row, self.summary], fallback, settings)]
        if self.chart:
            panels.append(Panel([self.picture], self.chart, self.chart.alt))
        display(*panels)  # type: ignore[no-untyped-call]


def _setting(control: Any) -> str:
    return f"{control.description}: {getattr(control, 'label', control.value)}"
