"""The arithmetic, against statsmodels and SciPy."""

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.stats import binom, chisquare, norm, t
from statsmodels.stats import proportion

from loopr_lab.verdict import stats

ARM = st.integers(1, 10**6).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n)))


@given(ARM, ARM)
def test_z_and_p(a, b):
    assume(0 < a[0] + b[0] < a[1] + b[1])
    z, p = proportion.proportions_ztest([b[0], a[0]], [b[1], a[1]])
    assert stats.z_score(*a, *b) == pytest.approx(z)
    assert stats.p_value(z) == pytest.approx(p)


@given(ARM, ARM)
def test_rate_intervals(a, b):
    wilson = proportion.proportion_confint(*a, method="wilson")
    newcombe = proportion.confint_proportions_2indep(*b, *a, method="newcomb")
    assert stats.rate_interval(*a) == pytest.approx(wilson)
    assert stats.rate_difference_interval(*a, *b) == pytest.approx(newcombe)


@given(st.floats(-30, 30), st.floats(1, 1e7), st.floats(1.9, 5))
def test_students_t(statistic, freedom, z):
    expected = 2 * t.sf(abs(statistic), freedom)
    assert stats.p_value(statistic, freedom) == pytest.approx(expected, rel=1e-5)
    assert stats.t_bar(z, freedom) == pytest.approx(t.isf(norm.sf(z), freedom))


@given(st.integers(1, 5000), st.integers(1, 5000), st.floats(0.01, 0.99))
def test_the_split(n_a, n_b, share):
    expected = chisquare([n_a, n_b], np.array([1 - share, share]) * (n_a + n_b)).pvalue
    assert stats.split_p_value(n_a, n_b, share) == pytest.approx(expected)


@given(*[st.integers(0, 100), st.integers(1, 200)] * 2, st.integers(0, 20))
def test_the_chance_of_a_breach(percent_a, n_a, percent_b, n_b, tolerance):
    yes_a, yes_b = np.ogrid[: n_a + 1, : n_b + 1]
    chances = binom.pmf(yes_a, n_a, percent_a / 100) * binom.pmf(yes_b, n_b, percent_b / 100)
    breached = 100 * (yes_b * n_a - yes_a * n_b) > tolerance * n_a * n_b
    found = stats.breach_chance(percent_a / 100, n_a, percent_b / 100, n_b, tolerance / 100)
    assert found == pytest.approx(chances[breached].sum(), abs=1e-9)
