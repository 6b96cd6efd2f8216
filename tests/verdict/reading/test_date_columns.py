"""A ramp is seen in whichever column dates it, and dates that follow the result cost no win."""

import numpy as np
import pandas as pd
import pytest

from loopr_lab.verdict import Columns, Outcome, Rules, judge
from loopr_lab.verdict.serialize import facts, from_dict

RULES = Rules("ok", 100)
SIZES = [36, 144, 3, 17, 12, 8, 100, 80]
RAMP = pd.DataFrame(
    {"variante": np.repeat([*"AABBAABB"], SIZES), "ok": np.repeat([1, 0] * 4, SIZES)}
)
DAYS = pd.Series(pd.to_datetime(np.repeat(["2026-01-05", "2026-02-12"], 200)))
TEXT = DAYS.dt.strftime("%F")
UNRELATED = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(400) % 7, "D")


@pytest.mark.parametrize(
    "columns",
    [
        {"updated_at": TEXT},
        {"last_seen": TEXT},
        {"week_end": TEXT},
        {"updated_at": (DAYS - pd.Timestamp("1899-12-30")).dt.days},
        {"signup": UNRELATED, "updated_at": TEXT},
        {"first_order": UNRELATED, "sent": TEXT},
        {"data": "2026-09-01", "sent": TEXT},
        {"sent": TEXT.mask(TEXT.index % 7 == 0)},
        {"sent": TEXT.mask(TEXT.index == 3, "unknown")},
        {"cohort": DAYS.dt.strftime("%G-W%V")},
        {"year_month": DAYS.dt.strftime("%Y-%m")},
        {"day_index": DAYS.dt.day_of_year},
    ],
    ids=" ".join,
)
def test_a_ramp_is_seen_in_any_column_that_dates_it(save, columns):
    path = save(RAMP.assign(**columns).to_csv(index=False))
    verdict = judge(path, RULES)
    assert verdict.outcome is Outcome.A_SEGUE
    assert verdict.same_day == ("ok", pytest.approx(-0.047, abs=0.03))
    assert f"The dates were taken from {[*columns][-1]}." in str(from_dict(facts(verdict)))
    assert judge(path, RULES, Columns(date="")).outcome is Outcome.B_GANHOU


@pytest.mark.parametrize(
    "cells",
    [
        DAYS.astype("datetime64[ns]").astype("int64"),
        DAYS.dt.strftime("%d/%b/%Y:10:00:00 +0000"),
        DAYS.dt.strftime("%d%b%Y:10:00:00"),
        DAYS.dt.strftime("%a %b %d %Y 10:00:00 GMT-0300 (Brasilia Standard Time)"),
        DAYS.dt.strftime("%b %d, %Y 10:00+01:00[Europe/Paris]"),
        DAYS.dt.strftime("%Y%m%d"),
        DAYS.dt.strftime("%Y%m%d100000"),
        DAYS.dt.strftime("%Y%m%dT100000Z"),
    ],
    ids=lambda cells: str(cells[0]),
)
@pytest.mark.parametrize("named", [None, "sent"])
def test_the_timestamps_that_programs_write(cells, named):
    tally = judge(RAMP.assign(sent=cells), RULES, Columns(date=named)).tally
    assert [*map(str, tally.days)] == ["2026-01-05", "2026-02-12"]


def test_rows_with_no_date_cannot_carry_a_ramps_win():
    rows = pd.concat([RAMP.assign(data=TEXT)] * 20 + [RAMP] * 5)
    assert judge(rows, RULES).same_day == ("ok", pytest.approx(-0.047, abs=0.001))


@pytest.mark.parametrize("rate_b", [0.26, 0.4, 0.8])
def test_dates_that_follow_the_result_or_the_arm_cost_no_win(rate_b):
    random = np.random.default_rng(0)
    is_b = random.random(8000) < 0.5
    ok = random.random(8000) < np.where(is_b, rate_b, 0.2)
    sent = pd.Series(pd.Timestamp("2026-01-05") + pd.to_timedelta(random.integers(0, 7, 8000), "D"))
    rows = pd.DataFrame(
        {
            "variante": np.where(is_b, "B", "A"),
            "ok": ok,
            "last_seen": sent + pd.to_timedelta(30 * ok, "D"),
            "replied_at": sent.where(ok),
            "saw_banner_at": sent.where(is_b),
            "model": np.where(is_b, "2025-08-07", "2024-11-20"),
        }
    )
    assert judge(rows, RULES).outcome is Outcome.B_GANHOU
    assert judge(rows.assign(sent=sent), RULES).outcome is Outcome.B_GANHOU
