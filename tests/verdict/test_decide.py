"""The verdict rule, on bare counts."""

import json
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from loopr_lab.errors import InputError
from loopr_lab.verdict import Comparison, Mean, Outcome, Rate, Rules, Tally, decide, judge_counts
from loopr_lab.verdict.card_html import verdict_html
from loopr_lab.verdict.serialize import to_dict
from loopr_lab.verdict.wording import verdict_lines

WIN = ((58, 300), (88, 300))


def guarded(counts, guard, metric=WIN, min_n=212):
    return judge_counts({"ok": metric, "x": counts}, Rules("ok", min_n, [guard]))


@pytest.mark.parametrize(
    ("metric", "counts", "outcome"),
    [
        ("ok", WIN, Outcome.B_GANHOU),
        ("ok", WIN[::-1], Outcome.A_SEGUE),
        ("ok:lower", WIN, Outcome.A_SEGUE),
        ("ok:lower", WIN[::-1], Outcome.B_GANHOU),
        ("ok", ((58, 300), (78, 300)), Outcome.A_SEGUE),  # z=1.95
        ("ok", ((58, 300), (79, 300)), Outcome.B_GANHOU),
        ("ok", ((0, 212), (212, 212)), Outcome.B_GANHOU),
        ("ok", ((0, 211), (212, 212)), Outcome.AMOSTRA_INSUFICIENTE),
        ("ok", ((0, 300), (0, 300)), Outcome.A_SEGUE),
        ("ok", ((300, 300), (300, 300)), Outcome.A_SEGUE),
        ("ok", ((58, 300), (0, 0)), Outcome.AMOSTRA_INSUFICIENTE),
    ],
)
def test_outcomes(metric, counts, outcome):
    assert judge_counts({"ok": counts}, Rules(metric, 212)).outcome is outcome


@pytest.mark.parametrize(
    ("counts", "guard", "passes"),
    [
        (((9, 300), (12, 300)), "x:0.01", True),
        (((9, 300), (13, 300)), "x:0.01", False),
        (((12, 300), (9, 300)), "x:0.01:higher", True),
        (((13, 300), (9, 300)), "x:0.01:higher", False),
        (((0, 300), (0, 0)), "x:0.01", False),
        ((Mean(3.2, 10), Mean(3.1, 10)), "x:0.01:higher", True),
        ((Mean(3.2, 10), Mean(3.09, 10)), "x:0.01:higher", False),
        ((Mean(3.2, 10), Mean(3.09, 10)), "x:0:lower", True),
        ((Mean(0, 0), Mean(3, 10)), "x:9:lower", False),
        (((9, 300), (12, 300)), "x:1%", True),
        (((9, 300), (13, 300)), "x:0,01", False),
        (((10, 300), (12, 300)), "x:1.2x", True),
        (((10, 300), (13, 300)), "x:1.2x", False),
        (((0, 300), (1, 300)), "x:5x", False),
        ((Mean(0.1, 10), Mean(0.15, 10)), "x:1.5x:lower", True),
        ((Mean(0.1, 10), Mean(0.151, 10)), "x:1.5x:lower", False),
        ((Mean(30, 10), Mean(27, 10)), "x:0.9x:higher", True),
        ((Mean(30, 10), Mean(26.9, 10)), "x:0.9x:higher", False),
    ],
)
def test_guardrails(counts, guard, passes):
    assert (guarded(counts, guard).outcome is Outcome.B_GANHOU) is passes


@given(st.integers(0, 500), st.integers(0, 499), st.integers(1, 10**6))
def test_exactly_at_the_tolerance_passes_and_one_more_row_fails(base, tolerance, scale):
    a, n = (base * scale, 1000 * scale), 1000 * scale
    at, guard = (base + tolerance) * scale, f"x:{tolerance / 1000}"
    assert guarded((a, (at, n)), guard).guards[0].passed
    assert guarded((a, (at + 1, n)), guard).guards[0].breached


ARM = st.integers(0, 30).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n)))


@given(ARM, ARM, ARM, ARM)
def test_any_counts_give_a_verdict_with_no_nan(a, b, guard_a, guard_b):
    verdict = guarded((guard_a, guard_b), "x:0.01", (a, b), min_n=20)
    json.dumps(to_dict(verdict), allow_nan=False)
    assert "nan" not in str(verdict) + "".join(verdict_lines(verdict, published=True))
    assert "nan" not in verdict_html(verdict)


def test_a_breach_in_a_short_sample_allows_an_early_stop():
    short = ((24, 120), (37, 120))
    line = str(guarded(((1, 120), (3, 120)), "x:0.01", short)).splitlines()[-1]
    assert line.startswith("Stopping early is allowed, and a person decides: x is already past")
    assert "chance alone gives a gap this large in 22%" in line
    assert "in under 0.1% of" in str(guarded(((0, 120), (25, 120)), "x:0.01", short))
    assert not guarded(((1, 120), (2, 120)), "x:0.01", short).may_stop_early
    assert not guarded(((1, 300), (9, 300)), "x:0.01").may_stop_early


def test_an_unplanned_split_is_refused_once_both_arms_are_full():
    counts = {"ok": ((80, 400), (88, 300))}
    with pytest.raises(InputError, match=r"A has 400 and B has 300.*--split"):
        judge_counts(counts, Rules("ok", 300))
    assert judge_counts(counts, Rules("ok", 301)).outcome is Outcome.AMOSTRA_INSUFICIENTE
    assert judge_counts(counts, Rules("ok", 300, split=0.4)).outcome is Outcome.B_GANHOU


def test_counts_as_a_database_gives_them():
    metric = ((np.int64(58), 300.0), (Decimal(88), 300))
    verdict = guarded((Mean(Decimal(30), 10.0, 4), Mean(31, 10, 4)), "x:1:lower", metric)
    assert verdict == guarded((Mean(30.0, 10, 4.0), Mean(31.0, 10, 4.0)), "x:1:lower")
    assert json.dumps(to_dict(verdict))
    assert verdict.guards[0].effect.interval == pytest.approx((-1.779, 1.979), abs=1e-3)


@pytest.mark.parametrize(
    ("counts", "message"),
    [
        ({"ok": ((301, 300), (1, 300))}, "ok: impossible count: 301 out of 300"),
        ({"ok": ((-1, 300), (1, 300))}, "impossible count"),
        ({"ok": ((0.19, 300), (1, 300))}, "must be a whole number, not 0.19"),
        ({"ok": (58, 300, 88, 300)}, r"give A's \(yes, n\)"),
        ({"ok": (Mean(1, 2), Mean(1, 2))}, "needs its variance"),
        ({"ok": (Mean(1, 2), (1, 2))}, "one arm is a rate"),
        ({"okay": WIN}, "no counts for ok; there are counts for okay"),
    ],
)
def test_impossible_counts(counts, message):
    with pytest.raises(InputError, match=message):
        judge_counts(counts, Rules("ok", 212))


def test_a_numeric_guardrail_must_say_which_way_is_better():
    with pytest.raises(InputError, match="x:1:higher or x:1:lower"):
        guarded((Mean(1, 2), Mean(1, 2)), "x:1")


@pytest.mark.parametrize("guard", ["x:1", "x:100%", "x:5:lower", "x:1:higher"])
def test_a_yes_no_guardrail_that_could_never_fail_is_refused(guard):
    with pytest.raises(InputError, match=r"could never fail; one percentage point is 0\.01 or 1%"):
        guarded(((5, 300), (200, 300)), guard)


def test_a_ratio_of_negative_means_is_refused():
    with pytest.raises(InputError, match="below 0 in A"):
        guarded((Mean(-10, 10), Mean(-11, 10)), "x:1.2x:lower")


@pytest.mark.parametrize(
    ("counts", "guard", "status"),
    [
        (((1, 1), (21, 21)), "x:0.01", "blanks"),  # filled in only for a complaint
        (((1, 3), (21, 63)), "x:0.01", "blanks"),  # and now and then for a no
        (((0, 299), (0, 279)), "x:0.01", "blanks"),  # left blank for a complaint
        (((299, 299), (279, 279)), "x:0.01:higher", "blanks"),
        (((0, 30), (0, 30)), "x:0.01", "blanks"),
        (((2, 291), (3, 288)), "x:0.01", "passed"),  # a few, in both arms
        (((60, 250), (0, 250)), "x:0.01", "passed"),  # many, which could change nothing
        (((0, 250), (20, 250)), "x:0.01", "breached"),
        ((Mean(300, 300), Mean(20, 20)), "x:1.2x:lower", "blanks"),  # B's costs went unrecorded
        ((Mean(11, 11), Mean(4, 4)), "x:0.01:higher", "passed"),  # a margin, where there was a sale
    ],
)
def test_blanks_that_could_hide_a_breach_do_not_pass(counts, guard, status):
    verdict = guarded(counts, guard)
    assert verdict.guards[0].status == status
    assert (verdict.outcome is Outcome.B_GANHOU) is (status == "passed")
    assert ("The blanks in x could change the result" in str(verdict)) is (status == "blanks")


@pytest.mark.parametrize(
    ("a", "b", "wins"),
    [
        (Rate(60, 300), Rate(60, 200), False),  # B's failures went unrecorded
        (Rate(54, 280), Rate(85, 285), True),
        (Rate(30, 300), Rate(150, 200), True),
        (Mean(3000, 100, 25), Mean(2400, 60, 25), False),  # fewer buyers, with larger baskets
        (Mean(3000, 100, 25), Mean(6000, 100, 25), True),
    ],
)
def test_blanks_cannot_make_the_gain(a, b, wins):
    verdict = decide(Tally({"m": Comparison(a, b)}, (300, 300)), Rules("m", 50))
    assert verdict.significant
    assert (verdict.outcome is Outcome.B_GANHOU, verdict.blanks_could_decide) == (wins, not wins)


@pytest.mark.parametrize(("cases", "wins"), [(50, True), (51, True), (60, False)])
def test_a_case_that_one_arm_lacks_counts_against_b(cases, wins):
    seen = Comparison(Rate(20, 50), Rate(32, 50), Mean(12, 50, 12 * 38 / (50 * 49)))
    tally = Tally({"m": seen}, (cases, cases), units=(cases, cases), cases="digest")
    assert (decide(tally, Rules("m", 50, unit="case")).outcome is Outcome.B_GANHOU) is wins


def test_a_later_look_needs_a_clearer_gain():
    rules = Rules("ok", 212)
    second = judge_counts({"ok": WIN}, rules, look=2)  # z=2.85
    assert second.outcome is Outcome.A_SEGUE
    assert "look 2 at a full sample, so the gain must be clearer: p below 0.004" in str(second)
    clearer = {"ok": ((58, 300), (105, 300))}
    assert judge_counts(clearer, rules, look=52).outcome is Outcome.B_GANHOU
    with pytest.raises(InputError, match="counted from 1"):
        judge_counts(clearer, rules, look=0)


def test_a_guardrail_that_failed_before_stays_failed():
    now = guarded(((2, 300), (3, 300)), "x:0.01")
    again = decide(now.tally, now.rules, failed_before=["x"])
    assert (now.outcome, again.outcome) == (Outcome.B_GANHOU, Outcome.A_SEGUE)
    assert "x failed at an earlier look" in str(again)
    assert (again.guards[0].passed, "WITHIN" in str(again)) == (False, False)


@pytest.mark.parametrize(
    ("sales", "filled", "status"),
    [((200, 300), (10, 200), "blanks"), ((50, 200), (50, 200), "passed")],
)
def test_an_amount_that_is_filled_in_only_when_it_happens(sales, filled, status):
    """Twenty times the refunds are a harm. Costs that come with each sale are not."""
    counts = {"sold": [(n, 1000) for n in sales], "lost": [Mean(50 * n, n) for n in filled]}
    verdict = judge_counts(counts, Rules("sold", 100, ["lost:1:lower"]))
    assert verdict.guards[0].status == status
    assert (verdict.outcome is Outcome.B_GANHOU) == (status == "passed")
