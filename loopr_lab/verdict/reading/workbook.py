"""Workbooks: xlsx, xls and ods."""

import io
import re
import zipfile
import zlib
from collections.abc import Sequence
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum

from loopr_lab.errors import InputError
from loopr_lab.language import _
from loopr_lab.verdict.reading import table
from loopr_lab.verdict.reading.table import TITLE_ROWS, Table, header_score, name_key, quoted_names

DAMAGED_ZIP = (zipfile.BadZipFile, zlib.error, UnicodeError, RuntimeError, EOFError)
MOST_BYTES = 2_000_000_000  # once unzipped
SPARE_CELLS = 5_000_000  # a sheet is loaded as a full rectangle, empty cells included
FILLED_CELL = re.compile(rb'[<:]c\b[^>]*? r="([A-Z]+)(\d+)"[^>]*(?<!/)>')
FORMULA = rb'<c\b(?![^>]*t="(?:str|inl))[^>]*?( r="\w+")[^>]*><f\b[^>]*(?:/>|>[^<]*</f>)%s</c>'
NO_RESULT = rb"(?:<v ?/>|<v></v>)?"
# Libraries that cannot calculate store a 0, and ask for the workbook to be calculated on opening.
STAND_IN_RESULT = rb"(?:<v ?/>|<v>0?</v>)?"


def open_workbook(name: str, raw: bytes, wanted: Sequence[str], sheet: str | None) -> Table:
    """The sheet that is named, or else the one that has the wanted columns."""
    sheets = read_sheets(name, raw, sheet)
    headers = {title: _header(rows, wanted) for title, rows in sheets.items()}
    scores = {title: header_score(cells, wanted) for title, (_row, cells) in headers.items()}
    title = max(scores, key=scores.__getitem__)
    rivals = [other for other, score in scores.items() if 0 < score[0] == scores[title][0]]
    if len(rivals) > 1:
        problem = _("{file} has these columns in {sheets}; choose one with --sheet")
        raise InputError(problem.format(file=name, sheets=quoted_names(rivals)))
    row, header = headers[title]
    columns = zip(*sheets[title][row:], strict=True)
    cells = [[c.value if type(c) is CellError else c for c in column[1:]] for column in columns]
    frame = table.frame_of([table.series_of(column) for column in cells])
    return Table(_("{file}, sheet {sheet}", file=name, sheet=title), header, frame, row + 2)


def read_sheets(name: str, raw: bytes, only: str | None = None) -> dict[str, list[list[Any]]]:
    """Each sheet's rows, from its cell A1."""
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(_checked(name, raw)))
        titles = [s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        sheets = {
            title: book.get_sheet_by_name(title, load_merged_cells=False).to_python(
                skip_empty_area=False, preserve_errors=True, empty_as_none=True
            )
            for title in titles
            if not only or name_key(title) == name_key(only)
        }
    except (CalamineError, *DAMAGED_ZIP) as error:
        problem = _("cannot read {file} as a workbook: {cause}. Save it as xlsx or CSV")
        raise InputError(problem.format(file=name, cause=str(error).partition("\n")[0])) from None
    if not sheets:
        problem = _("{file} has no sheet {sheet!r}, only {sheets}")
        raise InputError(problem.format(file=name, sheet=only, sheets=quoted_names(titles)))
    return sheets


def _header(rows: list[list[Any]], wanted: Sequence[str]) -> tuple[int, list[str]]:
    texts = ([str(cell or "") for cell in row] for row in rows[:TITLE_ROWS])
    return max(enumerate(texts), key=lambda row: header_score(row[1], wanted), default=(0, []))


def _checked(name: str, raw: bytes) -> bytes:
    """An xlsx that fits in memory, with a text in place of each formula that has no result.

    The library would abort on the first, and read the second as a blank.
    """
    if not raw.startswith(b"PK"):
        return raw
    archive, marked = zipfile.ZipFile(io.BytesIO(raw)), io.BytesIO()
    if sum(part.file_size for part in archive.infolist()) > MOST_BYTES:
        raise InputError(_("{file} is too large for a workbook; save it as CSV", file=name))
    parts = {path: archive.read(path) for path in archive.namelist()}
    if "xl/workbook.bin" in parts:
        raise CalamineError("xlsb")  # its size and its formulas cannot be checked
    is_uncalculated = b'fullCalcOnLoad="1"' in parts.get("xl/workbook.xml", b"")
    formula = re.compile(FORMULA % (STAND_IN_RESULT if is_uncalculated else NO_RESULT))
    marker = rb'<c\1 t="str"><v>%s</v></c>' % _("(a formula with no stored result)").encode()
    with zipfile.ZipFile(marked, "w") as copy:
        for path, content in parts.items():
            if path.startswith("xl/") and b"sheetData" in content:
                _require_compact(name, content)
                content = formula.sub(marker, content) if b"<f" in content else content
            copy.writestr(path, content)
    return marked.getvalue()


def _require_compact(name: str, sheet: bytes) -> None:
    if not (cells := FILLED_CELL.findall(sheet)):
        return
    letters = max({letters for letters, _row in cells}, key=lambda text: (len(text), text)).decode()
    width = sum((ord(letter) - 64) * 26**place for place, letter in enumerate(letters[::-1]))
    height = max(int(row) for _letters, row in cells)
    if width * height > SPARE_CELLS + 10 * len(cells):
        problem = _(
            "{file} has a sheet that reaches {corner} and is nearly all empty. Delete the stray "
            "cells far from the table, or save the table as CSV"
        )
        raise InputError(problem.format(file=name, corner=f"{letters}{height}"))
