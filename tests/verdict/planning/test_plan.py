import math
import subprocess
import sys
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.proportion import samplesize_proportions_2indep_onetail

from loopr_lab.errors import InputError, Refused
from loopr_lab.verdict import Rules, make_plan, minimum_n, read_plan, write_plan
from loopr_lab.verdict.planning.sizes import least_tolerance

CLINIC = {
    "hypothesis": "Open with the client's assessment",
    "metric": "resposta",
    "baseline": 0.1836,
    "target": 0.3,
    "weekly": 50,
    "base_rates": {"reclamou": 0.01, "optout": 0.008},
    "guards": ["optout:0.005", "margem:0.01:higher"],
    "start": "2026-05-04",
}
SAMPLE = Path(__file__).with_name("samples") / "plan-format-1.md"


def clinic(**changes):
    return make_plan(**CLINIC | changes)


@pytest.mark.parametrize(
    ("baseline", "target", "n"),
    [(0.17, 0.3, 166), (0.1836, 0.3, 212), (0.17, 0.22, 985), (0.03, 0.05, 1506), (0.3, 0.17, 166)],
)
def test_the_published_minimums(baseline, target, n):
    assert minimum_n(baseline, target) == n


@pytest.mark.parametrize("split", [0.5, 0.25, 0.1])
def test_the_minimum_agrees_with_statsmodels(split):
    n_b = samplesize_proportions_2indep_onetail(0.05, 0.17, 0.8, ratio=(1 - split) / split)
    assert minimum_n(0.17, 0.22, split) == math.ceil(n_b)


def test_a_plan_has_its_minimum_weeks_and_tolerances():
    plan = clinic()
    guards = ["reclamou:0.014", "optout:0.005", "margem:0.01:higher"]
    assert plan.rules == Rules("resposta", 212, guards, date(2026, 5, 4))
    assert plan.weeks == 9


def test_the_smaller_arm_sets_the_weeks():
    plan = clinic(split=0.2, min_n=200)
    assert (plan.arms, plan.weeks) == ((800, 200), 20)


def test_a_rate_that_is_better_when_higher():
    plan = clinic(base_rates={"entregue:higher": 0.99}, guards=[])
    assert [str(guard) for guard in plan.rules.guards] == ["entregue:0.014:higher"]
    assert "Guardrail entregue: may fall by 0.014" in str(plan)
    assert "takes entregue from 99% to 98%" in str(plan)


@given(st.floats(1e-6, 0.9), st.integers(5, 10**7))
def test_a_default_tolerance_is_just_above_two_standard_errors(rate, n):
    [guard] = clinic(base_rates={"g": rate}, guards=[], min_n=n).rules.guards
    assert 1 - 1e-9 <= guard.tolerance / (2 * math.sqrt(rate * (1 - rate) / n)) <= 1.1


def test_a_tolerance_under_the_floor_is_pointed_out():
    assert least_tolerance(0.008, 212) == pytest.approx(0.01224, abs=1e-5)
    assert "optout: may rise by 0.005 (0.5 points), under two standard errors (0.0122)" in str(
        clinic()
    )
    assert "reclamou: may rise by 0.014 (1.4 points)\n" in str(clinic())


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"baseline": 18}, "the baseline must be above 0 and below 1"),
        ({"baseline": "18%"}, "the baseline must be above 0 and below 1"),
        ({"target": math.nan}, "the target must be"),
        ({"target": 0.1836}, "must differ"),
        ({"target": 0.1}, "resposta:lower"),
        ({"metric": "resposta:lower"}, "is no better than the baseline"),
        ({"target": 0.183601}, "the limit is 100,000,000"),
        ({"weekly": 0}, "rows a week must be at least 1"),
        ({"weekly": 2.5}, "whole number"),
        ({"split": 50}, "the split"),
        ({"min_n": 0}, "at least 1"),
        ({"base_rates": {"reclamou": 0}}, "the base rate of reclamou"),
        ({"base_rates": {"resposta": 0.2, "optout": 0.01}}, "named twice"),
        ({"guards": ["margem:0.01"]}, "margem:0.01:higher"),
        ({"guards": ["reclamou:1"]}, "one percentage point is 0.01"),
        ({"base_rates": {"g:higher": 0.9}, "guards": ["g:0.1:lower"]}, "both higher and lower"),
        ({"paired": True}, "needs a --unit"),
        ({"spreads": {"resposta": -1}}, "a spread must be above 0"),
        ({"spreads": {"typo": 1}}, "typo has a spread, and is not in the rules"),
        ({"spreads": {"resposta": 1e90}}, "the limit is"),
        ({"spreads": {"reclamou": 1}}, "say which way is better"),
        ({"start": "04/05/2026"}, "YYYY-MM-DD"),
    ],
)
def test_bad_numbers_are_refused_by_name(changes, cause):
    with pytest.raises(InputError, match=cause):
        clinic(**changes)


def test_a_page_of_format_1_still_opens():
    assert read_plan(SAMPLE) == clinic()


def test_the_page_states_the_weeks_and_the_risks(tmp_path):
    page = write_plan(clinic(), tmp_path).read_text()
    assert "It takes 9 weeks" in page
    assert f"fails on reclamou in {clinic().risks.guards[0].false_alarm:.1%}" in page


def test_writing_keeps_a_different_page_and_the_notes_on_an_equal_one(tmp_path):
    page = write_plan(clinic(), tmp_path / "new" / "folder")
    page.write_text(noted := page.read_text() + "\nMarta agreed to this.\n")
    write_plan(clinic(), page)
    with pytest.raises(Refused, match="--overwrite"):
        write_plan(clinic(target=0.25), page)
    assert page.read_text() == noted
    write_plan(clinic(target=0.25), page, overwrite=True)
    assert read_plan(page.parent).target == 0.25


def test_writing_keeps_a_page_that_it_cannot_read(tmp_path):
    (page := tmp_path / "hipotese.md").write_text("my first thoughts")
    with pytest.raises(Refused):
        write_plan(clinic(), tmp_path)
    assert page.read_text() == "my first thoughts"


def test_planning_imports_no_heavy_library():
    code = (
        "import sys, loopr_lab.verdict.planning.plan as p; assert 'numpy' not in sys.modules;"
        "str(p.make_plan('', 'm', 0.2, 0.3, 50, {'g': 0.01}));"
        "assert not {'scipy', 'pandas', 'polars'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
