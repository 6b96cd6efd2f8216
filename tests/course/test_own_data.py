"""Lesson 4's checks, form and report."""

from dataclasses import replace
from datetime import date
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from loopr_lab.course import Lesson
from loopr_lab.course.kit.exercise import grade
from loopr_lab.course.lessons.your_own_data import Form, reminders, shop_export, warehouse
from loopr_lab.course.lessons.your_own_data.checks import overlapping_exports, warehouse_query
from loopr_lab.course.lessons.your_own_data.report import save_report
from loopr_lab.promotion import Card
from loopr_lab.verdict import (
    Columns,
    Guardrail,
    Outcome,
    Rules,
    judge,
    judge_counts,
    make_plan,
    write_plan,
)

E0002 = Rules("resposta", 212, ["reclamou:0.01", "optout:0.005"], "2026-05-04", "2026-07-26")
REFUNDS = "group,paid,refund\n" + "".join(
    f"{arm},{int(n < paid)},{int(n < refunds)}\n"
    for arm, paid, refunds in (("A", 200, 5), ("B", 300, 200))
    for n in range(1000)
)


@pytest.fixture
def lesson(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("loopr_lab.course.kit.lesson._beside_the_notebooks", lambda: tmp_path)
    return Lesson("04_your_own_data")


@pytest.fixture
def form(lesson, example_csv):
    return Form(lesson, str(example_csv), E0002, "H3")


def fill(form, **values):
    for name, value in values.items():
        form.fields[name].value = value


def guard(form, column, tolerance, better=""):
    row = form.guards.children[0]
    row.column.value, row.tolerance.value, row.better.value = column, tolerance, better
    return row


def upload(form, name, content, size=None):
    raw = content.encode() if isinstance(content, str) else content
    form.file.upload.receive(None, {"name": name, "size": size or len(raw), "start": 0}, [raw])


def verdict_of(form):
    form.judge()
    assert form.judged, form.result.value
    return form.judged[0].verdict


def test_the_form_judges_and_saves_without_replacing_a_report(form, example_csv):
    assert form.save_button.disabled
    assert verdict_of(form) == judge(example_csv, replace(E0002, a="A", b="B"))
    card = Card(judge(example_csv, E0002), "H3").html()
    assert form.result.value.startswith(card)
    form.save()
    form.save()
    assert (
        form.saved.outputs[0]["data"]["text/plain"] == "my-work/own-data/execucoes-verdict-2.html"
    )
    text = Path("my-work/own-data/execucoes-verdict.html").read_text("utf-8")
    page = BeautifulSoup(text, "html.parser")
    assert card in text
    assert [image["src"][:15] for image in page("img")] == ["data:image/svg+"] * 4
    assert not page.select("script, link, [href]")

    guard(form, "reclamou", "0")
    assert (form.result.value, form.save_button.disabled) == ("", True)


def test_all_that_is_missing_is_listed_at_once(form, tmp_path):
    upload(form, "checkout.csv", shop_export(tmp_path).read_bytes())
    assert (form.fields["min_n"].value, form.fields["start"].value) == ("", None)
    guard(form, "Spent", "0,5")
    form.judge()
    for part in ("Arm column", "Hypothesis", "Metric", "Minimum N", "Spent is better"):
        assert part in form.result.value

    fill(form, variant="Checkout", a="current", b="one-page", metric="Bought", min_n="350")
    fill(form, hypothesis="One page", start=date(2026, 3, 3))
    guard(form, "Spent", "0.9x", "higher")
    form.judge()
    assert "with “Date order”" in form.result.value
    fill(form, date_format="%m/%d/%Y")
    assert verdict_of(form).rules.guards == (Guardrail("Spent", 0.9, "higher", is_ratio=True),)
    assert form.fields["file"].value == "my-work/own-data/checkout.csv"


@pytest.mark.parametrize("tolerance", ["1%", "0,01", "0.01", " 1 % "])
def test_a_tolerance_as_people_type_it(form, tolerance):
    upload(form, "refunds.csv", REFUNDS)
    fill(form, metric="paid", min_n="1.000", hypothesis="H")
    assert guard(form, "refund", tolerance).meaning.value == "= 1 point"
    assert verdict_of(form).outcome is Outcome.A_SEGUE


@pytest.mark.parametrize("better", ["", "lower"])
def test_a_tolerance_that_cannot_fail_is_refused(form, better):
    guard(form, "reclamou", "1", better)
    form.judge()
    assert "could never fail" in form.result.value


def test_a_corrected_upload_keeps_every_rule(form):
    upload(form, "refunds.csv", REFUNDS + "B,maybe,0\n")
    fill(form, metric="paid", min_n="900", hypothesis="H", split="50%")
    guard(form, "refund", "1%")
    form.judge()
    assert "'maybe'" in form.result.value
    upload(form, "refunds.csv", b"\x89PNG\0\0")
    upload(form, "refunds.csv", REFUNDS.replace("paid", "Paid"))
    assert verdict_of(form).rules == Rules("Paid", 900, ["refund:0.01"], a="A", b="B")
    assert Path("my-work/own-data/refunds.csv").read_text().endswith("maybe,0\n")

    upload(form, "refunds.csv", REFUNDS.replace("refund", "returned"))
    form.judge()
    assert "this file has no 'refund'" in form.result.value


def test_a_workbook_with_two_sheets_asks_which(form, example_csv, tmp_path):
    book, rows = (
        openpyxl.Workbook(),
        pd.read_csv(example_csv).iloc[850:, :11].drop(columns="margem"),
    )
    for title in ("May", "Copy"):
        sheet = book.create_sheet(title)
        for row in [rows.columns, *rows.to_numpy()]:
            sheet.append(list(row))
    book.save(tmp_path / "book.xlsx")
    fill(form, file="book.xlsx")
    assert "several sheets" in form.file.status.value
    fill(form, sheet="May")
    assert verdict_of(form).metric == judge(example_csv, E0002).metric


def test_an_unfinished_upload_leaves_no_verdict_on_show(form):
    form.judge()
    upload(form, "large.csv", "variante,", size=14_000_000)
    assert (form.result.value, "Uploading" in form.file.status.value) == ("", True)
    upload(form, "../refunds.csv", REFUNDS)
    assert form.file.outline.columns == ["group", "paid", "refund"]
    assert form.fields["file"].value == "my-work/own-data/refunds.csv"


def test_a_dash_means_no_column_and_numbers_are_no_dates(form):
    upload(form, "a.csv", "id,day,variante,ok\n1,1,A,0\n1,14,B,1\n")
    fill(form, metric="ok", min_n="9", hypothesis="H")
    assert (form.fields["date"].value, form.fields["id"].value) == ("", "id")
    form.judge()
    assert "repeated id" in form.result.value
    fill(form, id="")
    assert verdict_of(form).tally.rows == (1, 1)


def test_repeated_users_and_a_numeric_metric(form):
    upload(form, "year.csv", reminders().to_csv(index=False))
    fill(form, metric="confirmed", min_n="30", hypothesis="H")
    form.judge()
    assert "Judge with “Unit” patient" in form.result.value
    fill(form, metric="month", unit="patient", merge=":sum")
    assert verdict_of(form).metric.a.value == 78


def test_a_file_that_cannot_be_opened_says_so(form):
    fill(form, file="absent.csv")
    form.judge()
    assert "cannot read absent.csv" in form.result.value


def test_the_form_loads_the_plan_and_the_card_shows_departures(lesson, example_csv):
    plan = make_plan("Two times", "resposta", 0.2, 0.3, 50, {"reclamou": 0.01})
    path = write_plan(plan, lesson.work_folder("plan"))
    form = Form(lesson, str(example_csv), E0002, "H3")
    fill(form, start=E0002.start)
    assert not verdict_of(form).rules.differences(plan.rules).keys() - {"--from", "--a", "--b"}
    assert (form.judged[0].hypothesis, form.judged[0].amendments) == ("Two times", ())
    fill(form, min_n="1")
    form.judge()
    assert f"Minimum N is 1, and the plan said {plan.rules.min_n}" in form.result.value

    path.write_text("# Notes\n")
    form = Form(lesson, str(example_csv), E0002, "H3")
    assert ("no minimum N" in form.origin.value, form.fields["min_n"].value) == (True, "212")


def test_the_basket_fails_a_checkout_under_which_nobody_spends_less(tmp_path):
    rules = Rules("Bought", 9, ["Basket:0.5:higher", "Spent:0.5:higher"], a="current", b="one-page")
    verdict = judge(shop_export(tmp_path), rules, Columns("Checkout"))
    assert [guard.passed for guard in verdict.guards] == [False, True]
    assert verdict.guards[1].observed.delta > 0


def test_the_users_text_stays_text_in_the_report(tmp_path):
    column, hypothesis = "<b>$\\x$ paid</b>", "</title><script>alert(1)</script>"
    rules = Rules(column, 1, [f"<i>{column}:0"], a="<u>", b="<u>2")
    verdict = judge_counts(dict.fromkeys(rules.columns, ((1, 9), (0, 0))), rules)
    raw = save_report(tmp_path / "r.html", Card(verdict, hypothesis)).read_bytes()
    page = BeautifulSoup(raw, "html.parser")
    assert page.title.text == page.h2.text == hypothesis
    assert (page("script"), page("u"), page("i"), b"<b>$" in raw) == ([], [], [], False)


def test_rows_whose_ids_became_the_index(example_csv):
    rows = pd.read_csv(example_csv)
    mended = pd.concat([rows, rows]).groupby("id").first()
    assert grade(overlapping_exports, mended, rows)[0] == "right"


def test_a_query_that_also_counts_complaints(example_csv):
    query = """SELECT arm, SUM(replied), COUNT(replied), SUM(complained) FROM messages
        WHERE date(sent_at) BETWEEN '2026-05-04' AND '2026-07-26' GROUP BY arm"""
    database = warehouse(pd.read_csv(example_csv))
    assert grade(warehouse_query, query, database)[0] == "right"
    database.close()


def test_the_form_sees_a_ramp_by_week_number(form):
    counts = [(1, "A", 36, 180), (1, "B", 3, 20), (2, "A", 12, 20), (2, "B", 100, 180)]
    rows = (f"{week},{arm},{i < yes},no\n" for week, arm, yes, n in counts for i in range(n))
    upload(form, "ramp.csv", "week,variante,ok,bad\n" + "".join(rows))
    fill(form, hypothesis="H", metric="ok", min_n="100", start=None, end=None, a="A", b="B")
    form.guards.children = ()
    assert verdict_of(form).same_day.column == "ok"


@pytest.mark.parametrize(("name", "size"), [("cut-short.csv", 10**6), ("x" * 300, None)])
def test_the_last_file_is_not_judged_in_place_of_an_upload_that_failed(form, name, size):
    upload(form, name, REFUNDS, size)
    form.judge()
    assert not form.judged
    assert "Upload a file" in form.result.value
    assert form.fields["min_n"].value == "212"


@pytest.mark.parametrize("typed", ["notebooks/mine.csv", "'mine.csv'", ' "mine.csv" '])
def test_a_path_is_taken_as_people_paste_it(form, example_csv, tmp_path, monkeypatch, typed):
    (notebooks := tmp_path / "notebooks").mkdir()
    monkeypatch.chdir(notebooks)
    (notebooks / "mine.csv").write_bytes(example_csv.read_bytes())
    fill(form, file=typed)
    assert verdict_of(form).metric.b.total == 88


def test_a_ramp_is_seen_in_a_column_of_dates_that_the_form_did_not_guess(form):
    sizes = {
        "2026-01-05": {"A,1": 36, "A,0": 144, "B,1": 3, "B,0": 17},
        "2026-01-12": {"A,1": 12, "A,0": 8, "B,1": 100, "B,0": 80},
    }
    rows = (f"2026-03-01,{day},{row}\n" * n for day in sizes for row, n in sizes[day].items())
    upload(form, "ramp.csv", "data,sent_date,variante,ok\n" + "".join(rows))
    fill(form, metric="ok", hypothesis="H", min_n="100")
    assert form.fields["date"].value == "data"
    verdict = verdict_of(form)
    assert (verdict.significant, verdict.outcome) == (True, Outcome.A_SEGUE)


def test_a_window_uses_the_column_of_dates_on_show(form, example_csv):
    upload(form, "sent.csv", example_csv.read_text("utf-8").replace(",data,", ",sent_date,", 1))
    assert form.fields["date"].value == "sent_date"
    assert verdict_of(form).metric.b.total == 88
