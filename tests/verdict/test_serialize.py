import json

import pytest

from loopr_lab.verdict import Mean, Rules, judge, judge_counts
from loopr_lab.verdict.record import from_dict, to_dict


def through_json(verdict):
    return json.loads(json.dumps(to_dict(verdict), allow_nan=False))


def test_a_verdict_on_rows_comes_back_equal(example_csv):
    verdict = judge(example_csv, Rules("resposta", 166, ["reclamou:0"], "2026-02-02", "2026-04-26"))
    data = through_json(verdict)
    assert from_dict(data) == verdict
    assert (data["outcome"], round(data["z"], 4), round(data["p"], 4)) == (
        "A_SEGUE",
        2.9426,
        0.0033,
    )
    assert data["counts"]["resposta"] == {"a": {"yes": 58, "n": 300}, "b": {"yes": 89, "n": 300}}
    assert data["effect"]["interval"] == list(verdict.metric.interval)
    (guard,) = data["guardrails"]
    assert (guard["column"], guard["breached"]) == ("reclamou", True)
    assert guard["delta"] == pytest.approx(5 / 300)


@pytest.mark.parametrize("margin", [Mean(2.5, 9, 0.01), Mean(2.5, 9), Mean(0, 0)])
def test_means_empty_arms_and_every_rule_come_back_equal(margin):
    rules = Rules("a:b:lower", 5, ["m:0.01:higher"], split=0.3, a="old", b="new")
    verdict = judge_counts({"a:b": ((0, 0), (3, 9)), "m": (margin, margin)}, rules)
    assert from_dict(through_json(verdict)) == verdict
