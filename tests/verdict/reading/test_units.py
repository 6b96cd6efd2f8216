"""Users and cases that have several rows."""

from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from loopr_lab.errors import InputError
from loopr_lab.verdict import Columns, Mean, Outcome, Rate, Rules, judge, judge_weekly

PLAIN = Rules("ok", 10)


def visits(users=60, each=12, seed=0):
    """Users were assigned, and each has a chance of their own."""
    random = np.random.default_rng(seed)
    user = random.permutation(np.repeat(np.arange(users), each))
    ok = random.random(len(user)) < random.beta(0.3, 0.6, users)[user]
    spent = (ok * random.lognormal(3, 1, len(user))).round(2)
    arm = np.where(user % 2, "B", "A")
    return pd.DataFrame({"who": user, "variante": arm, "ok": ok, "spent": spent})


def clients(n=2000, seed=0):
    """Rows were assigned one by one."""
    random = np.random.default_rng(seed)
    rows = pd.DataFrame({"variante": random.choice(["A", "B"], n), "ok": random.random(n) < 0.3})
    return rows, rows["variante"].eq("B").to_numpy(), random


@pytest.mark.parametrize("name", ["user_id", "Cliente", "E-mail", "k", "comprador", "account_no"])
@pytest.mark.parametrize(
    "spelling", ["{}", "17{:08}", "u.{}", "ana.{}@example.com", "(11) 9{:04}-0000"]
)
@pytest.mark.parametrize(("users", "each"), [(60, 12), (600, 2)])
def test_repeated_users_are_named_under_any_title(name, spelling, users, each):
    rows = visits(users, each)
    rows[name] = rows.pop("who").map(spelling.format)
    with pytest.raises(InputError, match=f"column {name}: .* {each} rows.*--unit {name}"):
        judge(rows.assign(id=rows.index), PLAIN)


def test_repeated_users_in_a_file_that_starts_with_one_arm(save):
    rows = visits(200).sort_values(["variante", "who"])
    with pytest.raises(InputError, match="--unit who"):
        judge(save(rows.to_csv(index=False)), PLAIN)


def test_a_few_users_in_both_arms_do_not_hide_the_rest():
    rows = visits()
    rows.loc[:3, "variante"] = rows.loc[:3, "variante"].map({"A": "B", "B": "A"})
    with pytest.raises(InputError, match="--unit who"):
        judge(rows, PLAIN)


@pytest.mark.parametrize("name", ["user", "k"])
def test_one_busy_user_among_single_rows(name):
    rows, is_b, _random = clients()
    rows[name] = np.where(is_b & (rows.index < 80), -1, rows.index)
    with pytest.raises(InputError, match=f"column {name}: '-1' is in"):
        judge(rows.assign(ok=rows["ok"] | rows[name].eq(-1)), PLAIN)


def test_reruns_under_any_title_need_a_unit_if_they_repeat_their_results():
    runs = pd.DataFrame({"k": [*range(30)] * 2, "variante": np.repeat(["A", "B"], 30)})
    runs = pd.concat([runs.assign(ok=runs["k"] < np.repeat([6, 9], 30))] * 10)
    with pytest.raises(InputError, match="--unit k"):
        judge(runs, PLAIN)
    shops = runs.assign(ok=np.random.default_rng(0).random(600) < runs["k"] / 30)
    assert judge(shops, PLAIN).tally.rows == (300, 300)


def test_reruns_of_the_same_cases_need_a_unit():
    runs = pd.DataFrame({"case": [*range(20)] * 2, "variante": np.repeat(["A", "B"], 20), "ok": 1})
    assert judge(runs, PLAIN).metric.a == Rate(20, 20)
    with pytest.raises(InputError, match="--unit case"):
        judge(pd.concat([runs] * 3), PLAIN)


@pytest.mark.parametrize("name", ["email", "order"])
def test_a_placeholder_that_is_as_common_in_both_arms_is_no_rerun(name):
    rows = pd.DataFrame({"variante": [*"AB"] * 200, "ok": np.arange(400) < 100})
    rows[name] = np.where(rows["ok"], rows.index, -1)
    assert judge(rows, PLAIN).tally.rows == (200, 200)


def test_only_the_windows_rows_can_be_repeats():
    rows = visits().assign(data=lambda r: np.where(r.duplicated("who"), "2026-01-01", "2026-02-01"))
    assert judge(rows, replace(PLAIN, start="2026-02-01")).tally.rows == (30, 30)


@pytest.mark.parametrize("seed", range(5))
def test_honest_columns_are_no_reason_to_refuse(seed):
    rows, is_b, random = clients(seed=seed)
    n, ok = len(rows), rows["ok"].to_numpy()
    rows = rows.assign(
        shop_id=random.integers(0, 300, n) * 2 + ok,
        store=np.arange(n) % 10,
        customer=random.integers(0, 900, n),  # they come back, and are assigned anew
        version=np.where(is_b, "v2", "v1"),
        email=np.where(is_b, "short", "long"),
        template=random.integers(0, 8, n) + 8 * is_b,
        tokens=random.integers(0, 40, n) + 500 * is_b + 30 * ok,
        paid=ok * random.integers(1, 9, n) * np.where(is_b, 1790, 1990),
        coupon=np.where(ok, random.integers(0, 8, n) + 8 * is_b, None),
        rounds=random.geometric(0.02, n) * (1 + 5 * ok),
        fee=np.where(is_b, 0.5, 9.5) + random.integers(0, 9, n) / 100 + ok,
    )
    assert sum(judge(rows, PLAIN).tally.rows) == n


def test_naming_the_rows_id_as_the_unit_overrides_the_refusal():
    rows = visits().assign(id=range(720))
    assert judge(rows, replace(PLAIN, unit="id")).tally.units == (360, 360)


def test_the_reference_users(reference_data):
    path, rules = reference_data / "traps/repeated-users.csv", Rules("resposta", 100)
    with pytest.raises(InputError, match="column user_id"):
        judge(path, rules)
    verdict = judge(path, replace(rules, unit="user_id"))
    assert (verdict.metric.a, verdict.metric.b) == (Rate(6, 30), Rate(9, 30))
    assert verdict.outcome is Outcome.AMOSTRA_INSUFICIENTE


@pytest.mark.parametrize("how", ["mean", "sum"])
def test_each_user_is_one_value(save, how):
    rows = visits()
    unit = "who:sum" if how == "sum" else "who"
    tally = judge(save(rows.to_csv(index=False)), Rules("spent", 9, ["ok:0.1"], unit=unit)).tally
    users = rows[rows["variante"] == "B"].groupby("who")
    spent, ok = tally.columns["spent"].b, tally.columns["ok"]
    assert (tally.rows, tally.units, tally.is_paired) == ((360, 360), (30, 30), False)
    expected = users["spent"].agg(how)
    assert (spent.value, spent.variance) == pytest.approx((expected.mean(), expected.var()))
    assert ok.b.value == pytest.approx(users["ok"].agg("max" if how == "sum" else how).mean())
    assert (ok.is_share, ok.is_numeric) == (how == "mean", False)


def cases():
    rows = visits(100, 3)
    return rows.assign(case="q" + (rows.pop("who") // 2).astype(str))


def test_cases_in_both_arms_are_paired_as_by_scipy():
    rows = cases()
    means = rows.pivot_table("spent", "case", "variante")
    verdict = judge(rows, Rules("spent", 50, unit="case"))
    expected = stats.ttest_rel(means["B"], means["A"])
    assert (verdict.z, verdict.p) == pytest.approx((expected.statistic, expected.pvalue))
    again = judge(pd.concat([rows] * 10).sample(frac=1, random_state=0), verdict.rules)
    assert (again.z, again.tally.cases) == (pytest.approx(verdict.z), verdict.tally.cases)
    assert judge(rows[rows["case"] != "q1"], verdict.rules).tally.cases != verdict.tally.cases


def test_a_case_with_no_value_in_one_arm_is_left_out_of_both():
    rows = pd.DataFrame({"case": [1, 2, 1, 2], "variante": [*"AABB"], "x": [2, 90, 5, None]})
    x = judge(rows, Rules("x", 9, unit="case")).tally.columns["x"]
    assert (x.a, x.b, x.differences) == (Mean(2, 1), Mean(5, 1), Mean(3, 1))


def test_blank_repeats_are_skipped_only_if_they_are_few_and_even():
    rows = cases().astype({"ok": object})
    rules = Rules("ok", 9, unit="case")
    assert not judge(rows.assign(ok=rows["ok"].mask(rows.index < 4)), rules).tally.blanks
    crashed = rows["ok"].mask(rows["variante"].eq("B") & rows["ok"].eq(False))
    verdict = judge(rows.assign(ok=crashed), rules)
    assert (verdict.outcome is Outcome.B_GANHOU, "ok" in verdict.tally.blanks) == (False, True)


def test_a_mixture_names_some_of_each():
    rows = cases().query("not (case == 'q7' and variante == 'B')")
    with pytest.raises(InputError, match=r"49 in both arms \('q\d+', .* 1 in only one \('q7'\)"):
        judge(rows, Rules("ok", 9, unit="case"))


@pytest.mark.parametrize("blank", [None, " ", "NULL"])
def test_a_row_with_no_unit_is_named(blank):
    rows = cases()
    rows.loc[17, "case"] = blank
    with pytest.raises(InputError, match=r"row 17, column case: .* belongs to no unit"):
        judge(rows, Rules("ok", 9, unit="case"))


def test_a_sum_refuses_a_row_that_is_there_twice():
    rows = visits().assign(id=[0, *range(719)])
    with pytest.raises(InputError, match="repeated id"):
        judge(rows, Rules("spent", 9, unit="who:sum"))


def test_units_week_by_week():
    rows = visits().assign(data=[date(2026, 5, 4) + timedelta(n // 36) for n in range(720)])
    rules = Rules("spent", 99, unit="who:sum")
    weeks = judge_weekly(rows, rules)
    assert weeks == [judge(rows, week.rules) for week in weeks]
    assert sum(day["spent"].a.n for day in weeks[-1].tally.days.values()) == 30


@pytest.mark.parametrize("title", ["data", "date", "Sent at", "quando"])
def test_days_are_counted_under_any_title(title):
    days = ["05/01/2026 10:00", "06/01/2026 11:00", "06/01/2026 12:00"]
    rows = pd.DataFrame({"variante": [*"AAB"], "ok": [1, 0, 1], title: days})
    tally = judge(rows, PLAIN, Columns(date_format="%d/%m/%Y")).tally
    counts = {day.day: (c["ok"].a, c["ok"].b) for day, c in tally.days.items()}
    assert counts == {5: (Rate(1, 1), Rate(0, 0)), 6: (Rate(0, 1), Rate(1, 1))}
    assert not judge(rows, PLAIN, Columns(date="")).tally.days


@pytest.mark.parametrize(
    "column",
    [{"days": [1, 14]}, {"replied_at": ["2026-01-05", None]}, {"last_seen": ["2026-01-05"] * 2}],
)
def test_other_columns_are_not_the_days(column):
    assert not judge(pd.DataFrame({"variante": [*"AB"], "ok": 1, **column}), PLAIN).tally.days


@pytest.mark.parametrize(
    ("title", "periods"),
    [
        ("data", ["2026-01", "2026-02"]),
        ("Month", ["Jan 2026", "Mar 2026"]),
        ("week_number", [9, 10]),
        ("data_conversa", ["05/01/2026", "12/01/2026"]),
        ("eventDate", [20260105, 20260112]),
        ("event_timestamp", [1767600000000000, 1768600000000000]),
    ],
)
def test_a_ramp_is_seen_however_its_periods_are_written(title, periods):
    sizes = [36, 144, 3, 17, 12, 8, 100, 80]
    rows = pd.DataFrame(
        {
            title: np.repeat(periods, 200),
            "variante": np.repeat([*"AABBAABB"], sizes),
            "ok": np.repeat([1, 0] * 4, sizes),
        }
    )
    assert judge(rows, PLAIN).same_day == ("ok", pytest.approx(-0.047, abs=0.001))


def test_the_day_of_the_test_comes_before_the_day_of_signing_up():
    rows = pd.DataFrame(
        {"signup": "2024-03-01", "sent": "2026-05-04", "variante": [*"AB"], "ok": 1}
    )
    assert [*judge(rows, PLAIN).tally.days] == [date(2026, 5, 4)]


def test_a_stray_date_adds_one_week():
    rows = pd.DataFrame({"variante": "A", "ok": 1, "data": ["1970-01-01", "2026-05-04"]})
    assert len(judge_weekly(rows, PLAIN)) == 2


def test_unix_times_are_days_under_any_title():
    rows = pd.DataFrame({"variante": [*"AB"], "ok": 1, "event": [1777852800, 1779839999]})
    assert [*map(str, judge(rows, PLAIN).tally.days)] == ["2026-05-04", "2026-05-26"]


@pytest.mark.parametrize("title", ["data", "created_at"])
@pytest.mark.parametrize("name", ["ramp.csv", "before-and-after.csv"])
def test_the_reference_periods(reference_data, name, title):
    rows = pd.read_csv(reference_data / "traps" / name).rename(columns={"data": title})
    verdict = judge(rows, Rules("resposta", 100))
    assert (verdict.outcome, verdict.same_day.column) == (Outcome.A_SEGUE, "resposta")


def few_users(rates, name):
    user = np.repeat(np.arange(len(rates)), 150)
    ok = np.random.default_rng(0).random(len(user)) < np.array(rates)[user]
    return pd.DataFrame({name: user + 101, "variante": np.where(user % 2, "B", "A"), "ok": ok})


@pytest.mark.parametrize(
    ("name", "rates"),
    [("k", [0.1, 0.3, 0.3, 0.9]), ("loja", [0, 0, 1, 1, 0]), ("user_id", [0.1, 0.5])],
)
def test_a_handful_of_users_is_named(name, rates):
    with pytest.raises(InputError, match=f"is in 150 rows.*--unit {name}"):
        judge(few_users(rates, name), PLAIN)


def test_a_handful_of_values_may_describe_the_arm_or_the_result():
    rows = few_users([0.1, 0.3, 0.3, 0.9], "template")
    is_b = rows["variante"].eq("B")
    rows = rows.assign(
        email_id=is_b + 1,
        task_id=is_b + 7,
        state=rows["variante"] + rows["ok"].astype(str),
        saw_it=np.where(is_b, rows["template"], 0),
    )
    assert judge(rows, PLAIN).outcome is Outcome.B_GANHOU


@pytest.mark.parametrize("name", ["user_pseudo_id", "score_id", "device_token"])
@pytest.mark.parametrize("spelling", ["{}", "1234567{}.1612345671"])
def test_an_id_that_looks_like_a_measure_is_named(name, spelling):
    rows = visits()
    rows[name] = rows.pop("who").map(spelling.format)
    with pytest.raises(InputError, match=f"--unit {name}"):
        judge(rows, PLAIN)


def test_the_users_id_is_named_before_what_describes_them():
    rows = visits()
    with pytest.raises(InputError, match="--unit who"):
        judge(rows.assign(age=np.maximum(rows["who"], 10 + rows["who"] % 2)), PLAIN)


def test_the_runs_of_a_paired_eval_are_not_users():
    rows = cases()
    rows["task_id"] = rows["variante"] + rows["case"].str[-1]
    assert judge(rows, Rules("ok", 9, unit="case")).tally.units == (50, 50)


def test_a_unit_smaller_than_what_was_assigned_is_refused():
    rows = visits().rename(columns={"who": "user_id"})
    rows["visit"] = rows["user_id"] * 10 + rows.groupby("user_id").cumcount() // 3
    with pytest.raises(InputError, match=r"is in 4 rows.*--unit user_id"):
        judge(rows, replace(PLAIN, unit="visit"))
    assert judge(rows, replace(PLAIN, unit="user_id")).tally.units == (30, 30)
    in_both_arms = rows.assign(user_id=rows["visit"] // 20)
    assert judge(in_both_arms, replace(PLAIN, unit="visit")).tally.units == (120, 120)
