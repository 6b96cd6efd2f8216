import json
from dataclasses import replace

import pytest

from loopr_lab.verdict import Comparison, Mean, Rules, Tally, decide, judge, judge_counts
from loopr_lab.verdict.periods import SameDay
from loopr_lab.verdict.serialize import from_dict, to_dict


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
    assert data["effect"]["interval"] == list(verdict.effect.interval)
    (guard,) = data["guardrails"]
    assert (guard["column"], guard["breached"]) == ("reclamou", True)
    assert guard["delta"] == pytest.approx(5 / 300)


@pytest.mark.parametrize("margin", [Mean(2.5, 9, 0.01), Mean(2.5, 9), Mean(0, 0)])
def test_means_empty_arms_and_every_rule_come_back_equal(margin):
    rules = Rules("a:b:lower", 5, ["m:0.01:higher"], split=0.3, a="old", b="new")
    verdict = judge_counts({"a:b": ((0, 0), (3, 9)), "m": (margin, margin)}, rules)
    assert from_dict(through_json(verdict)) == verdict


def test_units_pairs_and_what_stood_in_the_way_come_back_equal():
    shares = Comparison(Mean(20, 50, 0.1), Mean(30, 50, 0.1), Mean(10, 50, 0), is_share=True)
    tally = Tally({"m": shares, "g": shares}, (500, 500), units=(50, 50), cases="digest")
    verdict = decide(tally, Rules("m", 50, ["g:2x"], unit="case"), look=3, failed_before=["g"])
    verdict = replace(verdict, same_day=SameDay("m", None))
    assert from_dict(through_json(verdict)) == verdict


def test_a_verdict_of_release_0_1_opens_whole():
    counts = {"a": {"yes": 58, "n": 300}, "b": {"yes": 88, "n": 300}}
    rules = {
        "metric": {"column": "m", "better": "higher"},
        "min_n": 212,
        "guards": [{"column": "g", "tolerance": 1.0, "better": None}],
        "split": 0.5,
    } | dict.fromkeys(["start", "end", "a", "b"])
    stored = {"outcome": "B_GANHOU", "z": 2.8543, "p": 0.0043, "rules": rules, "rows": [300, 300]}
    stored |= {"counts": {"m": counts, "g": counts}, "left_out": {}}
    verdict = from_dict(stored | {"first_day": None, "last_day": None})
    assert (verdict.outcome, verdict.look, round(verdict.z, 4)) == ("B_GANHOU", 1, 2.8543)
    assert verdict.rules == Rules("m", 212, ["g:1"])
    assert to_dict(verdict)["counts"] == stored["counts"]
