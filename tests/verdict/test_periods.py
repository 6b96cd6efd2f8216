"""A win must hold between rows of the same period."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

from loopr_lab.verdict import Comparison, Outcome, Rate, Rules, Tally, decide, judge

MONDAY = date(2026, 1, 5)


def verdict_on(days, guard=None):
    """Each day is A's `(yes, n)` and B's, by its number; `guard` has the same for a guardrail."""
    columns = {"m": days} | ({"g": guard} if guard else {})

    def comparison(counts):
        return Comparison(*(Rate(*arm) for arm in counts))

    whole = {name: comparison(np.sum([*c.values()], axis=0)) for name, c in columns.items()}
    each = {
        MONDAY + timedelta(int(day)): {name: comparison(c[day]) for name, c in columns.items()}
        for day in days
    }
    rows = whole["m"].a.n, whole["m"].b.n
    rules = Rules("m", 50, ["g:0.01"] * bool(guard), split=rows[1] / sum(rows))
    return decide(Tally(whole, rows, days=each), rules)


NOBODY, LOW, HIGH = (0, 0), (4, 20), (8, 20)
CONFOUNDED = {
    "a ramp": {0: ((36, 180), (3, 20)), 7: ((12, 20), (100, 180))},
    "a ramp within one week": {0: ((36, 180), (3, 20)), 2: ((12, 20), (100, 180))},
    "a mild ramp": {0: ((30, 300), (19, 200)), 7: ((140, 200), (208, 300))},
    "before and after": {0: ((40, 200), NOBODY), 60: (NOBODY, (66, 200))},
    "one day together": {0: ((40, 200), NOBODY), 1: ((1, 5), (3, 5)), 2: (NOBODY, (66, 200))},
    "weekends": {d: (LOW, NOBODY) if d % 7 < 5 else (NOBODY, HIGH) for d in range(70)},
    "alternate days": {d: (NOBODY, HIGH) if d % 2 else (LOW, NOBODY) for d in range(28)},
    "alternate quiet days": {d: (NOBODY, (2, 3)) if d % 2 else ((1, 3), NOBODY) for d in range(99)},
    "mostly alternate days": {d: ((4, 10), HIGH) if d % 2 else (LOW, (2, 10)) for d in range(200)},
}
HONEST = {
    "a real gain through a ramp": {0: ((36, 180), (9, 20)), 7: ((10, 20), (140, 180))},
    "a lopsided first day": {0: ((8, 40), NOBODY)} | dict.fromkeys(range(1, 8), (LOW, (6, 20))),
    "one day": {0: ((58, 300), (79, 300))},
}


@pytest.mark.parametrize("name", CONFOUNDED)
def test_the_calendars_gain_is_no_win(name):
    verdict = verdict_on(CONFOUNDED[name])
    assert (verdict.significant, verdict.outcome) == (True, Outcome.A_SEGUE)
    assert "period" in str(verdict)


@pytest.mark.parametrize("name", HONEST)
def test_a_gain_that_holds_wins(name):
    assert verdict_on(HONEST[name]).outcome is Outcome.B_GANHOU


def test_a_ramp_cannot_hide_harm_either():
    complaints = {0: ((18, 180), (4, 20)), 7: ((0, 20), (12, 180))}
    verdict = verdict_on(HONEST["a real gain through a ramp"], complaints)
    assert verdict.guards[0].passed
    assert (verdict.outcome, verdict.same_day.column) == (Outcome.A_SEGUE, "g")


def test_a_lopsided_day_costs_a_quiet_test_nothing():
    singles = {
        d: (NOBODY, (d % 6 == 1, 1)) if d % 2 else ((d % 12 == 0, 1), NOBODY) for d in range(600)
    }
    assert verdict_on(singles | {-1: ((7, 40), NOBODY)}).outcome is Outcome.B_GANHOU


@pytest.mark.parametrize(("days", "rows_a_day"), [(400, 1), (84, 7), (10, 60)])
def test_random_assignment_keeps_its_wins(days, rows_a_day):
    rng = np.random.default_rng(0)
    verdicts = []
    for _test in range(60):
        n_b = rng.binomial(rows_a_day, 0.5, days)
        n = np.array([rows_a_day - n_b, n_b])
        yes = rng.binomial(n, np.linspace(0.15, 0.35, days) + np.array([[0], [0.1]]))
        verdicts.append(verdict_on(dict(enumerate(np.array([yes, n]).T))))
    wins = [verdict.outcome is Outcome.B_GANHOU for verdict in verdicts if verdict.significant]
    assert len(wins) > 25
    assert sum(wins) >= len(wins) - 1


def test_a_numeric_metric_on_rows():
    late = np.repeat([0, 1], 200)
    rows = pl.DataFrame(
        {
            "data": [MONDAY + timedelta(weeks=int(week)) for week in late],
            "variante": np.repeat(["A", "B", "A", "B"], [180, 20, 20, 180]),
            "revenue": np.random.default_rng(0).normal(10 + 5 * late, 2),
        }
    )
    verdict = judge(rows, Rules("revenue", 100))
    assert (verdict.significant, verdict.outcome) == (True, Outcome.A_SEGUE)
