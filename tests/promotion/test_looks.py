"""Looking again until B wins."""

from datetime import date, timedelta

import pytest

from loopr_lab.errors import Refused
from tests.promotion.helpers import prompt, verdict

LATER = {"end": "2026-01-27", "n": 600}
MODEST = {"replies": 152}  # against 120 of 600: z = 2.2


def test_a_failed_guardrail_stays_failed_until_an_amendment(loop):
    loop.record(verdict(complaints=6))
    diluted = verdict(**LATER, complaints=6)
    assert diluted.outcome == "B_GANHOU"
    assert loop.record(diluted).outcome == "A_SEGUE"
    assert "failed a guardrail in E0001" in str(loop.card("H"))
    loop.candidate(prompt(loop.folder.parent, "two"))
    assert loop.record(diluted).outcome == "A_SEGUE"
    assert loop.record(diluted, amend="five were duplicates").outcome == "B_GANHOU"
    assert loop.record(diluted).outcome == "B_GANHOU"
    assert "failed a guardrail in E0001" in str(loop.card("H"))


def test_the_card_counts_earlier_failures_and_not_repeats_of_one(loop):
    for n in (300, 300):
        loop.record(verdict(n=n, complaints=9))
    assert "failed a guardrail" not in str(loop.card("H"))
    for n in (350, 400):
        loop.record(verdict(n=n, complaints=9))
    assert "failed a guardrail 2 times in E0001" in str(loop.card("H"))


def test_a_breach_before_the_sample_is_full_does_not_stick(loop):
    loop.record(verdict(n=100, complaints=4))
    assert loop.record(verdict(**LATER, complaints=4)).outcome == "B_GANHOU"
    assert "failed" not in str(loop.card("H"))


def test_the_first_full_look_keeps_the_published_rule_however_often_it_is_repeated(loop):
    loop.record(verdict(n=100, wins=False))
    assert [loop.record(verdict(**LATER, **MODEST)).outcome for _ in range(2)] == ["B_GANHOU"] * 2


@pytest.mark.parametrize(
    ("window", "amend"),
    [
        ({"end": "2026-01-27"}, None),
        ({"start": "2026-01-08", "end": "2026-01-27"}, "a holiday"),
        ({"start": "2026-02-01", "end": "2026-02-20"}, None),
    ],
)
def test_a_later_look_needs_more_evidence_wherever_its_window_lies(loop, window, amend):
    loop.record(verdict(wins=False))
    second = verdict(n=600, **MODEST, **window)
    assert second.outcome == "B_GANHOU"
    judged = loop.record(second, amend=amend)
    assert (judged.outcome, judged.verdict.look) == ("A_SEGUE", 2)
    assert loop.record(verdict(n=900, **window)).outcome == "B_GANHOU"


def test_another_candidate_gets_a_first_look(loop, tmp_path):
    loop.record(verdict(wins=False))
    loop.candidate(prompt(tmp_path, "three"))
    assert loop.record(verdict(2, n=600, **MODEST)).outcome == "B_GANHOU"


def test_a_year_of_weekly_looks_is_numbered_to_the_end(loop):
    mondays = (date(2026, 1, 5) + timedelta(weeks=week) for week in range(52))
    weeks = (verdict(start=day, end=day + timedelta(6), wins=False) for day in mondays)
    assert [loop.record(week).verdict.look for week in weeks] == list(range(1, 53))


@pytest.mark.parametrize("n", [300, 100], ids=["at a full sample", "stopped early"])
@pytest.mark.parametrize("guard", [None, "reclamou:0.5", "reclamou:0.01:higher", "reclamou:50x"])
def test_a_lost_guardrail_cannot_be_dropped_or_blunted_later(loop, n, guard):
    loop.record(verdict(n=n, complaints=9))
    later = verdict(2, guards=["optout:0.005", *filter(None, [guard])])
    with pytest.raises(Refused, match="lost E0001 on the guardrail reclamou"):
        loop.record(later)
    assert loop.record(later, amend="the column was miscoded").outcome == "B_GANHOU"
    assert f"9/{n}" in str(loop.card("H"))


def test_a_retest_under_a_guardrail_that_would_catch_the_loss_needs_no_amendment(loop):
    loop.record(verdict(complaints=6, guards=["reclamou:0"]))
    assert loop.record(verdict(2)).outcome == "B_GANHOU"
    assert "failed a guardrail in E0001" in str(loop.card("H"))


def test_the_diluted_guardrail_of_the_reference_data(loop, loopr, reference_data):
    rules = ("--metric", "resposta", "--min-n", 100, "--guard", "reclamou:0.02")
    for day in ("2026-01-11", "2026-01-18"):
        rows = reference_data / "traps/guardrail-diluted.csv"
        done = loopr("verdict", loop.folder, "--csv", rows, *rules, "--to", day)
        assert (done.returncode, done.stdout.splitlines()[0]) == (1, "VERDICT: A_SEGUE")
