from dataclasses import replace
from datetime import date, timedelta

import pytest

from loopr_lab.errors import Refused
from tests.promotion.helpers import CANDIDATE, prompt, ship, snapshot, verdict

OPEN = {"start": None, "end": None}


def seen(judged, first, last):
    """The verdict as if its rows ran from `first` to `last`."""
    days = {"first_day": date.fromisoformat(first), "last_day": date.fromisoformat(last)}
    return replace(judged, tally=replace(judged.tally, **days))


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"start": "2026-01-02"}, "--from"),
        ({"start": "2026-01-20", "end": "2026-02-20"}, "--from"),
        ({"start": "2025-12-01"}, "--from"),
        ({"end": "2026-01-19"}, "--to"),
        ({"n": 299}, "N"),
        ({"metric": "resultado"}, "--metric"),
        ({"metric": "resposta:lower"}, "--metric"),
        ({"min_n": 100}, "--min-n"),
        ({"guards": ["reclamou:0.02", "optout:0.005"]}, "--guard"),
        ({"guards": ["reclamou:0.01:higher", "optout:0.005"]}, "--guard"),
        ({"guards": ["reclamou:0.01"]}, "--guard"),
        ({"split": 0.49}, "--split"),
        ({"a": "B", "b": "A"}, "--a"),
        (OPEN, "--from"),
    ],
)
def test_a_changed_rule_needs_an_amendment_which_stays_on_the_card(loop, change, named):
    loop.record(verdict())
    before = snapshot(loop.folder)
    with pytest.raises(Refused, match=rf"E0001 were fixed.* changes {named} \("):
        loop.record(verdict(**change))
    assert snapshot(loop.folder) == before
    assert loop.record(verdict(**change), amend="a typo").experiment == "E0001"
    loop.record(verdict(**change))
    assert "[AMENDED: a typo]" in str(loop.card("H"))


def test_the_same_rules_spelled_differently_are_no_change(loop):
    loop.record(verdict())
    same = verdict(metric="Resposta", guards=["OPTOUT:0,005", "reclamou:0.010:lower"], a="a")
    assert loop.record(same).experiment == "E0001"


def test_the_card_counts_different_looks_at_a_full_sample(loop):
    looks = []
    for day, n in ((10, 150), (20, 200), (20, 200), (27, 250)):
        loop.record(verdict(end=f"2026-01-{day}", n=n))
        looks.append(loop.card("H").looks)
    assert looks == [1, 1, 1, 2]


def test_a_separate_window_is_a_new_experiment_with_a_clean_card(loop):
    loop.record(verdict())
    loop.record(verdict(min_n=100), amend="a typo")
    later = verdict(start="2026-01-21", end="2026-02-20", metric="resultado")
    assert loop.record(later).experiment == "E0002"
    assert (loop.card("H").looks, loop.card("H").amendments) == (1, ())


def test_every_earlier_experiment_keeps_its_rules_and_rows(loop):
    loop.record(verdict(1, wins=False))
    loop.record(verdict(2))
    with pytest.raises(Refused, match="E0001 were fixed"):
        loop.record(verdict(1, min_n=100))
    with pytest.raises(Refused, match="counted in E0002"):
        loop.record(verdict(1, end="2026-02-01"))
    assert loop.record(verdict(1, end="2026-01-31")).experiment == "E0001"


def test_an_amended_start_does_not_free_the_days_that_it_dropped(loop, tmp_path):
    loop.record(verdict())
    loop.record(verdict(start="2026-01-15"), amend="a holiday")
    loop.candidate(prompt(tmp_path, "three"))
    with pytest.raises(Refused, match="counted in E0001"):
        loop.record(verdict(end="2026-01-14"))


def test_an_old_win_does_not_serve_another_candidate(loop):
    loop.record(verdict())
    (loop.folder / CANDIDATE).write_text("edited")
    with pytest.raises(Refused, match="counted in E0001"):
        loop.record(verdict())
    assert loop.record(verdict(), amend="only spelling").experiment == "E0002"


@pytest.mark.parametrize("month", [1, 2])
def test_no_win_from_before_a_rollback_counts_again(loop, tmp_path, month):
    loop.record(verdict(1))
    ship(loop, "two", 2)
    loop.rollback("fell")
    with pytest.raises(Refused, match="no candidate"):
        loop.record(verdict(month))
    loop.candidate(prompt(tmp_path, "two"))
    with pytest.raises(Refused, match=f"counted in E000{month}"):
        loop.record(verdict(month))


def test_an_open_window_is_as_long_as_its_rows(loop):
    loop.record(seen(verdict(**OPEN), "2026-01-01", "2026-01-20"))
    longer = seen(verdict(end=None, n=400), "2026-01-01", "2026-01-31")
    assert loop.record(longer).experiment == "E0001"
    with pytest.raises(Refused, match="--from"):
        loop.record(seen(verdict(**OPEN, n=400), "2026-01-08", "2026-02-07"))
    assert loop.record(verdict(2)).experiment == "E0002"


def test_a_test_stopped_early_frees_its_other_days_for_another_candidate_only(loop, tmp_path):
    loop.record(seen(verdict(end="2026-12-31", n=100), "2026-01-01", "2026-01-20"))
    with pytest.raises(Refused, match="--from"):
        loop.record(verdict(2))
    loop.candidate(prompt(tmp_path, "three"))
    assert loop.record(verdict(2)).experiment == "E0002"


def test_undated_rows_may_grow_but_a_new_test_needs_a_persons_word(loop, tmp_path):
    loop.record(verdict(**OPEN))
    assert loop.record(verdict(**OPEN, n=400)).experiment == "E0001"
    loop.candidate(prompt(tmp_path, "three"))
    with pytest.raises(Refused, match="cannot be told from those of E0001"):
        loop.record(verdict(**OPEN))
    assert loop.record(verdict(**OPEN), amend="a new export").experiment == "E0002"
    assert loop.record(verdict(**OPEN, n=400)).experiment == "E0002"
    future = verdict(start=date.today() + timedelta(2), end=None)
    assert loop.record(future).experiment == "E0003"
