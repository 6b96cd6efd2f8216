"""Reading text as editors save it, and writing it so that a crash loses nothing."""

import codecs
import os
import re
import stat
import unicodedata
from contextlib import suppress
from pathlib import Path

from loopr_lab.errors import InputError
from loopr_lab.language import _

ENCODINGS = ("utf-8", "cp1252", "utf-16le", "utf-16be", "utf-32le", "utf-32be")
EMPTY = (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def decode(raw: bytes, name: str) -> str:
    """The text of `raw`: by its byte-order mark, else UTF-8, else Windows-1252."""
    if raw in EMPTY:
        return ""
    # A fixed order, because statistical detectors misread short UTF-8 files.
    # Imported here because it costs 40 ms, and most commands decode nothing.
    import logging

    from bs4.dammit import UnicodeDammit

    logging.getLogger("bs4.dammit").disabled = True  # it would repeat the error below
    decoded = UnicodeDammit(raw, user_encodings=ENCODINGS[:2])
    text = decoded.unicode_markup
    if text is None or "\0" in text or decoded.original_encoding not in ENCODINGS:
        raise InputError(_("{name} is not readable text; save it as UTF-8", name=name))
    return text


def read_text(path: Path) -> str:
    """A text file that a person may have edited, with `\\n` line ends."""
    return decode(path.read_bytes(), str(path)).replace("\r\n", "\n").replace("\r", "\n")


def typed_path(path: str | os.PathLike[str]) -> Path:
    """`path` with its `~` expanded. `Path.expanduser` would crash on a name like `~$rows.xlsx`."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replace `path` in one step: a reader or a crash sees the old content or the new."""
    target = path.resolve()
    target.parent.stat()  # If the folder is missing, the error names it, and not our draft.
    raw = content.encode() if isinstance(content, str) else content
    while not _replace_with_draft(target, raw):
        pass  # Another writer in this folder finished first, and cleared our draft away.
    # A killed write leaves its draft. Release 0.1.0 named drafts after their target.
    draft = re.compile(rf"\.(loopr|{re.escape(target.name)})\.[0-9a-f]{{8}}\.tmp")
    with suppress(OSError):
        for name in filter(draft.fullmatch, os.listdir(target.parent)):  # noqa: PTH208
            target.with_name(name).unlink(missing_ok=True)


def _replace_with_draft(target: Path, raw: bytes) -> bool:
    draft = target.with_name(f".loopr.{os.urandom(4).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                os.fchmod(file.fileno(), stat.S_IMODE(target.stat().st_mode))
            file.write(raw)
            file.flush()
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            draft.replace(target)
            return True
        return False
    finally:
        draft.unlink(missing_ok=True)


def require_known_format(name: object, found: object, newest: int) -> None:
    """Refuse a stored file whose format is not one from 1 to `newest`."""
    if type(found) is not int or not 1 <= found <= newest:
        raise InputError(
            _(
                "{name} is in format {found}, and this release reads up to format {newest}; "
                "it may need a newer loopr-lab",
                name=name,
                found=found,
                newest=newest,
            )
        )


def fold(text: str) -> str:
    """`text` without case, accents or spare spaces, for comparing what people type."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return " ".join("".join(c for c in letters if not unicodedata.combining(c)).split())
