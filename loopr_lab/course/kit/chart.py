"""The one style that every figure shares, and how a figure is shown."""

import base64
import io
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from loopr_lab.course.kit.markup import block
from loopr_lab.errors import InputError
from loopr_lab.files import write_atomically
from loopr_lab.language import _, localized, localized_digits

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Okabe and Ito's colour-blind-safe palette. Colour never carries meaning alone: pair it with a
# marker, a hatch or a label.
INK, GREY, FAINT = "#222222", "#6b6b6b", "#dddddd"
BLUE, GREEN, ORANGE, RED = "#0072b2", "#00795a", "#e69f00", "#c24f00"
ARM_STYLES: dict[str, dict[str, Any]] = {
    "A": {"color": GREY, "marker": "s"},
    "B": {"color": BLUE, "marker": "o"},
}

WIDTH = 7.4  # inches
TITLE_COLUMNS = 78
SCREEN_DPI, FILE_DPI = 96, 144

_to_reuse: list["Figure"] = []


@dataclass(frozen=True, repr=False)
class Chart:
    """A figure and its alt text, which gives the plotted numbers and so lets nbval check them."""

    figure: "Figure"
    alt: str

    @cached_property
    def png(self) -> bytes:
        from matplotlib.backends.backend_agg import FigureCanvasAgg

        _localize_ticks(self.figure)
        file = io.BytesIO()
        # `savefig` would draw a figure with a layout engine twice.
        FigureCanvasAgg(self.figure).print_png(  # type: ignore[no-untyped-call]
            file, metadata={"Software": None}, pil_kwargs={"compress_level": 3}
        )
        return file.getvalue()

    def save(self, path: Path) -> None:
        """Write the figure in the format that the file's name ends in."""
        if (kind := path.suffix[1:].lower()) not in ("png", "pdf", "svg"):
            raise InputError(_("the name {path} must end in .png, .pdf or .svg", path=path))
        write_atomically(path, self._drawn(kind))

    def html(self) -> str:
        """A self-contained `img` element. The browser draws its text, which halves the wait."""
        from matplotlib import rc_context

        with rc_context({"svg.fonttype": "none", "svg.hashsalt": "loopr"}):
            svg = self._drawn("svg", metadata={"Date": None})
        source = f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
        size = f'width="{self._width}" style="max-width:100%;height:auto"'
        return f'<img alt="{escape(self.alt)}" {size} src="{source}">'

    def bundle(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """Jupyter's display data, and its metadata."""
        data = {"image/png": base64.b64encode(self.png).decode(), "text/plain": self.alt}
        return data, {"image/png": {"width": self._width, "alt": self.alt}}

    def __repr__(self) -> str:
        return self.alt

    def _ipython_display_(self) -> None:
        from IPython.display import publish_display_data

        publish_display_data(*self.bundle())  # type: ignore[no-untyped-call]
        # JupyterLab drops an image's alt text, so it is also shown as a caption.
        caption = block(f"<small>{escape(self.alt, quote=False)}</small>")
        publish_display_data({"text/html": caption})  # type: ignore[no-untyped-call]

    def _drawn(self, kind: str, **options: Any) -> bytes:
        _localize_ticks(self.figure)
        file = io.BytesIO()
        self.figure.savefig(file, format=kind, **options)
        return file.getvalue()

    @property
    def _width(self) -> int:
        return round(self.figure.get_figwidth() * SCREEN_DPI)


def _localize_ticks(figure: "Figure") -> None:
    """matplotlib's number labels would follow the system's locale, not the lesson's language."""
    from matplotlib.ticker import ScalarFormatter

    class LocalNumbers(ScalarFormatter):
        def __call__(self, x: float, pos: int | None = None) -> str:
            return localized_digits(super().__call__(x, pos))

    for axis in (axis for panel in figure.axes for axis in (panel.xaxis, panel.yaxis)):
        if type(axis.get_major_formatter()) is ScalarFormatter:
            axis.set_major_formatter(LocalNumbers())


def percent(value: float, _position: object = None) -> str:
    """A tick label without spare zeros: `axis.set_major_formatter(percent)`."""
    return localized(100 * value, "z.4g") + "%"


@contextmanager
def drawing_over(old: Chart | None) -> Iterator[None]:
    """The next `canvas` is `old`'s, wiped. New axes and ticks would take a third of a redraw."""
    _to_reuse[:] = [old.figure] if old else []
    try:
        yield
    finally:
        _to_reuse.clear()


def canvas(
    title: str,
    *,
    panels: int = 1,
    rows: int = 1,
    height: float = 2.8,
    margins: dict[str, float] | None = None,
) -> tuple["Figure", list["Axes"]]:
    """A figure whose title states the finding, with `rows` of `panels` axes each.

    Fixed `margins`, as for `subplots_adjust`, halve the drawing time. Use them under sliders.
    """
    figure = _wiped(_to_reuse.pop()) if _to_reuse else _new(panels, rows, height, margins)
    figure.suptitle(
        textwrap.fill(title, TITLE_COLUMNS),
        x=0.012,
        ha="left",
        fontsize=11,
        weight="bold",
        color=INK,
        parse_math=False,
    )
    return figure, figure.axes


def _new(panels: int, rows: int, height: float, margins: dict[str, float] | None) -> "Figure":
    from matplotlib.figure import Figure
    from matplotlib.layout_engine import ConstrainedLayoutEngine

    layout = None if margins else ConstrainedLayoutEngine(h_pad=0.08, w_pad=0.08)
    figure = Figure((WIDTH, height), FILE_DPI, facecolor="white", layout=layout)
    for panel in figure.subplots(rows, panels, squeeze=False, gridspec_kw=margins).flat:
        panel.spines[["top", "right"]].set_visible(False)
        panel.spines[["left", "bottom"]].set_color(GREY)
        panel.tick_params(color=GREY, labelcolor=INK, labelsize=9)
    return figure


def _wiped(figure: "Figure") -> "Figure":
    for panel in figure.axes:
        for artist in (*panel.lines, *panel.collections, *panel.patches, *panel.texts):
            artist.remove()
        panel.relim()
        panel.set_autoscale_on(True)
    return figure
