"""A slider with a box for an exact number. ipywidgets' own box reads 18% as 1,800%."""

import math
from contextlib import suppress
from typing import Any

from ipywidgets import FloatSlider, HBox, Layout, Text, ValueWidget

from loopr_lab.course.kit.chart import percent
from loopr_lab.errors import InputError
from loopr_lab.language import localized
from loopr_lab.numbers import read_count, read_number


class Slider(HBox, ValueWidget):  # type: ignore[misc]
    """Whole numbers for an int `step`. `shown_as` is a format like `.1%`."""

    value: float

    def __init__(
        self,
        label: str,
        value: float,
        low: float,
        high: float,
        step: float = 1,
        shown_as: str = "d",
    ) -> None:
        self.description, self.shown_as = label, shown_as
        self.low, self.high, self.step = low, high, step
        self.handle = FloatSlider(
            value,
            min=low,
            max=high,
            step=step,
            description=label,
            readout=False,
            style={"description_width": "12em"},
            layout=Layout(width="20.5em"),
        )
        self.box = Text(placeholder=label, continuous_update=False, layout=Layout(width="5.5em"))
        super().__init__([self.handle, self.box], value=value)
        self.observe(self._show, "value")
        self.handle.observe(self._slid, "value")
        self.box.observe(self._typed, "value")
        self._show()

    @property
    def label(self) -> str:
        """The value as `shown_as`, or with all its digits if it was typed more exactly."""
        shown = localized(self.value, self.shown_as)
        if math.isclose(self.value, self._nearest_step(self.value)) or isinstance(self.step, int):
            return shown
        return percent(self.value) if shown.endswith("%") else localized(self.value, ".4g")

    def _show(self, _change: object = None) -> None:
        self.handle.value, self.box.value = self._nearest_step(self.value), self.label

    def _slid(self, change: Any) -> None:
        if (stop := self._nearest_step(change.new)) != self._nearest_step(self.value):
            self.value = stop

    def _typed(self, change: Any) -> None:
        if change.new != self.label:
            with suppress(InputError):  # the box goes back to the number that is in use
                self.value = min(max(self._read(change.new), self.low), self.high)
            self._show()

    def _read(self, text: str) -> float:
        """In a box of percentages, 18 and 18% are the same, and so is 0.18 if 0.18% is too low."""
        if isinstance(self.step, int):
            return read_count(text)
        number = read_number(text, point_is_decimal=True)
        in_percent = self.shown_as.endswith("%") and text.strip()[-1].isdigit()
        fraction = self.low <= number <= self.high and number / 100 < self.low
        return round(number / 100, 12) if in_percent and not fraction else number

    def _nearest_step(self, value: float) -> float:
        return round(self.low + round((value - self.low) / self.step) * self.step, 12)
