import pytest

from loopr_lab.course.lessons.memory_store.figures import plot_budget
from loopr_lab.course.lessons.memory_store.story import NOTES
from loopr_lab.course.lessons.memory_store.widgets import three_buckets, workbench
from loopr_lab.learning import Add, Remove


def test_the_budget_figure_draws_entries_gaps_and_the_refused_write():
    chart = plot_budget([Add("abcd"), Add("ef"), Add("g"), Remove("ab")], limit=10)
    bars = [(bar.get_x(), bar.get_width()) for bar in chart.figure.axes[0].patches]
    both = [(0, 4), (7, 2)]
    assert bars == [(0, 4), *both, *both, (9, 4), (0, 2)]
    assert chart.alt.endswith("4, 9, 9 (refused), 2.")


def test_the_workbench_refuses_then_accepts_and_starts_again():
    old_text, content, row, shown = workbench().children
    add, replace, remove, again = row.children
    add.click()
    assert "exceed the limit by 36" in shown.value
    old_text.value = "holidays"
    remove.click()
    add.click()
    assert "189/200" in shown.value
    old_text.value, content.value = "opts out", "<b>"
    replace.click()
    assert "&lt;b&gt;</td>" in shown.value
    again.click()
    assert "197/200" in shown.value
    assert NOTES[-1] not in shown.value


@pytest.mark.parametrize(
    ("threshold", "budget", "buckets"),
    [
        (0.7, 80, "applied 0.95, 0.85; failed 0.75; rejected 0.4, 0.55, 0.65"),
        (0.05 * 13 + 1e-12, 80, "applied 0.95, 0.85, 0.65; failed 0.75; rejected 0.4, 0.55"),
        (0.4, 80, "applied 0.95, 0.4, 0.85; failed 0.55, 0.75, 0.65; rejected none"),
        (0.7, 0, "applied none; failed 0.95, 0.85, 0.75; rejected 0.4, 0.55, 0.65"),
    ],
)
def test_the_sliders_move_proposals_between_buckets(threshold, budget, buckets):
    explorer = three_buckets()
    explorer.controls["threshold"].value, explorer.controls["budget"].value = threshold, budget
    assert explorer.chart.alt.endswith(f"{buckets}.")
