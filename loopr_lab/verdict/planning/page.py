"""Reading hipotese.md, as `loopr plan` wrote it or as a person did, in English or Portuguese.

A line is a rule, a guardrail or a note. What may be a rule and is not spelled as one is an error,
because guessing at it or skipping it could loosen the plan without a word.
"""

import re
from itertools import zip_longest
from typing import Any

from loopr_lab.errors import InputError
from loopr_lab.files import fold
from loopr_lab.language import N_, _
from loopr_lab.numbers import NUMBER, read_number
from loopr_lab.verdict.planning.guards import WAY, read_direction, read_guardrail, read_guardrails
from loopr_lab.verdict.planning.labels import EACH_ARM, VALUES, name_of, role_of
from loopr_lab.verdict.planning.markdown import Line, seen_lines
from loopr_lab.verdict.rules import RULES, Rules
from loopr_lab.verdict.terms import Better, Guardrail, Metric, one_direction

WITH_DIRECTION = re.compile(r"(.+?)(?:, | \()(\w+ (?:is better|[eé] melhor))\)?", re.I)
TITLE = r"(?:guardrails?|tolerances?|do not worsen|n[aã]o piorar|toler[aâ]ncias?|vigiadas?)"
LISTED = re.compile(
    rf"(?:{TITLE} ?:|(?:guardrail|vigiada|do not worsen|n[aã]o piorar) ) ?(.*)", re.I
)
NOTES = re.compile(r"(notes?|notas?|forecast|results?|resultados?|hypothesis|hipotese)$")
NOTE = re.compile(r"(note|nota|why|motivo|author|autora?|by|por) ?: [^\d.,]|dat[ae]: \d+[-/]")
LABELLED = re.compile(r"(\S+ ){0,3}\S*?[:=|≤≥<>]")
LIMIT = re.compile(
    r"\b(must|cannot|should(?:n't| not| stay)|may (?:not|rise|fall|go|drop)|at most|no \w+ than"
    r"|nao (?:pode|deve)|pode (?:cair|subir)|no maximo|toleranc\w+|guardrail|worsen|piorar)\b"
    r"|\b(keep|stays?|remains?|stop if|exceeds?|ficar?|manter|mantenha|parar se|ultrapass\w+)"
    r"\b(?=.*\d(?: ?%|[.,]\d))"
)
SAYS_A_DIRECTION = re.compile(
    rf"\b({WAY})(?: values?)? (?:is|are|e) (?:better|melhor)"
    rf"|(?:better when|melhor quando|:) ({WAY})\W*$"
)
BAD_LINE = N_(
    "line {n}: {error}. Write a rule like `Minimum N: 212`, and a guardrail like "
    "`Guardrail reclamou: 0.01`, `Guardrail margem: may fall by 2%` or "
    "`Guardrail cost: 1.2x (lower is better)`. Start a note with `Note:`"
)


class Page:
    """What a page says: at least a minimum N, and a tolerance for each guardrail that it names."""

    def __init__(self, text: str) -> None:
        self._title = ""
        self._stated: list[Line] = []  # a Hypothesis heading, and the paragraph under it
        self.values: dict[str, Any] = {}
        self.guards: dict[str, Guardrail] = {}  # by folded column name
        self.base_rates: dict[str, float] = {}
        self.spreads: dict[str, float] = {}
        self._remarks: list[Line] = []
        self._says_none = False
        self._guards_end = self._notes_end = 0  # the last line of each kind of section
        for line in seen_lines(text):
            try:
                self._read(line)
            except InputError as error:
                raise InputError(_(BAD_LINE, n=line.number, error=error)) from None
        for line in self._remarks:
            self._require_no_contrary_direction(line)
        if "min_n" not in self.values:
            raise InputError(_("no minimum N; add a line like `Minimum N: 212`"))
        if not self.guards and not self._says_none:
            raise InputError(
                _("no guardrails; add lines like `Guardrail reclamou: 0.01`, or `Guardrails: none`")
            )

    def rules(self) -> Rules:
        given = {name: value for name, value in self.values.items() if name in RULES}
        if (metric := given.pop("metric", None)) is None:
            raise InputError(_("no metric; add a line like `Metric: resposta`"))
        own: Better | None = "lower" if metric.better == "lower" else None
        better = one_direction(metric.column, own, self.values.get("better")) or "higher"
        return Rules(Metric(metric.column, better), guards=self.guards.values(), **given)

    @property
    def hypothesis(self) -> str:
        """A freehand page may have a section for it, or only a title."""
        freehand = " ".join(line.text for line in self._stated[1:]) or self._title
        return str(self.values.get("hypothesis", "" if "format" in self.values else freehand))

    def _read(self, line: Line) -> None:
        text = fold(line.text).replace("’", "'")
        roles = [role_of(cell) for cell in line.headers or line.cells]
        among_guards = line.number <= self._guards_end
        is_listed_guard = among_guards and line.kind == "item"
        if "tolerance" in roles and len(roles) > 1:
            if line.headers:
                self._read_row(roles, line.cells)
        elif self._read_value(line, is_listed_guard) or (NOTE.match(text) and not is_listed_guard):
            return
        elif _introduces_guardrails(line):
            self._guards_end = max(self._guards_end, line.reach)
        elif line.kind == "heading" and not re.search(r"[:=] ?\.?\d", text):
            self._title = self._title or line.text
            self._notes_end = line.reach if NOTES.match(text) else self._notes_end
            self._stated = [line] if name_of(text) == "hypothesis" else self._stated
        elif listed := LISTED.match(line.text):
            self._read_guards(listed[1])
        elif among_guards and not _is_remark(line, text):
            self._read_guards(line.text)
        elif self._states_hypothesis(line, text):
            self._stated.append(line)
        else:
            self._read_note(line, text)

    def _read_note(self, line: Line, text: str) -> None:
        if not self._is_note(line, text):
            raise InputError(_unclear(line))
        if line.number > self._notes_end:
            self._remarks.append(line)

    def _require_no_contrary_direction(self, line: Line) -> None:
        """A remark like "Lower is better" may be meant for a column that says no direction."""
        if not (said := SAYS_A_DIRECTION.search(text := fold(line.text))):
            return
        read_as = {name: guard.better or "lower" for name, guard in self.guards.items()}
        unsaid = {name for name, guard in self.guards.items() if guard.better is None}
        if metric := self.values.get("metric"):
            read_as[fold(metric.column)] = self.values.get("better", metric.better)
            if "better" not in self.values and metric.better == "higher":
                unsaid.add(fold(metric.column))
        meant = {name for name in read_as if name in text} or unsaid
        if any(read_as[name] != read_direction(said[1] or said[2]) for name in meant):
            raise InputError(_(BAD_LINE, n=line.number, error=_unclear(line)))

    def _states_hypothesis(self, line: Line, text: str) -> bool:
        """Its first line may well say "at most 80 words", as one after `Hypothesis:` may."""
        if not self._stated or line.kind != "text" or LABELLED.match(text):
            return False
        last = self._stated[-1]
        if last.kind == "heading":
            return line.number <= last.reach
        return line.number == last.number + 1 and self._is_note(line, text)

    def _read_value(self, line: Line, is_listed_guard: bool) -> bool:
        """Keep the line's value, if it has a rule's label."""
        columns = zip_longest(line.cells, line.headers, fillvalue="")
        said = ": ".join(cell for cell, header in columns if cell and role_of(header) != "note")
        label, value = [*re.split(r" ?[:=]+ ?", said, maxsplit=1), ""][:2]
        name = name_of(label)
        if name is None or (is_listed_guard and name not in RULES):
            return False
        if not value:
            return line.kind != "heading"
        if name in ("min_n", "weekly"):
            value = EACH_ARM.sub("", fold(value).rstrip("."))
        # A freehand "Target: from 18% to 30%" is only a note, since no verdict depends on it.
        is_freehand_forecast = name in ("baseline", "target") and "format" not in self.values
        if is_freehand_forecast and not NUMBER.fullmatch(value):
            return True
        if name == "metric" and (directed := WITH_DIRECTION.fullmatch(value)):
            value = directed[1]
            self._set("better", label, directed[2])
        self._set(name, label, value)
        return True

    def _set(self, name: str, label: str, text: str) -> None:
        value = VALUES[name][1](text)
        if self.values.setdefault(name, value) != value and name != "hypothesis":
            raise InputError(_("{name} is given twice, with different values", name=label))

    def _read_guards(self, text: str) -> None:
        if fold(text).rstrip(".") in ("none", "nenhum", "nenhuma"):
            self._says_none = True
            return
        for guard in read_guardrails(text):
            self._add(guard)

    def _read_row(self, roles: list[str], cells: list[str]) -> None:
        if len(row := dict(zip(roles, cells, strict=True))) < len(roles) or "column" not in row:
            names = "Guardrail, Tolerance, Better when, Base rate, Spread, Note"
            raise InputError(_("a table of guardrails may have the columns {names}", names=names))
        column = row["column"]
        row = {role: cell for role, cell in row.items() if cell.strip("-–—")}
        self._add(read_guardrail(column, row.get("tolerance", ""), row.get("direction", "")))
        for role, numbers in (("base_rate", self.base_rates), ("spread", self.spreads)):
            if role in row:
                numbers[column] = read_number(row[role])

    def _add(self, guard: Guardrail) -> None:
        if self.guards.setdefault(fold(guard.column), guard) != guard:
            raise InputError(_("{name} is given twice, with different values", name=guard.column))

    def _is_note(self, line: Line, text: str) -> bool:
        """It has no number, or is prose that puts no limit on one."""
        limits = (said for said in LIMIT.finditer(text) if said[0] not in self.guards)
        if any(_has_number(text[limit.end() :]) for limit in limits):
            return False
        if line.number <= self._notes_end:
            return line.kind == "row" or not (_has_number(text) and LABELLED.match(text))
        return not _has_number(text) or (line.kind == "text" and _is_prose(text))


def _unclear(line: Line) -> str:
    return _("cannot tell what {text!r} sets", text=line.text)


def _introduces_guardrails(line: Line) -> bool:
    if _has_number(line.text) or not re.match(TITLE, line.text, re.I):
        return False
    is_bare = re.fullmatch(TITLE, line.text, re.I) or line.text.endswith(":")
    return bool(is_bare or (line.kind == "heading" and ":" not in line.text))


def _is_remark(line: Line, text: str) -> bool:
    """Among guardrails, only a sentence that limits nothing and has no number but a date."""
    has_number = _has_number(re.sub(r"\d{4}-\d\d-\d\d", "", text))
    return line.kind == "text" and _is_prose(text) and not (has_number or LIMIT.search(text))


def _is_prose(text: str) -> bool:
    words = len(text.split())
    return not LABELLED.match(text) and (words >= 7 or (words >= 3 and text[-1] in ".!?"))


def _has_number(text: str) -> bool:
    return bool(re.search(r"(?<!\w)\d", text))
