"""What each spelling of a word, a number and a date is taken to mean."""

import statistics
from datetime import date, timedelta

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from loopr_lab.errors import InputError
from loopr_lab.verdict import Columns, Mean, Rate, Rules, judge


def guard_of(cells, guard="x:0:lower", **layout):
    rows = pl.DataFrame({"x": cells}).with_columns(variante=pl.lit("A"), ok=True)
    return judge(rows, Rules("ok", 9, [guard]), Columns(**layout)).guards[0].observed.a


def days_of(cells, **layout):
    rows = pl.DataFrame({"data": cells}).with_columns(variante=pl.lit("A"), ok=True)
    tally = judge(rows, Rules("ok", 9), Columns(**layout)).tally
    return str(tally.first_day), str(tally.last_day)


@pytest.mark.parametrize("guard", ["x:0", "x:0:higher"])
def test_yes_no_and_blank_words(guard):
    yes = ["sim", " SIM ", "S", "Yes", "y", "TRUE", "VERDADEIRO", "1", "1.0", "1,00", "Sim."]
    no = ["não", "NAO", "na\u0303o", "nÃ£o", "N", "no", "False", "falso", "0", "0.0"]
    blank = [None, "", " ", "NA", "n/a", "#N/D", "NULL", "NaN", "-", "\\N"]
    assert guard_of(yes + no + blank, guard) == Rate(len(yes), len(yes + no))


@pytest.mark.parametrize("word", ["talvez", "x", "none", "2", "-1", "0.5", "1.000", "#DIV/0!"])
def test_any_other_word_is_refused(word):
    with pytest.raises(InputError, match=f"row 2, column x: '{word}' is not yes or no"):
        guard_of(["1", "0", word], "x:0")


def test_a_two_among_zeros_and_ones_needs_a_direction():
    with pytest.raises(InputError, match="must say which way is better"):
        guard_of([0, 1, 2], "x:0")
    assert guard_of([0, 1, 2]) == guard_of(["0", "1", "2"]) == Mean(3, 3, 1)


@pytest.mark.parametrize(
    ("cells", "total"),
    [
        (["0.5", "1.234"], 1.734),
        (["0,5", "1.234"], 1234.5),
        (["0.5", "1,234"], 1234.5),
        (["0,125", "1,234"], 1.359),
        (["1.234.567", "1.234"], 1_235_801),
        (["1,234.50", " 2 "], 1236.5),
        (["1\xa0234,5", "1'000"], 2234.5),
        (["R$ 1.234,50", "-R$ 4,50", "R$ -30", "100"], 1300),
        (["$1,200.00", "($200.00)"], 1000),
        (["3,50 €", "1,50€"], 5),
        (["12.5%", "50 %"], 0.625),
        (["−2", "3-", "+10", ".5"], 5.5),
        (["1e3", "2.5E-1"], 1000.25),
        (["1.234e-02", "2.500e-01"], 0.26234),
        (["1,5E-1", "-2,5E-1"], -0.1),
        (["2", "NA", None, ""], 2),
        ([1.234, 2.345, float("nan")], 3.579),
    ],
)
def test_numbers(cells, total):
    assert guard_of(cells).total == pytest.approx(total)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["12", "1.234"], "row 1, column x: '1.234' is ambiguous.*--decimal"),
        (["1,234", "-1,234"], "'1,234' is ambiguous"),
        (["0.5", "0,5"], "row 1, .* the decimal mark '.'"),
        (["5%", "5"], "row 1, .* not in the same unit as row 0"),
        (["$5", "R$ 5"], "not in the same unit"),
        (["2.5", "sim"], "'sim' is not a number, but the column holds one in row 0"),
        (["2.5", "1.2.3"], "not a number"),
        (["2.5", "12,34.5"], "not a number"),
        (["2.5", "5k"], "not a number"),
        (["2.5", "1e999"], "not a number"),
        ([2.5, float("inf")], "'inf' is not a number"),
    ],
)
def test_doubtful_numbers_are_refused(cells, message):
    with pytest.raises(InputError, match=message):
        guard_of(cells)


def test_many_numbers_without_a_direction_name_the_first():
    with pytest.raises(InputError, match=r"row 2, column x: '2' .* which way is better"):
        guard_of(range(5000), "x:0")


def test_the_decimal_mark_can_be_given():
    assert guard_of(["12", "1.234"], decimal="point").total == 13.234
    assert guard_of(["12", "1.234"], decimal="comma").total == 1246
    with pytest.raises(InputError, match="the decimal mark ','"):
        guard_of(["0.5"], decimal="comma")


def test_rows_that_are_left_out_can_show_the_decimal_mark():
    rows = pl.DataFrame({"variante": list("ABC"), "ok": [1, 1, 1], "x": ["1.234", "2", "0,5"]})
    verdict = judge(rows, Rules("ok", 9, ["x:0:lower"], a="A", b="B"))
    assert verdict.guards[0].observed.a.total == 1234


@settings(max_examples=30)
@given(st.lists(st.integers(-(10**9), 10**9), min_size=1, max_size=20), st.booleans())
def test_money_gives_its_mean_and_variance_in_either_locale(cents, brazilian):
    amounts = [2.5, *(amount / 100 for amount in cents)]
    swap = str.maketrans(",.", ".,") if brazilian else {}
    mean = guard_of([f"{amount:,.2f}".translate(swap) for amount in amounts])
    assert mean.value == pytest.approx(statistics.mean(amounts), abs=1e-6)
    assert mean.variance == pytest.approx(statistics.variance(amounts))


@pytest.mark.parametrize(
    "cells",
    [
        ["2026-05-04", "2026/5/26"],
        ["04/05/2026", "26/05/2026"],
        ["5/4/2026 11:59 PM", "5/26/2026 1:00:00 a.m."],
        ["04.05.26", "26.05.26 23h59"],
        ["20260504", "20260526"],
        [20260504, 20260526],
        ["4 May 2026", "May 26th, 2026 at 10:00"],
        ["04-mai-26", "terça-feira, 26 de maio de 2026"],
        ["Mon May 04 18:30:00 UTC 2026", "Tue, 26 May 2026 23:59:59 -0300"],
        ["2026-05-04T00:00:00Z", "2026-05-26T23:59:59.999-03:00"],
        ["46146", "46168,99"],
        [46146.0, 46168.99],
        ["1777852800", "1779839999000"],
        ["2026-05-04", "26/05/2026", "2026-05-20", "NA", None],
    ],
)
def test_dates(cells):
    assert days_of(cells) == ("2026-05-04", "2026-05-26")


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (
            ["05/05/2026", "04/05/2026"],
            "row 1, .* could be 2026-05-04 or 2026-04-05.*--date-format",
        ),
        (["26-05-13", "26-05-14"], "could be 2013-05-26 or 2026-05-13"),
        (["26/05/2026", "05/27/2026"], "row 1, .* another order"),
        (["2026-05-04", "2026-02-30"], "row 1, column data: '2026-02-30' is not a date"),
        (["2026-05-04", "04/05"], "not a date"),
        (["2026-05-04", "ontem"], "not a date"),
        (["2026-04-05 00:00:00", "13/05/2026"], "day and month swapped"),
    ],
)
def test_doubtful_dates_are_refused(cells, message):
    with pytest.raises(InputError, match=message):
        days_of(cells)


@pytest.mark.parametrize(
    ("date_format", "day"),
    [
        ("%d/%m/%y", "2026-05-04"),
        ("DD/MM/AA", "2026-05-04"),
        ("%m/%d/%y %H:%M", "2026-04-05"),
        ("mm/dd/yy", "2026-04-05"),
        ("%y/%m/%d", "2004-05-26"),
    ],
)
def test_a_date_format_settles_the_order(date_format, day):
    assert days_of(["04/05/26 10:30"], date_format=date_format) == (day, day)


def test_a_date_format_must_be_whole_and_fit():
    with pytest.raises(InputError, match="needs a day, a month and a year"):
        days_of(["04/05/2026"], date_format="%d/%m")
    with pytest.raises(InputError, match="does not fit --date-format"):
        days_of(["26/05/2026"], date_format="%m/%d/%Y")


def test_a_column_called_data_need_not_hold_dates():
    assert days_of(["{}", "payload"]) == ("None", "None")


FORMATS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y %I:%M %p", "%d.%m.%y", "%b %d, %y", "%d%m%Y"]


@settings(max_examples=60)
@given(
    st.dates(date(2000, 1, 1), date(2060, 1, 1)),
    st.lists(st.integers(0, 60), min_size=1, max_size=6),
    st.sampled_from(FORMATS),
)
def test_dates_are_read_rightly_or_called_ambiguous(first, offsets, pattern):
    days = [first + timedelta(offset) for offset in offsets]
    cells, expected = [day.strftime(pattern) for day in days], (str(min(days)), str(max(days)))
    assert days_of(cells, date_format=pattern) == expected
    try:
        found = days_of(cells)
    except InputError as error:
        found = expected if "is ambiguous" in str(error) else error
    assert found == expected
