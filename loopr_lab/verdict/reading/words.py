"""The spellings of yes, no and blank."""

import re

from loopr_lab.files import fold

YES = {"sim", "s", "yes", "y", "true", "t", "verdadeiro", "v", "1"}
# "não" as it comes out of UTF-8 read as Windows-1252, the reverse, and Excel's Mac and DOS CSVs.
GARBLED_NO = {"na£o", "n\ufffdo", "n‹o", "næo"}
NO = {"nao", "n", "no", "false", "f", "falso", "0", *GARBLED_NO}
BLANK = {"", "-", "–", "—", "na", "n/a", "n/d", "#n/a", "#n/d", "<na>", "nan", "nat", "null", "\\n"}
ZERO_OR_ONE = r"[01]([.,](00?|0{4,}))?"  # with three zeros it could be a thousand


def is_blank(cell: str | None) -> bool:
    return fold(cell or "") in BLANK


def is_word(cell: str | None) -> bool:
    return is_blank(cell) or yes_or_no(cell) is not None


def yes_or_no(cell: str | None) -> int | None:
    """1 for yes, 0 for no, and None for anything else."""
    word = fold(cell or "")
    word = word[0] if re.fullmatch(ZERO_OR_ONE, word) else word.rstrip(".!")
    return 1 if word in YES else 0 if word in NO else None
