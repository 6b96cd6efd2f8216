from datetime import date, datetime

import pytest

from loopr_lab.errors import InputError
from loopr_lab.verdict import RULES, Guardrail, Metric, Rules, Unit


@pytest.mark.parametrize(
    ("text", "guard"),
    [
        ("reclamou:0", Guardrail("reclamou", 0)),
        (" margem : 0,01 : HIGHER", Guardrail("margem", 0.01, "higher")),
        ("reclamou:1%", Guardrail("reclamou", 0.01)),
        ("cost:1,2x:lower", Guardrail("cost", 1.2, "lower", is_ratio=True)),
        ("cost:1.125:lower", Guardrail("cost", 1.125, "lower")),
        ("q1: late?:1e-5:lower", Guardrail("q1: late?", 0.00001, "lower")),
    ],
)
def test_a_guardrail_is_parsed_and_written_back(text, guard):
    assert Guardrail.parse(text) == Guardrail.parse(str(guard)) == guard


def test_rules_take_text_or_values():
    typed = Rules(Metric("ok", "lower"), 9, [Guardrail("x", 0)], date(2026, 5, 4), a="0")
    assert Rules("ok:lower", 9.0, "x:0", "2026-05-04", a=0) == typed
    assert Rules("ok", 9, end=datetime(2026, 5, 4, 18)).end == date(2026, 5, 4)


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"metric": " "}, "needs a column name"),
        ({"min_n": 0}, "at least 1"),
        ({"min_n": 2.5}, "whole number"),
        ({"guards": ["x"]}, "COLUMN:TOLERANCE"),
        ({"guards": ["x:1 day"]}, "COLUMN:TOLERANCE"),
        ({"guards": ["x:-0.1"]}, "0 or more"),
        ({"guards": ["x:nan"]}, "COLUMN:TOLERANCE"),
        ({"guards": ["x:1,500:lower"]}, "a decimal or thousands"),
        ({"guards": ["x:0.2x:lower"]}, "1 or more where lower is better"),
        ({"guards": ["x:1.2x:higher"]}, "up to 1 where higher is"),
        ({"guards": ["x:0x:higher"]}, "a ratio"),
        ({"unit": "OK:sum"}, "named twice"),
        ({"split": "1e-320"}, "between 0 and 1"),
        ({"guards": ["OK:0"]}, "named twice"),
        ({"start": "04/05/2026"}, "YYYY-MM-DD"),
        ({"start": "2026-05-04", "end": "2026-05-03"}, "after its end"),
        ({"split": 50}, "between 0 and 1"),
    ],
)
def test_unusable_rules(rules, message):
    with pytest.raises(InputError, match=message):
        Rules(**{"metric": "ok", "min_n": 9, **rules})


def test_a_misspelled_direction_is_not_taken_for_the_other():
    with pytest.raises(InputError, match="not 'Higher'"):
        Rules(Metric("ok", "Higher"), 9)
    with pytest.raises(InputError, match="not 'up'"):
        Rules("ok", 9, [Guardrail("margin", 0.1, "up")])


def test_every_rule_reads_back_from_its_text():
    rules = Rules("m:lower", "1.506", "c:1.2x", "2026-01-01", "2026-02-01", "30%", 0, 1, "user:sum")
    assert (rules.min_n, rules.split, rules.unit) == (1506, 0.3, Unit("user", summed=True))
    assert rules.typed().keys() == RULES.keys()
    assert Rules(**rules.typed()) == rules


def test_differences_are_of_meaning():
    rules = Rules("ok", 9, ["x:0.01", "y:0"])
    assert rules.differences(Rules("OK:higher", "9", ["y:0:lower", "x:1%"])) == {}
    assert rules.differences(Rules("ok", 9, ["x:0.01"], unit="user")).keys() == {
        "--guard",
        "--unit",
    }
