"""A memory file's entries: how they are stored, and what each op does to them. No I/O."""

import re

from loopr_lab.errors import InputError
from loopr_lab.files import decode
from loopr_lab.language import _
from loopr_lab.learning.proposal import Add, Op, Remove

DELIMITER = "\n§\n"
# Wider than what is written, because people leave spaces around the sign.
DELIMITER_LINE = re.compile(r"^[^\S\n]*§[^\S\n]*$", re.MULTILINE)
# These do not come back from a text file as they went in.
UNSTORABLE = re.compile("[\0\ufeff\ud800-\udfff]")
# A longer entry is probably a page of notes that someone wrote without delimiters.
MOST_LINES_IN_A_NOTE = 3


def parse(raw: bytes, name: str) -> list[str]:
    """The distinct entries in a file, however an editor saved it."""
    text = decode(raw, name)
    # One damaged byte would have a UTF-8 file read, and saved back, as garbled Windows-1252.
    if text.encode("cp1252", "ignore") == raw and not raw.decode(errors="ignore").isascii():
        raise InputError(_("{name} is damaged or mixes encodings; save it as UTF-8", name=name))
    return _distinct([_tidy(piece) for piece in DELIMITER_LINE.split(_tidy(text))])


def join(entries: list[str]) -> str:
    """The file's text. Its length is what the budget counts."""
    return DELIMITER.join(entries)


def edit(entries: list[str], op: Op, limit: int) -> list[str]:
    """The entries after `op`. Raises InputError, with the reason, if it cannot be done."""
    if isinstance(op, Add):
        return _distinct([*entries, _new_entry(op.content)])
    old = _find(entries, _tidy(op.old_text), limit)
    new = "" if isinstance(op, Remove) else _new_entry(op.content)
    return _distinct([new if entry == old else entry for entry in entries])


def _new_entry(content: str) -> str:
    entry = _tidy(content)
    if not entry:
        raise InputError(_("the content is blank; to delete an entry, use Remove"))
    if DELIMITER_LINE.search(entry):
        raise InputError(
            _(
                "a line with only § is the delimiter, so this entry would split on reload; "
                "reword it, or add each part as its own entry"
            )
        )
    if found := UNSTORABLE.search(entry):
        code = f"U+{ord(found[0]):04X}"
        raise InputError(_("the content holds {code}, which is not text; remove it", code=code))
    return entry


def _find(entries: list[str], old_text: str, limit: int) -> str:
    if not old_text:
        raise InputError(_("old_text is blank; quote the entry, or a part of it"))
    if old_text in entries:
        return old_text
    matches = [entry for entry in entries if old_text in entry]
    if not matches:
        raise InputError(_("no entry contains old_text; quote the entry, or a part of it"))
    if len(matches) > 1:
        raise InputError(
            _("old_text is ambiguous: {n} entries contain it; quote more", n=len(matches))
        )
    entry = matches[0]
    if len(entry.splitlines()) > MOST_LINES_IN_A_NOTE or len(entry) > limit:
        raise InputError(
            _(
                "old_text is part of a long entry ({size:,} characters), and all of it would be "
                "lost; edit the file to put a line with only § between its notes, or quote the "
                "whole entry",
                size=len(entry),
            )
        )
    return entry


def _tidy(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n").strip()


def _distinct(entries: list[str]) -> list[str]:
    return [entry for entry in dict.fromkeys(entries) if entry]
