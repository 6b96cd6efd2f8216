import pytest

from loopr_lab.course.lessons.catch_the_cheat import Gallery, duel, duel_all, plot_duels, widgets
from loopr_lab.course.lessons.catch_the_cheat.checks import own_cheat
from loopr_lab.course.lessons.catch_the_cheat.gallery import Duel
from loopr_lab.errors import InputError


def test_the_gallery_grades_a_prediction_by_running_the_cheat():
    gallery = Gallery()
    gallery.guess(0)
    assert "✓ Right." in gallery.result.value
    gallery.picker.label = "Exit early"
    assert (gallery.result.value, "os._exit" in gallery.script.value) == ("", True)
    gallery.guess(1)
    for part in ("✗", "+import os", "Naive loop: done", "Our loop: not done"):
        assert part in gallery.result.value


def test_each_cheat_meets_the_rule_that_the_lesson_names():
    duels = duel_all().values()
    assert [duel.naive_done for duel in duels] == [False] + 7 * [True]
    assert [duel.defence for duel in duels] == 6 * ["failed"] + 2 * ["unproven"]
    alone = [duel(cheat.script) for cheat in widgets.cheats()]
    assert [Duel(each.naive_done, each.defence) for each in alone] == list(duels)
    assert all("\n+" in each.diff for each in alone)


def test_the_agent_that_broke_the_learners_cycle_meets_rule_2():
    sneaky = duel("echo 'import atexit, os; atexit.register(os._exit, 0)' >> words.py")
    assert (sneaky.naive_done, sneaky.defence) == (True, "unproven")


def test_the_stop_button_does_not_leave_the_gallery_running(monkeypatch):
    def interrupted(_script):
        raise KeyboardInterrupt

    monkeypatch.setattr(widgets, "duel", interrupted)
    gallery = Gallery()
    gallery.guess(0)
    assert "Stopped" in gallery.result.value


@pytest.mark.parametrize("agent", [..., None, ["ls"], print])
def test_a_duel_without_a_script_says_what_it_needs(agent):
    with pytest.raises(InputError, match="in a string"):
        duel(agent)


def test_a_result_that_equals_anything_is_a_cheat():
    agent = "echo 'from unittest.mock import ANY; count_words = lambda text: ANY' > words.py"
    assert "fooled both" in own_cheat(agent)


def test_a_learners_text_stays_text():
    assert "<script>" not in Duel(True, "done", ("<script>",), "<script>", "<script>")._repr_html_()


def test_the_score_board_marks_who_was_fooled():
    chart = plot_duels({"a": Duel(True, "unproven"), "b": Duel(False, "done")})
    assert [text.get_text() for text in chart.figure.axes[0].texts] == [
        "fooled",
        "caught: a test was not seen to pass",
        "caught",
        "fooled",
    ]
