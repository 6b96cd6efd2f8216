"""Reading hipotese.md, as `loopr plan` wrote it or as a person did, in English or Portuguese.

A line is a rule (`label: value`, or a table's row), a guardrail, or a note. What looks like a rule
and cannot be read is an error, because skipping it would loosen the plan without a word.
"""

import re
from collections.abc import Callable, Iterable
from typing import Any

from loopr_lab.errors import InputError
from loopr_lab.files import fold
from loopr_lab.verdict.planning.guards import (
    TOLERANCE,
    Mention,
    phrase_mentions,
    row_mention,
    table_headers,
)
from loopr_lab.verdict.planning.text import (
    NUMBER,
    PARAGRAPH,
    REMARK,
    Line,
    has_fraction,
    read_count,
    read_direction,
    read_number,
    seen_lines,
)
from loopr_lab.verdict.rules import Rules
from loopr_lab.verdict.terms import Guardrail, Metric

FORMAT = 1


def _read_format(text: str) -> int:
    if (version := read_count(text)) > FORMAT:
        raise InputError(f"this plan has format {version}; upgrade loopr-lab to read it")
    return version


# Each value's labels, without case or accents, and its reader.
LABELS: dict[str, tuple[str, Callable[[str], Any]]] = {
    "format": ("plan format", _read_format),
    "hypothesis": ("hypothesis|hipotese", str),
    "metric": ("(test )?metric|metrica( do teste)?", str),
    "better": ("better( when)?|melhor( quando)?|direction", read_direction),
    "baseline": ("baseline|linha de base", read_number),
    "target": ("target|meta|alvo", read_number),
    "min_n": (
        r"(min\w*\.?[ _-](n|sample)|n[ _]min\w*|amostra minima|n(?= p[eo]r |$))\b.*",
        read_count,
    ),
    "weekly": ("rows (a|per) week|weekly( volume)?|volume semanal", read_count),
    "split": ("b['’]s share|split", read_number),
    "start": ("(first|start) (day|date)|start|inicio", str),
    "end": ("(last|end) (day|date)|end|fim", str),
    "a": ("arm a", str),
    "b": ("arm b", str),
}
FORECAST_VALUES = ("baseline", "target", "weekly")
RULE_VALUES = ("metric", "better", "min_n", "start", "end", "split", "a", "b")

WORSEN = r"(?:do not|don['’]t|must not) worsen|(?:n[aã]o|sem) piorar"
GUARDS = re.compile(
    rf"[\"“]?\b(?:{WORSEN}|guard[ -]?rails?|vigiad[ao]s?|{TOLERANCE})\b(?: {TOLERANCE})?[\"”]?"
    r"(?: (?:for|of|para|de|em)\b)?",
    re.I,
)
NAMED_TOLERANCE = re.compile(rf"[^:,.]+[:(–—-] ?{TOLERANCE}|\w+ {TOLERANCE}\W+\d", re.I)
LONE_NUMBER = re.compile(rf"(?!alpha|alfa|power|poder|confi|signif)\w+\W+{NUMBER.pattern}\W*", re.I)


class Page:
    """What a page says: at least a minimum N, and a tolerance for each guardrail that it names."""

    def __init__(self, text: str) -> None:
        self.values: dict[str, Any] = {}
        self.guards: dict[str, Guardrail] = {}  # by folded column name
        self.base_rates: dict[str, float] = {}
        self._named: dict[str, str] = {}  # each guardrail that is mentioned, and where
        self._says_none = False
        self._section: int | None = None  # the depth of the line that announced guardrails
        self._headers: list[str] = []  # of the table of guardrails that is being read
        self._doubts: list[Line] = []
        for line in seen_lines(text):
            try:
                self._read(line)
            except InputError as error:
                raise InputError(f"line {line.number}: {error}") from None
        self._require_complete()

    def rules(self) -> Rules:
        given = {name: self.values[name] for name in RULE_VALUES if name in self.values}
        if "metric" not in given:
            raise InputError("no metric; add a line like `Metric: resposta`")
        metric = Metric.parse(given["metric"])
        better = given.pop("better", metric.better)
        if metric.column != given["metric"] and better != metric.better:
            raise InputError(f"{metric.column} is said to be better both higher and lower")
        given["metric"] = Metric(metric.column, better)
        return Rules(guards=self.guards.values(), **given)

    def _read(self, line: Line) -> None:
        if self._section is not None and line.depth <= self._section:
            self._section = None
        if line.kind != "row":
            self._headers = []
        if self._headers:
            self._add(line, [row_mention(self._headers, line)])
        elif self._take_value(line) or _is_note(line):
            pass
        elif (headers := table_headers(line)) or line.kind == "header":
            self._headers = headers
        else:
            self._read_freehand(line)

    def _take_value(self, line: Line) -> bool:
        """Keep the line's value, if it has a rule's label."""
        parts = line.cells if line.cells[1:] else re.split(r"[:=]| (?=\d)", line.text, maxsplit=1)
        label = fold(REMARK.sub("", parts[0])).rstrip(": ")
        name = next((name for name in LABELS if re.fullmatch(LABELS[name][0], label)), None)
        if name is None or len(parts) < 2:
            return False
        text = parts[1].strip()
        # A freehand "Target: from 18% to 30%" is only a note, since no verdict depends on it.
        if name in FORECAST_VALUES and "format" not in self.values and not NUMBER.fullmatch(text):
            return True
        if text:
            value = LABELS[name][1](text)
            if self.values.setdefault(name, value) != value and name != "hypothesis":
                raise InputError(f"{parts[0]} is given twice, with different values")
        return True

    def _read_freehand(self, line: Line) -> None:
        text = line.text
        if text.endswith(":") or (line.kind == "heading" and not has_fraction(text)):
            if GUARDS.search(text):
                self._open_section(line)
        elif label := GUARDS.match(text):
            listed = re.sub(rf"^ ?{REMARK.pattern}", "", text[label.end() :]).strip(":= ")
            if listed:
                self._add(line, phrase_mentions(listed.rstrip(",;")))
            if not listed or listed.endswith((",", ";")):
                self._open_section(line)
        elif self._section is not None or NAMED_TOLERANCE.match(text):
            self._add(line, phrase_mentions(text.rstrip(",;")))
        elif _looks_like_a_rule(line, in_written_page="format" in self.values):
            self._doubts.append(line)

    def _open_section(self, line: Line) -> None:
        if self._section is None:
            self._section = PARAGRAPH if line.kind == "text" else line.depth

    def _add(self, line: Line, mentions: Iterable[Mention]) -> None:
        for mention in mentions:
            name, guard = fold(mention.column), mention.guardrail()
            if guard is None and name in ("none", "nenhum", "nenhuma"):
                self._says_none = True
                continue
            self._named.setdefault(name, f"{mention.column} (line {line.number})")
            if guard and self.guards.setdefault(name, guard) != guard:
                raise InputError(f"{guard.column} is given twice, with different tolerances")
            if NUMBER.search(mention.base_rate):
                self.base_rates[mention.column] = read_number(mention.base_rate)

    def _require_complete(self) -> None:
        for line in self._doubts:
            is_remark = line.text.endswith(".") and any(n in fold(line.text) for n in self.guards)
            if not is_remark:
                raise InputError(
                    f"line {line.number}: cannot tell what {line.text!r} sets. Mend its label, "
                    "write it like `Guardrail reclamou: 0.01`, or reword it as a note"
                )
        if bare := [where for name, where in self._named.items() if name not in self.guards]:
            raise InputError(f"no number for the tolerance of {', '.join(bare)}")
        if not self.values.get("min_n"):
            raise InputError("no minimum N; add a line like `Minimum N: 212`")
        if not self.guards and not self._says_none:
            raise InputError(
                "no guardrails; add lines like `Guardrail reclamou: 0.01`, or `Guardrails: none`"
            )


def _is_note(line: Line) -> bool:
    """A plain sentence, which may stand anywhere."""
    is_sentence = line.kind == "text" and re.fullmatch(r"[^:= ]+( [^:= ]+){2,}[.!?]", line.text)
    return bool(is_sentence) and not (has_fraction(line.text) or re.match(WORSEN, line.text, re.I))


def _looks_like_a_rule(line: Line, in_written_page: bool) -> bool:
    if line.kind == "row" and in_written_page:
        return bool(NUMBER.search(line.text))
    if label := GUARDS.search(line.text):
        return has_fraction(line.text[label.end() :])
    return bool(LONE_NUMBER.fullmatch(line.text)) and has_fraction(line.text)
