"""The ledger: a Markdown table with one row for each entry, which only ever grows."""

import json
import re
from collections.abc import Iterator
from dataclasses import fields
from datetime import date
from pathlib import Path

from loopr_lab.errors import InputError
from loopr_lab.files import require_known_format, write_atomically
from loopr_lab.language import _, speaking
from loopr_lab.promotion import entries
from loopr_lab.promotion.entries import Entry

FORMAT = 2
TITLE = f"# Loop ledger, format {FORMAT}"
HEADER = f"{TITLE}\n\n| When | Event | Result | Record |\n|---|---|---|---|\n"
ANY_TITLE = r"# Loop ledger, format (\d{1,9})"
TABLE_HEAD = re.compile(r"\|\s*(When\b|:?-)")
KINDS = (*Entry.__subclasses__(), *entries.VerdictEntry.__subclasses__())
EVENTS = {kind.event: kind for kind in KINDS if kind is not entries.VerdictEntry}

# What each text field must look like, since people edit ledgers. The rest hold any text.
FORMS = {
    "experiment": r"E\d+",
    "decision": "|".join(entries.DECISION_WORDS),
    **dict.fromkeys(("start", "end"), r"\d{4}-\d\d-\d\d"),
    **dict.fromkeys(("version", "base", "left"), r"v\d{1,9}"),
    **dict.fromkeys(("digest", "base_digest", "candidate", "plan", "edit"), "[0-9a-f]{64}"),
}


def read(path: Path) -> Iterator[Entry]:
    """Each row's entry. Lines outside the table are people's notes."""
    try:
        title, *lines = path.read_text(encoding="utf-8-sig").split("\n")
    except UnicodeDecodeError:
        raise InputError(_("{path} is no longer UTF-8; save it as UTF-8", path=path)) from None
    if not (found := re.match(ANY_TITLE, title)):
        raise InputError(_("{path} is not a ledger that loopr wrote", path=path))
    require_known_format(path, int(found[1]), FORMAT)
    for number, line in enumerate(map(str.strip, lines), start=2):
        if line.startswith("|") and not TABLE_HEAD.match(line):
            try:
                yield _entry(line)
            except (KeyError, TypeError, ValueError, RecursionError) as error:
                damage = _("line {number} of {path} is damaged ({cause}); restore it")
                raise InputError(damage.format(number=number, path=path, cause=error)) from None


def _entry(line: str) -> Entry:
    when, event, _result, record = map(str.strip, line.strip("|").split("|"))
    date.fromisoformat(when[:10])
    entry = EVENTS[event](**json.loads(record.strip("`")), when=when)
    for field in fields(entry):
        value = getattr(entry, field.name)
        if field.name == "facts" or (value is None and field.type == str | None):
            continue
        if not (isinstance(value, str) and re.fullmatch(FORMS.get(field.name, "(?s).*"), value)):
            raise ValueError(_("{name} cannot be {value!r:.70}", name=field.name, value=value))
    return entry


def append(path: Path, entry: Entry) -> None:
    """Add a row. The file is replaced in one step, so no reader or kill can meet half a row."""
    before = path.read_bytes() if path.exists() else HEADER.encode()
    before = re.sub(ANY_TITLE.encode(), TITLE.encode(), before, count=1)
    write_atomically(path, before.removesuffix(b"\n") + b"\n" + row(entry).encode())


def row(entry: Entry) -> str:
    record = {f.name: getattr(entry, f.name) for f in fields(entry) if f.name != "when"}
    with speaking("en"):
        return f"| {entry.when} | {entry.event} | {entry.headline()} | {_code_span(record)} |\n"


def _code_span(value: object) -> str:
    """`value` as JSON in backticks, with nothing left that could end the span, cell or line."""
    text = json.dumps(value, ensure_ascii=False)
    return "`" + "".join(map(_escaped, text)) + "`"


def _escaped(character: str) -> str:
    if character in "|`":
        return f"\\u{ord(character):04x}"
    return character if character.isprintable() else json.dumps(character)[1:-1]
