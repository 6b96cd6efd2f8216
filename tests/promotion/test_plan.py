"""The plan in the loop folder binds."""

import hashlib

import pytest

from loopr_lab.errors import InputError, Refused
from loopr_lab.verdict import Plan, Rules, write_plan
from tests.promotion.helpers import RULES, prompt, verdict


def plan(folder, hypothesis="Be kind", **rules):
    return write_plan(Plan(hypothesis, Rules(**RULES | rules)), folder, overwrite=True)


@pytest.mark.parametrize(
    "change", [{"min_n": 1}, {"guards": []}, {"metric": "resultado"}, {"split": 0.49}]
)
def test_other_rules_than_the_plans_need_an_amendment(loop, tmp_path, change):
    plan(loop.folder)
    for other_plan in (None, plan(tmp_path / "lax", **change)):
        with pytest.raises(Refused, match=r"hipotese\.md fixes"):
            loop.record(verdict(**change), plan=other_plan)
    loop.record(verdict(**change), amend="the plan had a typo")
    assert loop.record(verdict(**change, n=400)).experiment == "E0001"
    with pytest.raises(Refused, match=r"hipotese\.md fixes"):
        loop.record(verdict(2, **change))


def test_the_ledger_keeps_each_experiments_own_plan(loop, tmp_path):
    pages = [plan(loop.folder).read_bytes()]
    loop.record(verdict(wins=False))
    loop.candidate(prompt(tmp_path, "three"))
    pages.append(plan(loop.folder, "Be brief", min_n=250).read_bytes())
    loop.record(verdict(2, min_n=250))
    for page, experiment in zip(pages, loop.experiments().values(), strict=True):
        assert experiment.latest.plan == hashlib.sha256(page).hexdigest()
        assert (
            loop.folder / f"memoria/prompts/{experiment.latest.plan[:12]}.md"
        ).read_bytes() == page
    assert str(loop.card()).startswith('CYCLE — hypothesis: "Be brief"')
    assert 'hypothesis was "Be brief"' in str(loop.card("Be bold"))


def test_a_plan_that_is_edited_or_removed_midway_changes_no_rule(loop):
    page = plan(loop.folder)
    loop.record(verdict(n=100))
    plan(loop.folder, min_n=100)
    with pytest.raises(Refused, match="E0001 were fixed"):
        loop.record(verdict(n=100, min_n=100))
    page.unlink()
    with pytest.raises(Refused, match="E0001 were fixed"):
        loop.record(verdict(n=100, min_n=100))


def test_a_plan_that_cannot_be_read_stops_the_verdict(loop):
    (loop.folder / "hipotese.md").write_text("Some thoughts.\n")
    with pytest.raises(InputError, match=r"hipotese\.md"):
        loop.record(verdict())


def test_the_command_takes_its_rules_from_the_plan(loop, loopr, example_csv):
    plan(loop.folder)
    command = ("verdict", loop.folder, "--csv", example_csv, "--from", "2026-05-04")
    lax = loopr(*command, "--metric", "resposta", "--min-n", 1)
    assert (lax.returncode, loop.experiments()) == (1, {})
    assert "--min-n (200 → 1)" in lax.stdout
    assert loopr(*command).returncode == 0
    assert '"Be kind"' in loopr("card", loop.folder).stdout
