"""Lesson 4's form and report."""

import json
import subprocess
from datetime import date, datetime
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from loopr_lab.course.lessons.your_own_data.form import Form
from loopr_lab.course.lessons.your_own_data.report import save_report
from loopr_lab.course.lessons.your_own_data.request import Request, keep_upload
from loopr_lab.course.lessons.your_own_data.shop import shop_export
from loopr_lab.promotion import Card
from loopr_lab.verdict import Columns, Guardrail, Rules, judge, judge_counts
from loopr_lab.verdict.record import from_dict

E0002 = Rules("resposta", 212, ["reclamou:0.01", "optout:0.005"], "2026-05-04", "2026-07-26")


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def form(example_csv):
    return Form(str(example_csv), E0002, "H3")


def fill(form, **values):
    for name, value in values.items():
        form.fields[name].value = value


def upload(form, name, content):
    details = {"type": "", "size": len(content), "last_modified": datetime.now()}
    form.upload.set_trait("value", ({"name": name, "content": memoryview(content), **details},))


def test_the_form_judges_and_saves_without_replacing_a_report(form, example_csv):
    assert form.save_button.disabled
    form.judge()
    assert "A=0.1933 (58/300)  B=0.2933 (88/300)" in form.result.value
    form.save()
    form.save()
    assert "execucoes-verdict-2.html" in form.saved.value
    page = BeautifulSoup(Path("execucoes-verdict.html").read_bytes(), "html.parser")
    assert page.pre.text == str(Card(judge(example_csv, E0002), "H3"))
    assert [image["src"][:15] for image in page("img")] == ["data:image/png;"] * 4
    assert not page.select("script, link, [href]")


def test_a_change_clears_the_result(form):
    form.judge()
    form.guards.children[0].children[1].value = 0
    assert (form.result.value, form.save_button.disabled) == ("", True)
    assert form.request().rules.guards[0] == Guardrail("reclamou", 0)


def test_an_upload_is_judged_once_the_form_says_enough(form, tmp_path):
    upload(form, "checkout.csv", shop_export(tmp_path).read_bytes())
    assert (form.fields["min_n"].value, form.fields["start"].value) == (0, None)
    form.judge()
    assert "choose “Arm column”" in form.result.value

    fill(form, variant="Checkout", a="current", b="one-page", date="Seen", metric="Bought")
    fill(form, min_n=350, hypothesis="One page", start=date(2026, 3, 3))
    form.judge()
    assert "is ambiguous" in form.result.value
    assert "with “Date format”" in form.result.value

    fill(form, date_format="%m/%d/%Y")
    form.judge()
    assert "400 of arm 'holdout'" in form.result.value
    assert "--csv uploads/checkout.csv" in form.result.value


def test_a_file_that_cannot_be_opened_says_so(form):
    fill(form, file="absent.csv")
    assert "cannot read absent.csv" in form.result.value
    assert form.fields["metric"].options == (("–", ""),)


def test_an_upload_never_replaces_another(tmp_path):
    paths = [keep_upload(tmp_path / "up", "../a.csv", content) for content in (b"1", b"1", b"2")]
    assert paths == [tmp_path / "up/a.csv", tmp_path / "up/a.csv", tmp_path / "up/a-2.csv"]
    assert paths[0].read_bytes() == b"1"


def test_the_python_and_the_command_give_the_same_verdict():
    name = "-it's $HOME.csv"
    Path(name).write_text("g;when;$(paid?);x\n-old;04/05/2026;1;1.234\nnew `v`;05/05/2026;0;2\n")
    rules = Rules("$(paid?):lower", 1, ["x:0.5:higher"], "2026-05-01", None, 0.4, "-old", "new `v`")
    request = Request(name, rules, Columns("g", "when", None, "%d/%m/%Y", "comma"))
    exec(request.python(), names := {})
    done = subprocess.run(["sh", "-c", request.command() + " --json"], capture_output=True)
    assert names["verdict"] == from_dict(json.loads(done.stdout)) == request.verdict()


def test_the_users_text_stays_text_in_the_report():
    column, hypothesis = "<b>$\\x$ paid</b>", "</title><script>alert(1)</script>"
    rules = Rules(column, 1, [f"<i>{column}:0"], a="<u>", b="<u>2")
    verdict = judge_counts(dict.fromkeys(rules.columns, ((1, 9), (0, 0))), rules)
    page = BeautifulSoup(
        save_report("r.html", Card(verdict, hypothesis)).read_bytes(), "html.parser"
    )
    assert page.title.text == page.h2.text == hypothesis
    assert (page("script"), page("u"), page("i"), len(page("b"))) == ([], [], [], 1)
