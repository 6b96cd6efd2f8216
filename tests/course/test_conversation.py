import pytest

from loopr_lab.course import Lesson
from loopr_lab.course.lessons.promote_and_roll_back.story import conversation_with_marta
from loopr_lab.course.lessons.promote_and_roll_back.widgets import conversation_view


@pytest.fixture
def talk():
    return conversation_with_marta(Lesson("02_promote_and_roll_back"))


def paths(script, position="halfway"):
    """Every way through the script, as lists of choice numbers."""
    if position in script.endings:
        return [[]]
    choices = enumerate(script.scenes[position].choices)
    return [[index, *rest] for index, choice in choices for rest in paths(script, choice.then)]


def test_every_path_ends_and_only_an_approved_full_sample_ships(talk):
    reached = set()
    for path in paths(talk.script):
        talk.restart()
        for index in path:
            talk.choose(index)
        reached.add(talk.position)
        assert all(turn.output for turn in talk.turns)
        shipped = talk.position in ("shipped", "forged")
        assert talk.stage.loop.status().current == ("v2" if shipped else "v1")
        if all(turn.choice.sound for turn in talk.turns):
            assert talk.ending.grade == "good"
    assert reached == talk.script.endings.keys()


def test_the_script_quotes_what_the_engine_computes(talk):
    assert "120 clients in each arm, and B gets 31% replies against 20%" in talk.scene.says
    talk.choose(1)
    assert "AMOSTRA_INSUFICIENTE" in talk.turns[0].output
    assert "in 22% of harmless tests" in talk.turns[0].output
    assert "in 22% of tests" in talk.scene.choices[2].say


def test_the_view_shows_what_follows_and_starts_again(talk):
    transcript, choices, again = conversation_view(talk).children
    opening = transcript.value
    choices.rows[2].children[0].click()
    assert "REFUSED: the rules of E0002" in transcript.value
    choices.rows[1].children[0].click()
    assert "AMENDED" in transcript.value
    assert "A poor ending" in transcript.value
    assert not choices.children
    again.click()
    assert transcript.value == opening
    assert list(talk.stage.loop.experiments()) == ["E0001"]
