"""Lessons 8 and 9: their figures and widgets, and right answers that differ from the solutions."""

import pytest

from loopr_lab.course.kit.exercise import grade
from loopr_lab.course.lessons.learning_pass import clinic_proposals, three_buckets
from loopr_lab.course.lessons.learning_pass.checks import reinforce
from loopr_lab.course.lessons.memory_store import plot_budget, workbench
from loopr_lab.course.lessons.memory_store.checks import consolidate
from loopr_lab.language import speaking
from loopr_lab.learning import Add, Ok, Remove, review_and_learn, score_threshold_gate


def test_the_budget_figure_draws_entries_gaps_and_the_refused_write():
    chart = plot_budget([Add("abcd"), Add("ef"), Add("g"), Remove("ab")], limit=10)
    bars = [(bar.get_x(), bar.get_width()) for bar in chart.figure.axes[0].patches]
    both = [(0, 4), (7, 2)]
    assert bars == [(0, 4), *both, *both, (9, 4), (0, 2)]
    assert chart.alt.endswith("4, 9, 9 (refused), 2.")


def test_the_workbench_refuses_then_accepts_and_starts_again():
    old_text, content, row, shown = workbench(["apples", "pears", "figs"], 15).children
    add, replace, remove, again = row.children
    add.click()
    assert "exceed the limit by 6" in shown.value
    old_text.value = "ear"
    remove.click()
    add.click()
    assert "13/15" in shown.value
    old_text.value, content.value = "fig", "<b>"
    replace.click()
    assert "&lt;b&gt;</td>" in shown.value
    again.click()
    assert "14/15" in shown.value
    assert content.value == "figs"


@pytest.mark.parametrize(
    ("threshold", "budget", "buckets"),
    [
        (0.7, 80, "0.95 · 0.85; failed: 0.75; rejected: 0.4 · 0.55 · 0.65"),
        (0.05 * 13 + 1e-12, 80, "0.95 · 0.85 · 0.65; failed: 0.75; rejected: 0.4 · 0.55"),
        (0.4, 80, "0.95 · 0.4 · 0.85; failed: 0.55 · 0.75 · 0.65; rejected: –"),
        (0.7, 0, "–; failed: 0.95 · 0.85 · 0.75; rejected: 0.4 · 0.55 · 0.65"),
    ],
)
def test_the_sliders_move_proposals_between_buckets(threshold, budget, buckets):
    explorer = three_buckets(clinic_proposals())
    explorer.controls["threshold"].handle.value = threshold
    explorer.controls["budget"].handle.value = budget
    assert explorer.chart.alt.endswith(f"Applied: {buckets}.")


@pytest.mark.parametrize(("language", "joint"), [("en", " and "), ("pt", " e "), ("pt", " and ")])
def test_notes_may_be_merged_in_any_order_with_a_word_and_as_a_tuple(language, joint):
    def merge(opening, endings):
        removals = [Remove(f"{opening} {ending}") for ending in endings]
        return *removals, Add(f"{opening} {joint.join(reversed(endings))}.")

    with speaking(language):
        assert grade(consolidate, merge)[0] == "right"


def test_a_colon_may_follow_the_opening():
    def merge(opening, endings):
        removals = [Remove(f"{opening} {ending}") for ending in endings]
        return [*removals, Add(f"{opening}: {', '.join(endings)}")]

    assert grade(consolidate, merge)[0] == "right"


def test_passes_returned_without_their_ok():
    def learn_twice(proposal, store):
        ports = {"proposer": lambda _: Ok([proposal]), "gate": score_threshold_gate(0.7)}
        return [review_and_learn(day, **ports, memory=store).value for day in ("one", "two")]

    assert grade(reinforce, learn_twice)[0] == "right"
