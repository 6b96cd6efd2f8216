"""The form's controls, and the rules and the layout that they spell."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import ipywidgets as w

from loopr_lab.course.kit.markup import callout, prose
from loopr_lab.errors import InputError, LooprError
from loopr_lab.language import _, localized_digits
from loopr_lab.verdict import RULES, Columns, Guardrail, Rules
from loopr_lab.verdict.columns import LAYOUT_FLAGS
from loopr_lab.verdict.phrases import tolerance_phrase
from loopr_lab.verdict.reading.outline import Outline
from loopr_lab.verdict.reading.table import name_key

FLAGS = {name: rule.flags[0] for name, rule in RULES.items()} | LAYOUT_FLAGS


class Pick(w.Dropdown):  # type: ignore[misc]
    """A choice among a file's names. It outlasts the file, so that no rule is lost unseen."""

    names: Sequence[str] = ()
    value: Any

    def offer(self, names: Sequence[str], value: str | None = None) -> None:
        value = (self.value or "") if value is None else value
        value = next((name for name in names if name_key(name) == name_key(value)), value)
        lost = [(_("{name} (not in this file)", name=value), value)] * (value not in ["", *names])
        self.names = names
        self.options = [("–", ""), *((name, name) for name in names), *lost]
        self.value = value

    @property
    def is_lost(self) -> bool:
        return self.value not in ["", None, *self.names]


class GuardRow(w.HBox):  # type: ignore[misc]
    """A guardrail's column, tolerance and direction, and what they were understood to mean."""

    def __init__(self, outline: Outline, guard: Guardrail | None, on_change: Any) -> None:
        ways = {
            _("yes is bad"): "",
            _("lower is better"): "lower",
            _("higher or yes is better"): "higher",
        }
        self.column = field(Pick, _("Guardrail"))
        self.tolerance = field(w.Text, _("Tolerance"), "13em", "6em", placeholder="1% · 1.2x")
        self.better = w.Dropdown(options=ways, layout={"width": "14em"})
        self.meaning, self.outline = w.HTML(), outline
        controls = [self.column, self.tolerance, self.better]
        super().__init__([*controls, self.meaning], layout={"flex_flow": "row wrap"})
        for control in controls:
            control.observe(on_change, "value")
            control.observe(self.explain, "value")
        self.column.offer(outline.columns, guard and guard.column)
        if guard:
            self.tolerance.value, self.better.value = (
                localized_digits(guard.amount),
                guard.better or "",
            )

    def offer(self, outline: Outline) -> None:
        self.outline = outline
        self.column.offer(outline.columns)
        self.explain()

    def guard(self) -> Guardrail:
        column, better = self.column.value, self.better.value
        if not (column and self.tolerance.value.strip()):
            raise InputError(_("a guardrail needs both a column and a tolerance"))
        guard = Guardrail.parse(f"{column}:{self.tolerance.value}" + (better and f":{better}"))
        if column in self.outline.numeric and not better:
            raise InputError(_("say whether {column} is better lower or higher", column=column))
        if column not in self.outline.numeric and not better:
            guard.require_it_can_fail()
        return guard

    def explain(self, _change: object = None) -> None:
        try:
            amount = tolerance_phrase(self.guard(), self.column.value in self.outline.numeric)
            self.meaning.value = prose(f"= {amount}")
        except InputError:
            self.meaning.value = ""


def make_fields() -> dict[str, Any]:
    """Named after the fields of `Rules` and `Columns`."""
    label = {name: _(rule.label) for name, rule in RULES.items()}
    orders = {"–": "", _("day first"): "%d/%m/%Y", _("month first"): "%m/%d/%Y"}
    ways = {_("higher is better"): "higher", _("lower is better"): "lower"}
    merges = {_("average each one's rows"): "", _("add up each one's rows"): ":sum"}
    return {
        "file": field(w.Text, _("File"), "40em"),
        "sheet": field(Pick, _("Sheet")),
        "variant": field(Pick, _("Arm column")),
        "date": field(Pick, _("Date column")),
        "id": field(Pick, _("Id column")),
        "date_format": field(w.Dropdown, _("Date order"), options=orders),
        "decimal": field(
            w.Dropdown, _("Decimal mark"), options={"–": "", "1.5": "point", "1,5": "comma"}
        ),
        "hypothesis": field(w.Text, _("Hypothesis"), "50.3em", placeholder=_("What B changes")),
        "a": field(Pick, _("A, in use")),
        "b": field(Pick, _("B, the candidate")),
        **{name: field(Pick, label[name]) for name in ("metric", "unit")},
        "better": w.Dropdown(options=ways, layout={"width": "17em"}),
        "merge": w.Dropdown(options=merges, layout={"width": "17em"}),
        **{name: field(w.DatePicker, label[name]) for name in ("start", "end")},
        "min_n": field(w.Text, label["min_n"]),
        "split": field(w.Text, label["split"], placeholder="50%"),
        "look": field(w.BoundedIntText, _("Look number"), min=1, max=10_000),
    }


def read_fields(fields: dict[str, Any], rows: Sequence[GuardRow]) -> tuple[Rules, Columns]:
    """Everything that is missing or wrong is reported at once."""
    value = {name: control.value or None for name, control in fields.items()}
    needed = ["variant", "a", "b", "hypothesis", "metric", "min_n"]
    needed += ["date"] if value["start"] or value["end"] else []
    empty = [f"“{fields[name].description}”" for name in needed if not (value[name] or "").strip()]
    problems = [_("fill in {fields}", fields=", ".join(empty))] if empty else []
    picks = [*fields.values(), *(row.column for row in rows)]
    if lost := [repr(pick.value) for pick in picks if isinstance(pick, Pick) and pick.is_lost]:
        problems.append(_("this file has no {names}; choose again", names=", ".join(lost)))

    def attempt(read: Callable[..., Any], *given: object) -> Any:
        try:
            return read(*given)
        except InputError as error:
            problems.append(str(error))

    value["metric"] = value["metric"] and f"{value['metric']}:{value['better']}"
    value["unit"] = value["unit"] and value["unit"] + (value["merge"] or "")
    value["guards"] = [
        attempt(row.guard) for row in rows if row.column.value or row.tolerance.value
    ]
    for name in ("min_n", "split"):
        value[name] = value[name] and attempt(RULES[name].read, value[name])
    if problems:
        raise InputError("\n".join(dict.fromkeys(problems)))
    layout = {name: value[name] for name in LAYOUT_FLAGS}
    layout |= {name: fields[name].value for name in ("date", "id")}  # "" means that there is none
    return Rules(**{name: value[name] for name in RULES}), Columns(**layout)


def fill_fields(fields: dict[str, Any], rules: Rules | None, hypothesis: str) -> None:
    """With no rules, the fields are emptied. The arms stay, unless the rules name them."""
    typed = rules.typed() if rules else {}
    names = {
        "metric": rules and rules.metric.column,
        "unit": rules and rules.unit and rules.unit.column,
    }
    for name in names:
        fields[name].offer(fields[name].names, names[name] or "")
    for name in "ab":
        fields[name].offer(fields[name].names, typed.get(name))
    fields["better"].value = rules.metric.better if rules else "higher"
    fields["merge"].value = ":sum" if rules and rules.unit and rules.unit.summed else ""
    fields["start"].value, fields["end"].value = (rules.start, rules.end) if rules else (None, None)
    for name in ("min_n", "split"):
        fields[name].value = localized_digits(typed.get(name, ""))
    fields["hypothesis"].value = hypothesis


@contextmanager
def errors_shown(fields: dict[str, Any], place: w.HTML) -> Iterator[None]:
    """Show an error in `place`, with the form's labels where it names flags."""
    try:
        yield
    except (LooprError, OSError) as error:
        labels = {FLAGS[name]: f"“{fields[name].description}”" for name in fields.keys() & FLAGS}
        text = re.sub(r"--[a-z-]+", lambda flag: labels.get(flag[0], flag[0]), str(error))
        lines = "".join(f"<li>{prose(line)}</li>" for line in text.splitlines())
        place.value = callout("warn", _("To go on:"), html=f'<ul style="margin:0">{lines}</ul>')


def field(
    kind: type, label: str, width: str = "25em", label_width: str = "10em", **traits: Any
) -> Any:
    if kind is w.Text:
        traits["continuous_update"] = False  # or a click overtakes the keys
    style = {"description_width": label_width}
    return kind(description=label, style=style, layout={"width": width}, **traits)
