import itertools
import math
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom
from statsmodels.stats.power import TTestIndPower, TTestPower

from loopr_lab.errors import InputError
from loopr_lab.verdict import (
    Outcome,
    Plan,
    Rules,
    judge_counts,
    make_plan,
    read_plan,
    stats,
    write_plan,
)
from loopr_lab.verdict.planning import chances as risk_chances
from loopr_lab.verdict.planning.chances import early_breaches, peeking_wins, win_chance
from loopr_lab.verdict.planning.risk import weekly_looks

TWELVE_WEEKS = [(25 * week, 25 * week) for week in range(1, 13)]


def clinic(tolerance=0.01):
    rates, guards = {"reclamou": 0.01, "optout": 0.008}, [f"reclamou:{tolerance}", "optout:0.005"]
    return make_plan("", "resposta", 0.2, 0.29, 50, rates, guards, min_n=300)


def outcomes(rate_a, rate_b, arms):
    """Every pair of counts, as `judge_counts` takes it, with its chance."""
    n_a, n_b = arms
    chances_a, chances_b = (
        binom.pmf(range(n + 1), n, p) for n, p in ((n_a, rate_a), (n_b, rate_b))
    )
    for (a, chance_a), (b, chance_b) in itertools.product(*map(enumerate, (chances_a, chances_b))):
        yield ((a, n_a), (b, n_b)), chance_a * chance_b


def test_the_reference_values():
    risks = clinic().risks
    complaints = risks.guards[0]
    assert round(clinic(tolerance=0).risks.guards[0].false_alarm, 3) == 0.416
    assert round(complaints.false_alarm, 3) == 0.073
    assert (complaints.doubled_rate, round(complaints.catches_doubling, 3)) == (0.02, 0.425)
    assert (round(risks.power, 3), round(risks.promoted, 3)) == (0.730, 0.515)
    assert round(risks.false_win, 3) == 0.025
    assert (risks.looks, risks.peeking_false_win) == (12, pytest.approx(0.107, abs=0.001))
    assert round(complaints.early_stop, 2) == 0.46


@pytest.mark.parametrize(
    ("metric", "rates", "guard", "base_rate", "split"),
    [
        ("m", (0.2, 0.7), "g:0.15", 0.2, 0.5),
        ("m:lower", (0.7, 0.3), "g:0.2:higher", 0.8, 0.4),
        ("m", (0.05, 0.95), "g:0", 0.3, 0.6),
    ],
)
def test_promotion_agrees_with_judging_every_outcome(metric, rates, guard, base_rate, split):
    plan = make_plan("", metric, *rates, 50, {"g": base_rate}, [guard], min_n=6, split=split)
    promoted = sum(
        chance_m * chance_g
        for m, chance_m in outcomes(*rates, plan.arms)
        for g, chance_g in list(outcomes(base_rate, base_rate, plan.arms))
        if judge_counts({"m": m, "g": g}, plan.rules).outcome is Outcome.B_GANHOU
    )
    assert plan.risks.promoted == pytest.approx(promoted)
    risk = plan.risks.guards[0]
    caught = sum(
        chance
        for g, chance in outcomes(base_rate, risk.doubled_rate, plan.arms)
        if judge_counts({"m": g, "g": g}, plan.rules).guards[0].breached
    )
    assert risk.catches_doubling == pytest.approx(caught)


def test_repeated_looks_agree_with_judging_every_history():
    wins = stops = 0
    for (first, chance_1), (more, chance_2) in itertools.product(
        outcomes(0.3, 0.3, (4, 6)), outcomes(0.3, 0.3, (5, 7))
    ):
        both = tuple(map(tuple, np.add(first, more)))
        chance = chance_1 * chance_2
        looks = [{"m": counts, "g": counts} for counts in (first, both)]
        won = [judge_counts(look, Rules("m", 1, split=0.6)).outcome for look in looks]
        wins += chance * (Outcome.B_GANHOU in won)
        short = Rules("m", 99, ["g:0.25"])
        stops += chance * any(judge_counts(look, short).may_stop_early for look in looks)
    assert peeking_wins(0.3, [(4, 6), (9, 13)])[-1] == pytest.approx(wins)
    assert early_breaches(0.3, [(4, 6), (9, 13)], 0.25)[-1] == pytest.approx(stops)


@given(st.integers(1, 200), st.integers(1, 200), st.floats(0.001, 0.999), st.floats(0.001, 0.999))
def test_the_chance_of_a_win_counts_every_winning_pair(n_a, n_b, rate_a, rate_b):
    a, b = np.arange(n_a + 1)[:, None], np.arange(n_b + 1)
    chances = binom.pmf(a, n_a, rate_a) * binom.pmf(b, n_b, rate_b)
    z = stats.z_score(a, n_a, b, n_b)
    for better, won in {"higher": z > stats.Z_95, "lower": z < -stats.Z_95}.items():
        found = win_chance(rate_a, rate_b, (n_a, n_b), better)
        assert found == pytest.approx(chances[won].sum(), abs=1e-9)


def test_simulation_is_seeded_and_agrees_with_the_exact_chances(monkeypatch):
    def chances():
        return peeking_wins(0.2, TWELVE_WEEKS) + early_breaches(0.01, TWELVE_WEEKS, 0.01)

    exact = chances()
    monkeypatch.setattr(risk_chances, "EXACT_WORK", 0)
    assert chances() == chances() != exact
    for simulated, chance in zip(chances(), exact, strict=True):
        assert abs(simulated - chance) < 4 * math.sqrt(chance * (1 - chance) / 20_000)


@pytest.mark.parametrize("split", [0.5, 0.1, 0.8])
@pytest.mark.parametrize(("metric", "rates"), [("m", (0.17, 0.19)), ("m:lower", (0.05, 0.04))])
def test_the_minimum_n_gives_the_promised_power(metric, rates, split):
    risks = make_plan("", metric, *rates, 10**6, split=split).risks
    assert risks.power == pytest.approx(0.8, abs=0.01)
    assert risks.false_win == pytest.approx(0.025, abs=0.003)


def test_millions_of_rows_and_weeks_take_little_memory():
    plan = make_plan("", "m", 0.2, 0.2005, 7, {"g": 0.01})
    tracemalloc.start()
    try:
        risks, peak = plan.risks, tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert min(plan.rules.min_n, 10 * plan.weeks) > 10**7
    assert peak < 30e6
    assert (round(risks.power, 3), round(risks.false_win, 3), risks.looks) == (0.8, 0.025, 52)


@given(st.integers(1, 10**6), st.integers(1, 10**6), st.floats(0.02, 0.98))
def test_looks_grow_to_the_planned_sample(min_n, weekly, split):
    plan = Plan("", Rules("m", min_n, split=split), weekly=weekly)
    looks = weekly_looks(plan)
    assert (len(looks), looks[-1]) == (min(plan.weeks, 52), plan.arms)
    assert np.all(np.diff(looks, axis=0) >= 0)
    assert min(looks[0]) >= 1


def test_risks_go_as_far_as_the_plan_has_numbers():
    risks = Plan(
        "", Rules("m", 300, ["g:0.01", "margem:1:higher"]), 0.2, 0.29, None, {"g": 0.01}
    ).risks
    assert [(guard.rule.column, guard.early_stop) for guard in risks.guards] == [("g", None)]
    assert risks.peeking_false_win is None
    with pytest.raises(InputError, match="baseline"):
        _ = Plan("", Rules("m", 300)).risks


@pytest.mark.parametrize(("first", "rate"), [(1, 0.2), (9, 0.2), (30, 0.05)])
def test_a_year_of_weekly_looks_gives_few_false_wins(first, rate):
    looks = [(50 * week, 50 * week) for week in range(first, first + 52)]
    z = stats.z_score(*risk_chances.simulate_equal_arms(rate, looks, 20_000))
    bars = [stats.bar(look) for look in range(1, 53)]
    assert (z > bars).any(axis=1).mean() < 0.035 < 0.08 < (z > bars[0]).any(axis=1).mean()
    assert peeking_wins(rate, looks, sequential=True)[-1] < 0.035


def test_a_year_of_separate_windows_does_too():
    assert sum(stats.p_value(stats.bar(look)) / 2 for look in range(1, 53)) < 0.035


@pytest.mark.parametrize("guard", ["g:1.5x", "g:0.8x:higher"])
def test_a_ratios_false_alarms_agree_with_judging_every_outcome(guard):
    plan = make_plan("", "m", 0.2, 0.7, None, {"g": 0.4}, [guard], min_n=12)
    breached = sum(
        chance
        for g, chance in outcomes(0.4, 0.4, plan.arms)
        if judge_counts({"m": g, "g": g}, plan.rules).guards[0].breached
    )
    assert plan.risks.guards[0].false_alarm == pytest.approx(breached)


@pytest.mark.parametrize("paired", [False, True])
def test_a_numeric_plan_agrees_with_statsmodels_and_with_simulation(paired, tmp_path):
    plan = make_plan(
        *("", "ms:lower", 900, 850, 20, {"cost": 0.28}, ["cost:1.1x:lower"]),
        unit="case",
        paired=paired,
        spreads={"ms": 160, "COST": 0.2},
    )
    n, reference = plan.rules.min_n, TTestPower() if paired else TTestIndPower()
    assert n == math.ceil(reference.solve_power(50 / 160, power=0.8, alpha=0.05))
    assert plan.risks.power == pytest.approx(reference.power(50 / 160, n, 0.05), abs=0.003)
    assert 0.05 < plan.risks.peeking_false_win < 0.15

    noise = np.random.default_rng(0).normal(0, 0.2 / math.sqrt(n), (2, 20_000))
    a, b = 0.28 + (0 if paired else noise[0]), 0.28 + noise[1]
    cost = plan.risks.guards[0]
    assert cost.false_alarm == pytest.approx((b > 1.1 * a).mean(), abs=0.01)
    assert cost.early_stop > cost.false_alarm
    assert read_plan(write_plan(plan, tmp_path)) == plan
