"""The form of lesson 4: a file and its rules in, a card and a report out."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import ipywidgets as w

from loopr_lab.course.kit.lesson import Lesson
from loopr_lab.course.kit.markup import prose, table
from loopr_lab.course.kit.panel import WIDE, Panel, button, run_me
from loopr_lab.course.lessons.your_own_data.chooser import FileChooser
from loopr_lab.course.lessons.your_own_data.fields import (
    GuardRow,
    errors_shown,
    fill_fields,
    make_fields,
    read_fields,
)
from loopr_lab.course.lessons.your_own_data.report import report_body, save_report
from loopr_lab.course.lessons.your_own_data.upload import unused
from loopr_lab.errors import InputError
from loopr_lab.language import _
from loopr_lab.promotion import Card
from loopr_lab.verdict import (
    PLAN_FILE,
    RULES,
    Guardrail,
    Rules,
    Verdict,
    judge,
    judge_weekly,
    read_plan,
)


class Form(Panel):
    """It starts on `file`, with the plan of lesson 3 or, if there is none, the example's rules."""

    def __init__(self, lesson: Lesson, file: str, rules: Rules, hypothesis: str) -> None:
        self.lesson, self.example = lesson, (rules, hypothesis)
        self.plan_file = lesson.work_folder("plan") / PLAN_FILE
        self.fields, self.guards = make_fields(), w.VBox()
        self.origin, self.result, self.saved = w.HTML(), w.HTML(), w.Output()
        self.save_button = button(_("Save the report"), self.save)
        self.judged: tuple[Card, list[Verdict]] | None = None
        self.loaded: Rules | None = None  # the example's rules or the plan's, before any edits
        self.file = FileChooser(self.fields, lambda: lesson.work_folder("own-data"), self._refresh)
        for control in self.fields.values():
            control.observe(self._forget, "value")
        self.fields["file"].value = file
        self.use_example()

        filled = [each for each in self.fields.values() if each.description and each.value]
        shown = [(control.description, control.value) for control in filled]
        shown += [(_("Guardrail"), guard) for guard in rules.guards]
        fallback = table((_("Field"), _("Value")), shown) + run_me(_("judge a file of your own"))
        super().__init__(self._sections(), fallback, _("A form, filled in for {file}", file=file))
        self.layout.max_width = WIDE
        if self.plan_file.exists():
            self.use_plan()

    def use_example(self) -> None:
        self._fill(*self.example, _("Filled in with the rules of the clinic's E0002."))

    def use_plan(self) -> None:
        with errors_shown(self.fields, self.origin):
            if not self.plan_file.exists():
                raise InputError(_("you have no plan yet. Lesson 3's last exercise writes one"))
            plan, name = read_plan(self.plan_file), self.lesson.link(self.plan_file).text
            self._fill(plan.rules, plan.hypothesis, _("Filled in from `{file}`.", file=name))

    def add_guard(self, guard: Guardrail | None = None) -> None:
        self.guards.children += (GuardRow(self.file.outline, guard, self._forget),)

    def judge(self) -> None:
        self._forget()
        if not self.file.outline.columns:
            self.file.open()  # it may have been mended
        if not self.file.outline.columns:
            self.result.value = self.file.status.value
            return
        with errors_shown(self.fields, self.result):
            rules, columns = read_fields(self.fields, self.guards.children)
            if columns.date == self.file.outline.day and not (rules.start or rules.end):
                columns = replace(columns, date=None)  # only a guess, so check every date or period
            verdict = judge(self.file.path, rules, columns, self.fields["look"].value)
            changes = tuple(self._departures_from_the_plan(rules))
            card, weeks = Card(verdict, self.fields["hypothesis"].value, amendments=changes), []
            with suppress(InputError):  # there may be no dates, or no verdict on an earlier week
                weeks = judge_weekly(self.file.path, rules, columns)[:-1]
                weeks.append(verdict)
            self.result.value = report_body(card, weeks)
            self.judged, self.save_button.disabled = (card, weeks), False

    def save(self) -> None:
        if self.judged:
            with errors_shown(self.fields, self.result):
                path = unused(self.file.folder() / f"{self.file.path.stem}-verdict.html")
                # JupyterLab follows a link in an output, and not one in a widget.
                link = self.lesson.link(save_report(path, *self.judged))._repr_mimebundle_()
                self.saved.outputs = [{"output_type": "display_data", "data": link, "metadata": {}}]

    def _sections(self) -> list[w.Widget]:
        def row(*parts: str | w.Widget) -> w.HBox:
            controls = [self.fields[part] if isinstance(part, str) else part for part in parts]
            return w.HBox(controls, layout={"flex_flow": "row wrap", "align_items": "center"})

        plan = button(_("Use my plan"), self.use_plan)
        return [
            _heading(_("1 · The file")),
            row("file", self.file.upload),
            self.file.status,
            row("sheet"),
            row("variant", "id"),
            row("a", "b"),
            row("date", "date_format"),
            row("decimal"),
            _heading(_("2 · The rules, as you fixed them before the test")),
            row(plan, button(_("Use the example's rules"), self.use_example), self.origin),
            row("hypothesis"),
            row("metric", "better"),
            row("unit", "merge"),
            row("start", "end"),
            row("min_n", "split"),
            self.guards,
            row(button(_("Add a guardrail"), self.add_guard)),
            _heading(_("3 · The verdict")),
            row("look"),
            row(button(_("Judge"), self.judge, "primary"), self.save_button, self.saved),
            self.result,
        ]

    def _fill(self, rules: Rules | None, hypothesis: str = "", origin: str = "") -> None:
        self._forget()
        self.loaded, self.origin.value = rules, prose(origin)
        fill_fields(self.fields, rules, hypothesis)
        self.guards.children = ()
        for guard in (rules and rules.guards) or [None]:
            self.add_guard(guard)

    def _refresh(self) -> None:
        """Another file changes no rule of the learner's. The example's go, if they do not fit."""
        self._forget()
        outline, metric = self.file.outline, self.fields["metric"]
        if not outline.columns:
            return
        metric.offer(outline.columns)
        self.fields["unit"].offer(outline.columns)
        for row in self.guards.children:
            row.offer(outline)
        rules, hypothesis = self.example
        typed = [self.fields[name].value for name in ("hypothesis", "metric", "min_n")]
        if metric.is_lost and typed == [hypothesis, rules.metric.column, str(rules.min_n)]:
            self._fill(None)
            if self.plan_file.exists():
                self.use_plan()

    def _departures_from_the_plan(self, rules: Rules) -> Iterator[str]:
        plan = self.loaded
        changes = plan.differences(rules) if plan and plan is not self.example[0] else {}
        for name, rule in RULES.items():
            is_settled = name == "unit" or getattr(plan, name, None) is not None
            if is_settled and rule.flags[0] in changes:
                then, now = changes[rule.flags[0]]
                wording = _("{rule} is {now}, and the plan said {then}")
                yield wording.format(rule=_(rule.label), now=now, then=then)

    def _forget(self, _change: object = None) -> None:
        """A result never stays on show beside settings that did not give it."""
        self.judged, self.save_button.disabled = None, True
        self.result.value, self.saved.outputs = "", ()


def _heading(text: str) -> w.HTML:
    return w.HTML(f'<div style="margin-top:10px"><b>{prose(text)}</b></div>')
