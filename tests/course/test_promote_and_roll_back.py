"""Lesson 2."""

import hashlib
import re
import shutil
import subprocess
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup

from loopr_lab.course.kit import panel
from loopr_lab.course.kit.exercise import grade
from loopr_lab.course.lessons.promote_and_roll_back import next_folder, talk_to_marta
from loopr_lab.course.lessons.promote_and_roll_back.checks import two_keys
from loopr_lab.course.lessons.promote_and_roll_back.conversation import call_from_marta
from loopr_lab.course.lessons.promote_and_roll_back.story import SHORT, V2, loop_after_e0001
from loopr_lab.promotion import Loop, Promoted

ROOT = Path(__file__).parents[2]
NOTEBOOK = nbformat.read(ROOT / "notebooks/02_promote_and_roll_back.ipynb", as_version=4)


def paths(scene):
    """Every way through the call, as lists of replies."""
    return [[reply, *rest] for reply in scene.replies for rest in paths(reply.then)] or [[]]


def click(view, index):
    view.children[1].rows[index].children[0].click()


def test_every_path_ends_and_only_an_approved_full_sample_ships(tmp_path):
    endings = set()
    for path in paths(call_from_marta(tmp_path)):
        ending = path[-1].then
        endings.add(ending.name)
        shipped = any(isinstance(result, Promoted) for reply in path for result in reply.results)
        assert shipped == (ending.name in ("shipped", "forged"))
        assert ending.grade == "good" or not all(reply.sound for reply in path)
    assert len(endings) == 5


def test_the_script_quotes_what_the_engine_computes(tmp_path):
    opening = call_from_marta(tmp_path)
    assert "120 clients in each arm, and B gets 31% replies against 20%" in opening.text
    wait = opening.replies[1]
    chance = re.search(r"in \d+% of", str(wait.results[0]))[0]
    assert chance in wait.then.replies[2].say


def test_the_view_shows_designed_cards_and_starts_again(tmp_path):
    view = talk_to_marta(tmp_path)
    transcript = view.children[0]
    opening = transcript.value
    click(view, 2)
    assert "Too early to say" in transcript.value
    assert "z=" not in transcript.value
    assert "REFUSED: the rules of E0002" in transcript.value
    click(view, 1)
    assert "AMENDED" in transcript.value
    assert "A poor ending" in transcript.value
    click(view, 0)
    assert transcript.value == opening


def test_a_double_click_answers_one_scene(tmp_path, monkeypatch):
    monkeypatch.setattr(panel, "DOUBLE_CLICK_SECONDS", 60)
    view = talk_to_marta(tmp_path)
    click(view, 1)
    click(view, 1)
    assert view.children[0].value.count("You:") == 1


def test_every_branch_can_be_walked_with_no_kernel(tmp_path):
    page = BeautifulSoup(talk_to_marta(tmp_path).fallback, "html.parser")
    leaves = [box for box in page("details") if not box.details]
    assert len(leaves) == len(paths(call_from_marta(tmp_path)))
    assert all(" ending." in leaf.text for leaf in leaves)


def test_each_experiment_is_recorded_against_its_own_prompt(tmp_path):
    loop = loop_after_e0001(tmp_path)
    assert "80 words" in SHORT.read_text()
    assert (
        loop.experiments()["E0001"].latest.candidate
        == hashlib.sha256(SHORT.read_bytes()).hexdigest()
    )
    assert loop.status().candidate == hashlib.sha256(V2.read_bytes()).hexdigest()


def test_a_new_try_leaves_the_earlier_ones(tmp_path):
    assert [next_folder(tmp_path).name for _ in range(2)] == ["try-1", "try-2"]


@pytest.mark.parametrize("start", [".", "notebooks"])
def test_the_terminal_block_works_as_typed(tmp_path, start):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    (tmp_path / "notebooks").mkdir()
    (block,) = re.findall(r"```sh\n(.+?)```", "".join(c.source for c in NOTEBOOK.cells), re.DOTALL)
    subprocess.run(["sh", "-ec", block], cwd=tmp_path / start, check=True, capture_output=True)
    (folder,) = (tmp_path / "notebooks/my-work/loops").iterdir()
    assert Loop(folder).status().rolled_back == ("v2",)


def test_a_rule_may_say_no_with_the_empty_ledger_itself():
    def may_promote(ledger):
        verdicts = [word for word in ledger if word.isupper()]
        return ledger and ledger[-1] == "approved" and verdicts[-1] == "B_GANHOU"

    assert grade(two_keys, may_promote)[0] == "right"
