"""A fixed set of eval cases serves one candidate after another."""

import polars as pl
import pytest

from loopr_lab.errors import Refused
from loopr_lab.verdict import Rules, judge
from tests.promotion.helpers import prompt

RULES = Rules("solved", 50, ["cost:1.5x:lower"], unit="case")


def evaluated(b_solves, cases=range(60), b_costs=0.012, rules=RULES, **columns):
    """A solves 20 cases, and B the first `b_solves`."""
    rows = [
        {
            "case": f"c{case}",
            "variante": arm,
            "solved": n < solves,
            "cost": cost + n / 1e5,
            **columns,
        }
        for n, case in enumerate(cases)
        for arm, solves, cost in (("A", 20, 0.01), ("B", b_solves, b_costs))
    ]
    return judge(pl.DataFrame(rows), rules)


@pytest.mark.parametrize("columns", [{}, {"data": "2026-03-02"}])
def test_the_card_counts_the_candidates_that_the_cases_have_served(loop, tmp_path, columns):
    loop.record(evaluated(21, **columns))
    assert "served 1 candidate]" in str(loop.card("H"))
    loop.candidate(prompt(tmp_path, "three"))
    judged = loop.record(evaluated(40, **columns))
    assert (judged.experiment, judged.outcome) == ("E0002", "B_GANHOU")
    loop.decide("approved", by="Ana")
    loop.promote()
    loop.candidate(prompt(tmp_path, "four"))
    loop.record(evaluated(45, **columns))
    assert "served 3 candidates" in str(loop.card("H"))
    loop.candidate(prompt(tmp_path, "five"))
    loop.record(evaluated(50, range(100, 160), **columns))
    assert "served 1 candidate]" in str(loop.card("H"))


def test_one_candidates_results_cannot_win_for_another(loop, tmp_path):
    loop.record(evaluated(40))
    loop.candidate(prompt(tmp_path, "three"))
    with pytest.raises(Refused, match="exactly those of E0001"):
        loop.record(evaluated(40))


def test_a_retouched_candidate_cannot_shed_the_guardrail_that_its_results_broke(loop, tmp_path):
    loop.record(evaluated(40, b_costs=0.02))
    loop.candidate(prompt(tmp_path, "two "))
    with pytest.raises(Refused, match="exactly those of E0001"):
        loop.record(evaluated(40, b_costs=0.02, rules=Rules("solved", 50, unit="case")))


def test_the_results_that_won_a_promotion_cannot_also_confirm_it(loop):
    loop.record(evaluated(40))
    loop.decide("approved", by="Ana")
    loop.promote()
    with pytest.raises(Refused, match="E0001"):
        loop.holdback(evaluated(40))
    assert loop.holdback(evaluated(5)).advises_rollback


def test_running_the_eval_again_is_a_later_look_on_any_day(loop):
    loop.record(evaluated(39, b_costs=0.02, data="2026-03-02"))
    again = loop.record(evaluated(40, data="2026-03-09"))
    assert (again.experiment, again.verdict.look, again.outcome) == ("E0001", 2, "A_SEGUE")


def test_the_ledger_gives_a_paired_verdict_back_whole(loop):
    loop.record(evaluated(40))
    stored = loop.experiments()["E0001"].latest.verdict
    assert str(stored) == str(evaluated(40))
