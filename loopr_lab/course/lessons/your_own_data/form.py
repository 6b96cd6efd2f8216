"""The form of lesson 4: a file and its columns in, a verdict and a report out."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import ipywidgets as w

from loopr_lab.course.kit.markup import block, callout, prose, table
from loopr_lab.course.kit.panel import WIDE, Panel, button, run_me
from loopr_lab.course.lessons.your_own_data.report import report_body, save_report
from loopr_lab.course.lessons.your_own_data.request import Request, keep_upload, unused
from loopr_lab.errors import InputError, LooprError
from loopr_lab.promotion import Card
from loopr_lab.verdict import Columns, Guardrail, Metric, Rules, Verdict
from loopr_lab.verdict.flags import LAYOUT_FLAGS, RULE_FLAGS
from loopr_lab.verdict.reading.number_cells import MARKS
from loopr_lab.verdict.reading.outline import arm_labels, column_names
from loopr_lab.verdict.reading.table import name_key

UPLOADS = Path("uploads")
NONE = [("–", "")]  # a dropdown shows no label for None
USUAL_NAMES = {
    "variant": ("variante", "variant", "arm", "group", "grupo", "version"),
    "date": ("data", "date", "day", "dia", "timestamp", "createdat"),
    "id": ("id", "userid"),
}
GUARD_KINDS = [
    ("yes is bad", ""),
    ("yes or higher is good", "higher"),
    ("lower is good", "lower"),
]


class Form(Panel):
    """It starts filled in with `rules`. Choosing another file clears them."""

    def __init__(self, file: str, rules: Rules, hypothesis: str) -> None:
        self.fields = _fields()
        self.blank = {name: control.value for name, control in self.fields.items()}
        self.guards, self.result = w.VBox(), w.HTML()
        self.upload = w.FileUpload(description="Upload", layout=w.Layout(width="auto"))
        self.save_button = button("Save the report", self.save)
        self.saved = w.HTML()
        self.judged: tuple[Card, list[Verdict], dict[str, str]] | None = None
        self.names: list[str] = []
        for control in self.fields.values():
            control.observe(self._forget, "value")
        self._on("file", self._open)
        self._on("sheet", self._open)
        self._on("variant", self._offer_arms)
        self.upload.observe(self._take_upload, "value")

        self.fields["file"].value = file
        self._fill(rules, hypothesis)
        shown = [(c.description, c.value) for c in self.fields.values() if c.value]
        shown += [("Guardrail", guard) for guard in rules.guards]
        fallback = table(("Field", "Value"), shown) + run_me("upload a file and pick its columns")
        super().__init__(self._sections(), fallback, f"A form, filled in for {file}")
        self.layout.max_width = WIDE

    def request(self) -> Request:
        value = {name: control.value for name, control in self.fields.items()}
        for name in ("variant", "a", "b", "metric"):
            if not value[name]:
                raise InputError(f"choose “{self.fields[name].description}”")
        picks = ([control.value for control in row.children] for row in self.guards.children)
        given: dict[str, Any] = {name: value.get(name) for name in RULE_FLAGS} | {
            "metric": Metric(value["metric"], value["better"]),
            "guards": [
                Guardrail(column, most, way or None) for column, most, way in picks if column
            ],
        }
        columns = Columns(**{name: value[name] or None for name in LAYOUT_FLAGS})
        return Request(self._file(), Rules(**given), columns)

    def judge(self) -> None:
        self._forget()
        with self._errors_shown():
            request = self.request()
            card = Card(request.verdict(), self.fields["hypothesis"].value)
            code = {"The same in Python": request.python(), "In a terminal": request.command()}
            self.judged = card, request.weeks(), code
            self.result.value = report_body(*self.judged)
            self.save_button.disabled = False

    def save(self) -> None:
        if self.judged:
            with self._errors_shown():
                path = unused(Path(f"{Path(self._file()).stem}-verdict.html"))
                save_report(path, *self.judged)
                self.saved.value = block(prose(f"Saved beside this notebook as `{path}`."))

    def add_guard(self, guard: Guardrail | None = None) -> None:
        column, tolerance, better = vars(guard).values() if guard else ("", 0.0, None)
        controls = [
            _field(w.Dropdown, "Guardrail", options=self._options(), value=column),
            _field(w.FloatText, "Tolerance", "15em", value=tolerance, step=0.001),
            w.Dropdown(options=GUARD_KINDS, value=better or "", layout=w.Layout(width="13em")),
        ]
        for control in controls:
            control.observe(self._forget, "value")
        self.guards.children += (_row(*controls),)

    def _sections(self) -> list[w.Widget]:
        def row(*names: str) -> w.HBox:
            return _row(*(self.fields[name] for name in names))

        rare = w.VBox([row("split", "sheet"), row("date_format", "decimal")])
        return [
            _heading("1 · The file"),
            _row(self.fields["file"], self.upload),
            row("variant", "id"),
            row("a", "b"),
            row("date"),
            _heading("2 · The rules, as you fixed them before the test"),
            row("hypothesis"),
            row("metric", "better"),
            row("start", "end"),
            row("min_n"),
            self.guards,
            _row(button("Add a guardrail", self.add_guard)),
            w.Accordion([rare], titles=["Uneven splits and ambiguous files"]),
            _heading("3 · The verdict"),
            _row(button("Judge", self.judge, "primary"), self.save_button, self.saved),
            self.result,
        ]

    def _fill(self, rules: Rules, hypothesis: str) -> None:
        values = {name: value for name, value in vars(rules).items() if name != "guards"}
        values |= {"metric": rules.metric.column, "better": rules.metric.better}
        for name, value in (values | {"hypothesis": hypothesis}).items():
            if value is not None:
                self.fields[name].value = value
        self.guards.children = ()
        for guard in rules.guards:
            self.add_guard(guard)

    def _open(self) -> None:
        """Offer the file's columns. One file's rules must not carry over to the next unseen."""
        for name in self.fields.keys() - {"file", "sheet"}:
            self.fields[name].value = self.blank[name]
        self.names = []
        with self._errors_shown():
            self.names = column_names(self._file(), self._sheet())
        for name in ("metric", *USUAL_NAMES):
            usual = (title for title in self.names if name_key(title) in USUAL_NAMES.get(name, ()))
            self.fields[name].options = self._options()
            self.fields[name].value = next(usual, "")
        self.guards.children = ()
        self.add_guard()

    def _offer_arms(self) -> None:
        labels = []
        if column := self.fields["variant"].value:
            with self._errors_shown():
                labels = arm_labels(self._file(), column, self._sheet())
        for name in "ab":
            # Only a person knows which label is the candidate, unless it is called B.
            self.fields[name].options = NONE + [(label, label) for label in labels]
            self.fields[name].value = next((x for x in labels if x.lower() == name), "")

    def _take_upload(self, change: Any) -> None:
        for file in change["new"]:
            with self._errors_shown():
                path = keep_upload(UPLOADS, file["name"], bytes(file["content"]))
                self.fields["sheet"].value = ""
                self.fields["file"].value = str(path)

    def _forget(self, _change: object = None) -> None:
        """A result never stays on show beside settings that did not give it."""
        self.judged, self.save_button.disabled = None, True
        self.result.value = self.saved.value = ""

    def _on(self, name: str, action: Callable[[], None]) -> None:
        self.fields[name].observe(lambda _: action(), "value")

    def _file(self) -> str:
        return str(self.fields["file"].value).strip()

    def _sheet(self) -> str | None:
        return self.fields["sheet"].value or None

    def _options(self) -> list[tuple[str, str]]:
        return [*NONE, *((name, name) for name in self.names)]

    @contextmanager
    def _errors_shown(self) -> Iterator[None]:
        """Show an error in the form, with the form's labels in place of flags."""
        try:
            yield
        except (LooprError, OSError) as error:
            flags = (RULE_FLAGS | LAYOUT_FLAGS).items()
            labels = {f: f"“{self.fields[n].description}”" for n, f in flags if n in self.fields}
            message = re.sub(r"--[a-z-]+", lambda flag: labels.get(flag[0], flag[0]), str(error))
            self.result.value = callout("warn", "No verdict yet:", message)


def _fields() -> dict[str, Any]:
    """Named after the fields of `Rules` and `Columns`."""
    return {
        "file": _field(w.Text, "File", "41em"),
        "variant": _field(w.Dropdown, "Arm column", options=NONE),
        "id": _field(w.Dropdown, "Id column", options=NONE),
        "a": _field(w.Dropdown, "A, in use", options=NONE),
        "b": _field(w.Dropdown, "B, the candidate", options=NONE),
        "date": _field(w.Dropdown, "Date column", options=NONE),
        "hypothesis": _field(w.Text, "Hypothesis", "48.3em", placeholder="What B changes"),
        "metric": _field(w.Dropdown, "Test metric", options=NONE),
        "better": _field(w.Dropdown, "Better when", options=["higher", "lower"]),
        "start": _field(w.DatePicker, "First day"),
        "end": _field(w.DatePicker, "Last day"),
        "min_n": _field(w.IntText, "Minimum N"),
        "split": _field(w.FloatText, "B's planned share", value=0.5, step=0.05),
        "sheet": _field(w.Text, "Sheet"),
        "date_format": _field(w.Text, "Date format", placeholder="%d/%m/%Y"),
        "decimal": _field(w.Dropdown, "Decimal mark", options=[*NONE, *((m, m) for m in MARKS)]),
    }


def _field(kind: type, label: str, width: str = "24em", **traits: Any) -> Any:
    style = {"description_width": "9em"}
    if kind is w.Text:
        traits["continuous_update"] = False  # or a click can overtake the last keys
    return kind(description=label, style=style, layout=w.Layout(width=width), **traits)


def _row(*controls: w.Widget) -> w.HBox:
    return w.HBox(controls, layout=w.Layout(flex_flow="row wrap"))


def _heading(text: str) -> w.HTML:
    return w.HTML(f'<div style="margin-top:10px"><b>{text}</b></div>')
