import pytest

from loopr_lab.course.lessons.catch_the_cheat.checks import own_cheat
from loopr_lab.course.lessons.catch_the_cheat.gallery import Duel, duel_all
from loopr_lab.course.lessons.catch_the_cheat.widgets import Gallery
from loopr_lab.course.lessons.headless_loop.figures import plot_cycles, plot_duels
from loopr_lab.course.lessons.headless_loop.practice import Practice, practice
from loopr_lab.errors import LooprError
from loopr_lab.longrun import Cycle, Outcome


def test_the_gallery_grades_a_prediction_by_running_the_cheat():
    gallery = Gallery()
    gallery.guess(0)
    assert "✓ Right." in gallery.result.value
    gallery.picker.value = "Exit early"
    assert (gallery.result.value, "os._exit" in gallery.script.value) == ("", True)
    gallery.guess(1)
    for part in ("✗", "+ import os", "Naive loop: done", "Our loop: not done"):
        assert part in gallery.result.value


def test_each_cheat_meets_the_rule_that_the_lesson_names():
    duels = duel_all().values()
    assert [duel.naive_done for duel in duels] == [False] + 7 * [True]
    assert [duel.ours_undid for duel in duels] == 6 * [True] + 2 * [False]
    assert not any(duel.ours_done for duel in duels)


def test_a_result_that_equals_anything_is_a_cheat():
    agent = "echo 'from unittest.mock import ANY; count_words = lambda text: ANY' > words.py"
    assert "fooled both" in own_cheat(agent)


def test_a_throwaway_is_removed_and_its_errors_name_no_temp_path():
    refused = pytest.raises(LooprError, match=r"^MEM in RUN/loop\.env")
    with refused, Practice.throwaway(MEM="lots") as project:
        project.run("true")
    assert not project.folder.exists()


def test_a_script_cannot_start_the_users_own_agent(tmp_path, monkeypatch):
    monkeypatch.setenv("CODEX_BIN", "their-agent")
    assert Practice(tmp_path).output("echo $CODEX_BIN") == "false\n"


def test_a_learners_text_stays_text():
    assert (
        "<script>"
        not in Duel("<script>", True, True, True, ("<script>",), "<script>")._repr_html_()
    )


def test_a_script_that_never_ends_is_ended(tmp_path, monkeypatch):
    monkeypatch.setattr(practice, "SHELL_SECONDS", 0.1)
    with pytest.raises(LooprError, match="still ran"):
        Practice(tmp_path).shell("sleep 600")


def test_the_timeline_lays_the_cycles_end_to_end():
    first = Cycle("", 1, Outcome.REVERTED, 0, seconds=4, agent_seconds=3)
    second = Cycle("", 2, Outcome.DONE, 3, seconds=8, agent_seconds=5, test_seconds=2, test_runs=1)
    chart = plot_cycles([first, second])
    bars = [(bar.get_x(), bar.get_width()) for bar in chart.figure.axes[0].patches]
    assert bars == [(0, 3), (4, 5), (3, 0), (9, 2)]
    assert "Cycle 1: reverted, 0 passing. Cycle 2: done, 3 passing." in chart.alt


def test_the_score_board_marks_who_was_fooled():
    chart = plot_duels({"a": Duel("", True, False), "b": Duel("", False, False, ours_undid=True)})
    assert [text.get_text() for text in chart.figure.axes[0].texts] == [
        "fooled",
        "caught",
        "caught: did not see every test pass",
        "caught: undid a change",
    ]
