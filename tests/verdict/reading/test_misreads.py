"""Files that can be parsed without a word, and wrongly."""

import csv
import io
import zipfile
from functools import partial
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from loopr_lab.errors import InputError
from loopr_lab.verdict import Mean, Outcome, Rate, Rules, judge

SAMPLES = Path(__file__).with_name("samples")
RULES = Rules("ok", 9, ["bad:0.01"], a="A", b="B")
HEADER = ["id", "variante", "ok", "bad", "note"]
ROWS = [[f"c{n}", "AB"[n % 2], "sim", "sim" if n > 190 else "não", "não"] for n in range(200)]


def text_of(rows, order=range(5), separator=","):
    return "".join(separator.join(row[i] for i in order) + "\n" for row in rows)


FIRST = text_of([HEADER, *ROWS[:180]])
MOVES = [(0, 1, 2, 4, 3), (0, 1, 3, 2, 4), (1, 0, 2, 3, 4), (4, 3, 2, 1, 0), (2, 3, 4, 0, 1)]


@pytest.mark.parametrize("order", MOVES)
def test_a_second_export_with_its_columns_moved(save, order):
    second = text_of([[title.upper() for title in HEADER], *ROWS[180:]], order)
    with pytest.raises(InputError, match=r"row 182, .* second header"):
        judge(save(FIRST + second), RULES)


def test_a_second_header_in_a_frame():
    moved = ["id", "variante", "ok", "note", "bad"]
    with pytest.raises(InputError, match=r"row 180, .* second header"):
        judge(pd.DataFrame([*ROWS[:180], moved, *ROWS[180:]], columns=HEADER), RULES)


@pytest.mark.parametrize("header", [[HEADER], []])
@pytest.mark.parametrize("order", [range(5), range(1, 4), (1, 2, 3, 0, 4, 4)])
@pytest.mark.parametrize("separator", ";\t|")
def test_a_second_export_with_another_separator(save, separator, order, header):
    second = text_of([*header, *ROWS[180:]], order, separator)
    with pytest.raises(InputError, match=r"row 18[24]: the separator changes"):
        judge(save(FIRST + second), RULES)


@pytest.mark.parametrize(("separator", "quote"), [(" ", ""), (",", '"')])
def test_a_second_export_with_each_row_in_one_cell(save, separator, quote):
    second = "".join(f"{quote}{separator.join(row)}{quote}\n" for row in ROWS[180:])
    with pytest.raises(InputError, match="row 184: the separator changes"):
        judge(save(FIRST + second), RULES)


@pytest.mark.parametrize("last", [151, 199])
@pytest.mark.parametrize("order", [range(5), (4, 0, 1, 2, 3), (0, 4, 1, 2, 3)])
def test_two_stray_quotes(save, order, last):
    rows = [row.copy() for row in ROWS]
    rows[150][4], rows[last][4] = '"urgent', 'screen 24"'
    with pytest.raises(InputError, match=f"row 152: a stray quote joins {last - 149} rows"):
        judge(save(text_of([HEADER, *rows], order)), RULES)


def test_a_long_answer_with_commas_is_one_cell(save):
    out = io.StringIO()
    answer = "Yes, of course, gladly, now, please\n" * 5000
    csv.writer(out).writerows([HEADER, *ROWS, ["last", "A", "não", "não", answer]])
    assert judge(save(out.getvalue()), RULES).metric.a == Rate(100, 101)


@pytest.mark.parametrize("yes", ["sim", "1", "TRUE"])
def test_a_column_filled_in_only_for_a_yes(save, yes):
    rows = [[*row[:3], yes if row[3] == "sim" else "", ""] for row in ROWS]
    with pytest.raises(InputError, match=r"row 2, column bad: '' is one of 191 blank cells"):
        judge(save(text_of([HEADER, *rows])), RULES)


def workbook_of(path, *cells, far=None):
    book = openpyxl.Workbook()
    for row in [["variante", "ok", "x"], *(["A", 0, cell] for cell in cells)]:
        book.active.append(row)
    if far:
        book.active[far] = "x"
    book.save(path / "book.xlsx")
    return path / "book.xlsx"


def x_of(source):
    return judge(source, Rules("ok", 9, ["x:0:lower"])).tally.columns["x"].a


@pytest.mark.parametrize("read", [str, partial(pd.read_excel, engine="openpyxl")])
def test_a_text_cell_does_not_change_the_numbers_beside_it(tmp_path, read):
    assert x_of(read(workbook_of(tmp_path, 1.125, "1,5", 2, 2.5, -0.001))).total == 7.124
    assert x_of(read(workbook_of(tmp_path, 1.125, "n/d"))) == Mean(1.125, 1)
    with pytest.raises(InputError, match=r"'1,250' is ambiguous"):
        x_of(read(workbook_of(tmp_path, 1.125, "1,250")))


@pytest.mark.parametrize("other", [1, 2.5])
@pytest.mark.parametrize("cell", ["#VALUE!", "#REF!", "#DIV/0!", "=1+1"])
def test_an_error_or_an_uncalculated_formula_is_no_blank(tmp_path, cell, other):
    shown = "formula with no stored result" if cell == "=1+1" else cell
    with pytest.raises(InputError, match=f"row 4, column x: .*{shown}"):
        x_of(workbook_of(tmp_path, 0, other, cell))


def test_a_stand_in_zero_is_no_result(tmp_path):
    with (
        zipfile.ZipFile(workbook_of(tmp_path, 2.5, "=1+1")) as book,
        zipfile.ZipFile(tmp_path / "zero.xlsx", "w") as copy,
    ):
        for name in book.namelist():
            content = book.read(name).replace(b"<v></v>", b"<v />")
            copy.writestr(name, content.replace(b"<v />", b"<v>0</v>"))
    with pytest.raises(InputError, match="no stored result"):
        x_of(tmp_path / "zero.xlsx")


@pytest.mark.parametrize("far", ["XFD1048576", "Z1048576", "XFD5000"])
def test_a_cell_far_from_the_table_is_refused(tmp_path, far):
    with pytest.raises(InputError, match=f"reaches {far}"):
        x_of(workbook_of(tmp_path, 2.5, far=far))


@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods"])
def test_what_libreoffice_saved(kind):
    """Column x is 1.125, the text "1,5", =1+1 and =NA(). Column failed starts with =1/0."""
    path = SAMPLES / f"libreoffice.{kind}"
    tally = judge(path, Rules("ok", 9, ["x:0:lower"])).tally
    assert (tally.columns["x"].a.total, tally.columns["x"].b) == (2.625, Mean(2, 1))
    assert (tally.columns["ok"].a, tally.blanks) == (Rate(1, 2), {"ok": (0, 1), "x": (0, 1)})
    assert str(tally.first_day) == "2026-05-04"
    with pytest.raises(InputError, match="row 3, column failed: '#DIV/0!'"):
        judge(path, Rules("failed", 9))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("blank-means-no.csv", "278 blank cells"),
        ("columns-moved.csv", "row 272"),
        ("separator-changes.csv", "row 272"),
        ("stray-quotes.csv", "row 271"),
    ],
)
def test_the_reference_traps(reference_data, name, message):
    with pytest.raises(InputError, match=message):
        judge(reference_data / "traps" / name, Rules("resposta", 100, ["reclamou:0.01"]))


def test_the_reference_workbook(reference_data):
    rules = Rules("resposta", 100, ["margem:0.01:higher"])
    verdict = judge(reference_data / "traps/one-text-cell.xlsx", rules)
    assert (verdict.outcome, verdict.guards[0].observed.b.value) == (Outcome.A_SEGUE, 1.125)
