"""Which rows count, and for which arm."""

import subprocess
import sys
from dataclasses import replace
from datetime import date, timedelta

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from loopr_lab.errors import InputError
from loopr_lab.verdict import Columns, Outcome, Rate, Rules, judge, judge_weekly
from loopr_lab.verdict.reading import repeats

GUARDS = ["reclamou:0.01", "optout:0.005", "margem:0.01:higher"]
E0001 = Rules("resposta", 166, GUARDS, "2026-02-02", "2026-04-26")
E0002 = Rules("resposta", 212, GUARDS, "2026-05-04", "2026-07-26")
MAY = {"start": "2026-05-01", "end": "2026-05-31"}


def table(header, *lines):
    return pl.DataFrame([line.split(",") for line in lines], header.split(","), orient="row")


def tally_of(rows, **rules):
    return judge(rows, Rules("ok", 99, **rules)).tally


def test_the_example_gives_the_published_figures(example_csv):
    first, second = judge(example_csv, E0001), judge(example_csv, E0002)
    assert (first.outcome, round(first.z, 4)) == (Outcome.A_SEGUE, 2.9426)
    assert (second.outcome, round(second.z, 4)) == (Outcome.B_GANHOU, 2.8543)
    assert [round(v.guards[2].observed.delta, 4) for v in (first, second)] == [-0.002, 0.0068]


def test_the_published_rows_however_saved(reference_data):
    expected = judge(reference_data / "execucoes.csv", E0002)
    assert (expected.outcome, expected.metric.b) == (Outcome.B_GANHOU, Rate(88, 300))
    assert [judge(path, E0002) for path in (reference_data / "as-saved").iterdir()] == [
        expected
    ] * 5


def test_cookie_cats(reference_data):
    rules = Rules("retention_7", 1000, a="gate_30", b="gate_40")
    verdict = judge(reference_data / "cookie_cats.csv", rules, Columns("version", id="userid"))
    assert (verdict.metric.a, verdict.metric.b) == (Rate(8502, 44700), Rate(8279, 45489))
    assert (verdict.outcome, round(verdict.z, 4)) == (Outcome.A_SEGUE, -3.1644)


def test_both_end_days_count_in_full():
    times = ["04-30 23:59:59", "05-01 00:00:00", "05-31 23:59:59", "06-01 00:00:00"]
    tally = tally_of(table("variante,ok,data", *(f"A,1,2026-{time}" for time in times)), **MAY)
    assert (tally.rows, tally.first_day, tally.last_day) == (
        (2, 0),
        date(2026, 5, 1),
        date(2026, 5, 31),
    )


def test_identical_rows_without_ids_are_kept():
    assert tally_of(table("variante,ok", "A,1", "A,1", "B,0", "B,0")).rows == (2, 2)


def test_blank_cells_do_not_count_toward_the_minimum():
    verdict = judge(table("variante,ok", "A,1", "A,", "B,0", "B,1"), Rules("ok", 2))
    assert verdict.outcome is Outcome.AMOSTRA_INSUFICIENTE
    assert "Blank cells not counted in ok: A 1, B 0" in str(verdict)


def test_rows_with_no_arm_or_no_date_are_reported():
    rows = table("variante,ok,data", "A,1,2026-05-04", "B,1,", ",1,2026-05-04", ",1,2026-01-01")
    assert "Rows left out: 1 with no date, 1 with no arm" in str(judge(rows, Rules("ok", 9, **MAY)))
    assert tally_of(rows).rows == (1, 1)


def test_arm_labels_in_any_spelling():
    assert tally_of(table("variante,ok", "a,1", " A ,1", "b,1")).rows == (2, 1)
    rows = table("variante,ok", "Padrão,1", "PADRAO,1", "novo,1")
    assert tally_of(rows, a="padrao").rows == (2, 1)
    assert tally_of(rows, b="padrao").rows == (1, 2)


def test_an_arm_may_share_its_columns_name():
    rows = table("test,ok", "control,1", "test,1", "test,ok")
    assert judge(rows, Rules("ok", 9, a="control"), Columns("test")).tally.rows == (1, 1)


def test_further_arms_are_left_out_once_a_and_b_are_named():
    rows = table("variante,ok", "A,1", "B,1", "C,junk", "c,0")
    with pytest.raises(InputError, match="has the arms 'A', 'B', 'C'; name the two"):
        tally_of(rows)
    assert "Rows left out: 2 of arm 'C'" in str(judge(rows, Rules("ok", 9, a="A", b="B")))


def test_an_arm_outside_the_window_needs_no_naming():
    rows = table("variante,ok,data", "old,1,2026-01-01", "A,1,2026-05-04")
    assert (tally_of(rows, **MAY).rows, tally_of(rows, **MAY).left_out) == ((1, 0), {})


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ({}, "name the two to compare with --a and --b"),
        ({"a": "gate_3", "b": "gate_40"}, r"no arm 'gate_3' \(did you mean 'gate_30'\?\)"),
        ({"a": "gate_30", "b": "GATE_30"}, "cannot both be"),
    ],
)
def test_wrong_labels(labels, message):
    with pytest.raises(InputError, match=message):
        tally_of(table("variante,ok", "gate_30,1", "gate_40,0"), **labels)


def test_a_column_of_ids_cannot_be_the_arms():
    with pytest.raises(InputError, match="over 1000 different values"):
        tally_of(table("variante,ok", *(f"{n},1" for n in range(1001))))


def test_a_repeated_id_in_the_window_is_named():
    rows = table("id,variante,ok,data", "7,A,1,2026-04-30", "7,A,1,2026-05-04", " 7,B,0,2026-06-01")
    assert tally_of(rows, **MAY).rows == (1, 0)
    with pytest.raises(InputError, match="row 2, column id: ' 7' is a repeated id: row 1 has it"):
        tally_of(rows, start="2026-05-01")


def test_an_empty_window_is_a_short_sample(example_csv):
    early = replace(E0002, start="2026-08-01", end=None)
    verdict = judge(example_csv, early)
    assert (verdict.outcome, verdict.tally.rows) == (Outcome.AMOSTRA_INSUFICIENTE, (0, 0))
    assert "Rows left out: 1450 outside the window" in str(verdict)
    assert judge_weekly(example_csv, early) == []


@pytest.mark.parametrize("many_ids", [1, 1000])
def test_the_first_repeat_is_named_by_either_sort(monkeypatch, many_ids):
    monkeypatch.setattr(repeats, "MANY_ROWS", many_ids)
    rows = pl.DataFrame({"id": [*range(50), 30, 7], "variante": "A", "ok": 1})
    assert tally_of(rows.head(50)).rows == (50, 0)
    with pytest.raises(InputError, match="row 50, column id: '30' is a repeated id: row 30 "):
        tally_of(rows)


def test_ids_may_be_bytes():
    rows = pl.DataFrame({"id": [b"\xff\x01", b"\xff\x02", b"\xff\x01"], "variante": "A", "ok": 1})
    assert tally_of(rows.head(2)).rows == (2, 0)
    with pytest.raises(InputError, match="'ff01' is a repeated id"):
        tally_of(rows)


def test_blank_ids_are_not_repeats():
    assert tally_of(table("id,variante,ok", ",A,1", ",A,1", "NA,B,1", "NA,B,1")).rows == (2, 2)


@pytest.mark.parametrize(
    ("rules", "columns", "message"),
    [
        (Rules("ok", 9, **MAY), Columns(), "no column 'data'.*--date-col"),
        (Rules("ok", 9), Columns(id="user"), "no column 'user'"),
        (Rules("ok", 9, **MAY), Columns(date="blank"), "column blank, is blank in every row"),
        (Rules("ok", 9), Columns(variant="blank"), "column blank, is blank in every row"),
        (Rules("ok", 9), Columns(variant="ok"), "a column of their own"),
    ],
)
def test_wrong_columns(rules, columns, message):
    with pytest.raises(InputError, match=message):
        judge(table("variante,ok,day,blank,price", "A,1,2026-01-01,,2.5"), rules, columns)


def test_each_weekly_verdict_is_the_verdict_up_to_that_day(example_csv):
    weeks = judge_weekly(example_csv, replace(E0002, end="2026-07-22"))
    ends = [date(2026, 5, 10) + timedelta(weeks=n) for n in range(11)] + [date(2026, 7, 22)]
    assert weeks == [judge(example_csv, replace(E0002, end=end)) for end in ends]


def test_weeks_follow_the_rows_when_the_window_is_open():
    rows = table("variante,ok,data", "A,1,2026-05-06", "B,1,2026-05-14", "B,1,")
    weeks = judge_weekly(rows, Rules("ok", 9))
    assert [(w.rules.end.day, w.tally.rows) for w in weeks] == [(12, (1, 0)), (14, (1, 1))]
    assert len(judge_weekly(rows, Rules("ok", 9, end="2099-01-01"))) == 2


ROW = st.tuples(st.sampled_from("ABC"), st.sampled_from([True, False, None]), st.integers(0, 40))


@settings(max_examples=40)
@given(st.lists(ROW, max_size=30))
def test_every_row_in_the_window_is_counted_or_reported(rows):
    rows = [("A", False, 0), ("B", None, 40), *rows]
    dated = [(arm, ok, date(2026, 5, 1) + timedelta(day)) for arm, ok, day in rows]
    frame = pl.DataFrame(dated, ["variante", "ok", "data"], orient="row")
    tally = tally_of(frame, a="A", b="B", **MAY)
    in_may = [(arm, ok) for arm, ok, day in rows if day < 31]
    assert sum(tally.rows) + sum(tally.left_out.values()) == len(in_may)
    yes, no = in_may.count(("B", True)), in_may.count(("B", False))
    assert tally.columns["ok"].b == Rate(yes, yes + no)


def test_the_package_imports_no_heavy_library():
    script = "import sys, loopr_lab.verdict; print({'polars', 'numpy', 'scipy'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b"set()"
