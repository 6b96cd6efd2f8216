import pytest
from hypothesis import given
from hypothesis import strategies as st

from loopr_lab.errors import InputError
from loopr_lab.numbers import number_text, read_count, read_number, whole_number


@pytest.mark.parametrize(
    "text",
    ["0.01", "0,01", " .01 ", "1%", "1 %", "1,0%", "1 p.p.", "1pp", "1e-2", "1 ponto percentual"],
)
def test_one_percentage_point(text):
    assert read_number(text) == 0.01


def test_a_percentage_is_exact():
    assert (read_number("18.36%"), read_number("−0,7%")) == (0.1836, -0.007)


@pytest.mark.parametrize(
    "text", ["", "%", "nan", "inf", "1e999", "1 2", "1.2.3", "about 3", "3 weeks", "9" * 5000]
)
def test_anything_else_is_refused(text):
    with pytest.raises(InputError):
        read_number(text)


def test_a_mark_that_could_be_thousands_is_refused():
    with pytest.raises(InputError, match=r"write 1500 or 1\.5000"):
        read_number("1.500")
    with pytest.raises(InputError, match="thousands"):
        read_number("1,500", point_is_decimal=True)
    assert read_number("1.500", point_is_decimal=True) == 1.5


@pytest.mark.parametrize("text", ["1506", "1,506", "1.506", "1 506", "1\N{NO-BREAK SPACE}506"])
def test_counts_may_have_thousands_marks(text):
    assert read_count(text) == 1506


@pytest.mark.parametrize("text", ["1.5", "-3", "2k", "5%", "1,506.000", "²"])
def test_a_count_is_whole(text):
    with pytest.raises(InputError, match="whole number"):
        read_count(text)


def test_a_whole_float_is_a_count():
    assert whole_number(300.0, "n") == 300
    with pytest.raises(InputError, match="n must be a whole number"):
        whole_number(0.5, "n")


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_a_written_number_reads_back(value):
    assert read_number(number_text(value)) == value
