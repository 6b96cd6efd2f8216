"""Numbers, units and pairs: against SciPy, the published SWE-bench figures and simulation."""

import math

import numpy as np
import polars as pl
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.stats import ttest_ind, ttest_rel

from loopr_lab.verdict import Comparison, Mean, Outcome, Rules, compare, judge, judge_counts

SAMPLE = st.lists(st.integers(-1000, 1000), min_size=2, max_size=20).map(np.array)
TESTS = 2000


def mean(values):
    return Mean(values.sum(), len(values), values.var(ddof=1))


def paired(a, b):
    return Comparison(mean(a), mean(b), mean(b - a))


def assert_agrees(effect, expected):
    assert (effect.statistic, effect.freedom) == pytest.approx((expected.statistic, expected.df))
    assert effect.p == pytest.approx(expected.pvalue, rel=1e-6)
    assert effect.interval == pytest.approx(tuple(expected.confidence_interval()), abs=1e-6)


@given(SAMPLE, SAMPLE)
def test_welchs_test(a, b):
    assume(a.var() and b.var())
    assert_agrees(compare(Comparison(mean(a), mean(b))), ttest_ind(b, a, equal_var=False))


@given(SAMPLE, SAMPLE)
def test_the_paired_test(a, b):
    a, b = a[: len(b)], b[: len(a)]
    assume((b - a).var())
    assert_agrees(compare(paired(a, b)), ttest_rel(b, a))


@pytest.mark.parametrize(("n", "statistic"), [(1, 0), (5, 0), (6, math.inf)])
def test_values_that_never_vary_need_some_number(n, statistic):
    assert compare(Comparison(Mean(0, n, 0), Mean(n, n, 0), Mean(n, n, 0))).statistic == statistic


def test_rounding_is_no_gain():
    same = Comparison(Mean(0.3 * 50, 50, 0), Mean((0.1 + 0.2) * 50, 50, 0))
    assert compare(same).statistic == 0


def test_swe_bench():
    """GPT-5 and Claude Sonnet 4.5 on SWE-bench Verified, rebuilt from the published counts."""
    a, b = np.repeat([[1, 1], [1, 0], [0, 1], [0, 0]], [300, 25, 53, 122], axis=0).T
    rows = pl.DataFrame(
        {
            "case": np.tile(np.arange(500), 2),
            "variante": np.repeat(["A", "B"], 500),
            "solved": np.append(a, b),
            "cost": np.repeat([0.28, 0.56], 500),
        }
    )
    unpaired = judge(rows.drop("case"), Rules("solved", 500))
    assert (unpaired.outcome, round(unpaired.z, 3)) == (Outcome.A_SEGUE, 1.895)
    verdict = judge(rows, Rules("solved", 500, unit="case"))
    assert (verdict.outcome, verdict.paired) == (Outcome.B_GANHOU, True)
    assert "t=3.1995" in str(verdict)
    assert (
        "gain +5.6 points (95% interval +2.2 to +9.0)" in verdict._repr_mimebundle_()["text/html"]
    )
    costly = judge(rows, Rules("solved", 500, ["cost:1.5x:lower"], unit="case"))
    assert (costly.outcome, costly.guards[0].ratio) == (Outcome.A_SEGUE, pytest.approx(2))


def false_wins(comparisons, split=0.5):
    rules = Rules("m", 2, split=split)
    outcomes = [judge_counts({"m": observed}, rules).outcome for observed in comparisons]
    return outcomes.count(Outcome.B_GANHOU) / len(outcomes)


@pytest.mark.parametrize(("n_a", "n_b", "least"), [(1000, 1000, 0.015), (200, 1800, 0)])
def test_false_wins_on_skewed_revenue(n_a, n_b, least):
    rng = np.random.default_rng(0)
    a, b = (
        rng.binomial(1, 0.1, (TESTS, n)) * rng.lognormal(3, 1.2, (TESTS, n)) for n in (n_a, n_b)
    )
    tests = map(Comparison, map(mean, a), map(mean, b))
    assert least <= false_wins(tests, n_b / (n_a + n_b)) < 0.035


@pytest.mark.parametrize("repeats", [1, 10])
def test_false_wins_on_50_cases(repeats):
    """Each prompt has its own strong and weak cases, and neither is better overall."""
    rng = np.random.default_rng(0)
    ease = rng.normal(0, 1.5, (TESTS, 50)) + rng.normal(0, 1, (2, TESTS, 50))
    a, b = rng.binomial(repeats, 1 / (1 + np.exp(-ease))) / repeats
    assert 0.015 < false_wins(map(paired, a, b)) < 0.035
