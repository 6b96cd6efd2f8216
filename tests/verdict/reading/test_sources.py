"""Workbooks, Parquet and DataFrames."""

import subprocess
import sys
from datetime import date, datetime

import openpyxl
import pandas as pd
import polars as pl
import pytest

from loopr_lab.errors import InputError
from loopr_lab.verdict import Columns, Mean, Rate, Rules, judge

E0002 = Rules("resposta", 212, ["reclamou:0.01", "margem:0.01:higher"], "2026-05-04", "2026-07-26")
TINY = Rules("ok", 9)


@pytest.fixture
def workbook(tmp_path):
    def write(**sheets):
        book = openpyxl.Workbook()
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return write


FRAMES = {
    "pandas": pd.read_csv,
    "pandas text": lambda path: pd.read_csv(path, dtype=object),
    "pandas nullable": lambda path: pd.read_csv(path).convert_dtypes(),
    "pandas arrow": lambda path: pd.read_csv(path, engine="pyarrow", dtype_backend="pyarrow"),
    "pandas categories": lambda path: pd.read_csv(path, dtype="category"),
    "pandas indexed": lambda path: pd.read_csv(path, index_col="data", parse_dates=["data"]),
    "pandas booleans": lambda path: pd.read_csv(path, true_values=["sim"], false_values=["não"]),
    "polars": lambda path: pl.read_csv(path, try_parse_dates=True),
    "polars lazy": pl.scan_csv,
    "polars categories": lambda path: pl.read_csv(path).cast({pl.String: pl.Categorical}),
    "polars decimals": lambda path: pl.read_csv(path).cast({"margem": pl.Decimal(9, 2)}),
}


@pytest.mark.parametrize("read", FRAMES.values(), ids=FRAMES)
def test_a_frame_gives_the_files_verdict(example_csv, read):
    assert judge(read(example_csv), E0002) == judge(example_csv, E0002)


def test_parquet_and_a_workbook_give_the_files_verdict(example_csv, tmp_path, workbook, capfd):
    rows = pl.read_csv(example_csv, try_parse_dates=True)
    rows.write_parquet(tmp_path / "rows[1].data")
    book = workbook(Notes=[["resposta"]], Rows=[[], ["Title"], [], rows.columns, *rows.rows()])
    assert judge(tmp_path / "rows[1].data", E0002) == judge(example_csv, E0002)
    assert judge(book, E0002) == judge(example_csv, E0002)
    assert capfd.readouterr().err == ""


def test_pandas_needs_no_pyarrow(example_csv):
    script = (
        "import sys; sys.modules['pyarrow'] = None\n"
        "import pandas; from loopr_lab.verdict import *\n"
        "rows = pandas.read_csv(sys.argv[1], parse_dates=['data'])\n"
        "print(judge(rows, Rules('resposta', 212, start='2026-05-04')).metric.b)"
    )
    done = subprocess.run([sys.executable, "-c", script, example_csv], capture_output=True)
    assert done.stdout.strip() == b"Rate(yes=88, n=300)", done.stderr


def test_a_timestamp_keeps_the_day_of_its_own_zone():
    late = pd.Timestamp("2026-07-26 23:30", tz="America/Sao_Paulo")
    rows = pd.DataFrame({"variante": ["A"], "ok": [True], "data": [late]})
    for frame in (rows, pl.from_pandas(rows)):
        assert judge(frame, TINY).tally.last_day == date(2026, 7, 26)


def test_mixed_and_missing_values_in_pandas():
    rows = pd.DataFrame(
        {
            "variante": [0, 0, 0, 0, 1, None],
            "ok": [True, "não", 1, pd.NA, None, None],
            "x": pd.array([3, 5, None, 1, 2, None], "Int64"),
        }
    )
    verdict = judge(rows, Rules("ok", 9, ["x:0:lower"], a=0, b=1))
    assert (verdict.metric.a, verdict.metric.b) == (Rate(2, 3), Rate(0, 0))
    assert verdict.guards[0].observed.a == Mean(9, 3, 4)
    assert verdict.tally.left_out == {}


def test_typed_cells_in_a_workbook(workbook):
    rows = [
        [None, "variante", "ok", "data", "x"],
        [None, "A", True, datetime(2026, 5, 14, 23, 59), 1.234],
        [None, "A", "não", "26/05/2026", 2.345],
        [None, "A", 1, 46160, None],
    ]
    tally = judge(workbook(Rows=rows), Rules("ok", 9, ["x:0:lower"])).tally
    assert (tally.columns["ok"].a, tally.columns["x"].a.total) == (Rate(2, 3), 3.579)
    assert (tally.first_day, tally.last_day) == (date(2026, 5, 14), date(2026, 5, 26))


def test_text_far_down_a_numeric_sheet_is_not_dropped(workbook):
    path = workbook(Rows=[[], ["variante", "ok"], *[["A", 1]] * 1500, ["A", "talvez"]])
    with pytest.raises(InputError, match="sheet Rows, row 1503, column ok: 'talvez'"):
        judge(path, TINY)


def test_two_sheets_with_the_columns_need_a_choice(workbook):
    path = workbook(
        May=[["variante", "ok"], ["A", 1]], June=[["id", "variante", "ok"], [1, "B", 0]]
    )
    with pytest.raises(InputError, match="'May', 'June'; choose one with --sheet"):
        judge(path, TINY)
    assert judge(path, TINY, Columns(sheet="june")).tally.rows == (0, 1)
    with pytest.raises(InputError, match="no sheet 'July'"):
        judge(path, TINY, Columns(sheet="July"))


def test_other_objects_are_refused():
    with pytest.raises(InputError, match="a path or a DataFrame, not a list"):
        judge([1, 2], TINY)
    with pytest.raises(InputError, match="cannot read DataFrame"):
        judge(pl.DataFrame({"variante": ["A"], "ok": [[1]]}), TINY)
