import os
import shutil

import pytest

from loopr_lab.errors import InputError, Refused
from loopr_lab.git import SELF_CONTAINED, Git, GitError
from loopr_lab.promotion import Loop
from tests.promotion.helpers import (
    CANDIDATE,
    approve,
    commits,
    prompt,
    ship,
    snapshot,
    start,
    verdict,
)


def assert_not_promoted(loop, why):
    before = snapshot(loop.folder)
    with pytest.raises(Refused, match=why):
        loop.promote()
    assert snapshot(loop.folder) == before


def kept(loop):
    return {path.read_text() for path in (loop.folder / "memoria/prompts").iterdir()}


def test_an_approved_win_promotes_once(loop):
    approve(loop)
    assert "Promotion:   ready" in str(loop.status())
    assert str(loop.promote()) == "PROMOTED: versoes/atual → v2"
    assert loop.prompt.read_text() == "two"
    assert Git(loop.folder)("status", "--porcelain") == ""
    assert_not_promoted(loop, "verdict: none; decision: none")


def test_approving_first_does_not_promote(loop):
    with pytest.raises(Refused, match="no verdict is waiting"):
        loop.decide("approved", by="Ana")
    loop.record(verdict())
    assert_not_promoted(loop, "verdict: B_GANHOU; decision: none")


@pytest.mark.parametrize("short_of_a_win", [verdict(wins=False), verdict(n=199)])
def test_approval_does_not_make_up_for_the_verdict(loop, short_of_a_win):
    loop.record(short_of_a_win)
    loop.decide("approved", by="Ana")
    assert_not_promoted(loop, f"verdict: {short_of_a_win.outcome}; decision: approved")


@pytest.mark.parametrize("newer", [verdict(), verdict(end="2026-01-27", n=350), verdict(2)])
def test_a_newer_verdict_needs_a_new_approval(loop, newer):
    approve(loop)
    loop.record(newer)
    assert_not_promoted(loop, "decision: none")


@pytest.mark.parametrize(("said", "shown"), [("Rejeitado", "rejected"), (" WAIT", "wait")])
def test_the_last_decision_counts(loop, said, shown):
    approve(loop)
    loop.decide(said, by="Bia")
    assert_not_promoted(loop, f"decision: {shown}")
    assert [entry.by for entry in loop.history()[-2:]] == ["Ana", "Bia"]


@pytest.mark.parametrize("path", [CANDIDATE, "versoes/v1/executor.prompt.md"])
def test_an_edit_to_either_prompt_voids_the_verdict(loop, path):
    approve(loop)
    (loop.folder / path).write_text("edited")
    assert_not_promoted(loop, "has changed since")
    for act in (lambda: loop.decide("approved", by="Ana"), lambda: loop.card("H")):
        with pytest.raises(Refused, match="has changed since"):
            act()


def test_a_replaced_candidate_is_kept_and_takes_its_approval_with_it(loop, tmp_path):
    approve(loop)
    (loop.folder / CANDIDATE).write_text("edited in place")
    loop.candidate(prompt(tmp_path, "three"))
    assert_not_promoted(loop, "verdict: none")
    assert kept(loop) == {"one", "two", "edited in place", "three"}


def test_files_beside_the_candidate_are_neither_promoted_nor_lost(loop):
    approve(loop)
    extra = (loop.folder / CANDIDATE).with_name("extra.md")
    extra.write_text("never tested")
    loop.promote()
    assert [path.name for path in loop.prompt.parent.iterdir()] == ["executor.prompt.md"]
    assert extra.read_text() == "never tested"


def test_editing_the_notes_promotes_nothing(loop):
    loop.record(verdict(wins=False))
    (loop.folder / "veredito.md").write_text("VEREDITO: B_GANHOU\n")
    (loop.folder / "decisao.md").write_text("aprovado\n")
    assert_not_promoted(loop, "verdict: A_SEGUE; decision: none")


def test_rollback_skips_versions_that_were_rolled_back(loop):
    ship(loop, "two", 1)
    ship(loop, "three", 2)
    assert loop.rollback("fell").version == "v2"
    assert ship(loop, "four", 3).version == "v4"
    assert [loop.rollback("fell").version for _ in range(2)] == ["v2", "v1"]
    with pytest.raises(Refused, match="nothing to roll back to"):
        loop.rollback("fell")
    assert loop.prompt.read_text() == "one"
    assert loop.status().rolled_back == ("v2", "v3", "v4")
    assert (loop.folder / "versoes/v3/executor.prompt.md").read_text() == "three"


def test_a_rollback_voids_a_win_against_the_version_that_left(loop, tmp_path):
    ship(loop, "two", 1)
    loop.candidate(prompt(tmp_path, "three"))
    approve(loop, 2)
    loop.rollback("fell")
    assert_not_promoted(loop, "verdict: none")


def test_rollback_restores_a_deleted_version(loop):
    ship(loop, "two", 1)
    shutil.rmtree(loop.folder / "versoes/v1")
    loop.rollback("fell")
    assert loop.prompt.read_text() == "one"


def test_rollback_returns_to_the_text_that_was_judged_and_keeps_an_edit(loop, loopr):
    ship(loop, "two", 1)
    (loop.folder / "versoes/v1/executor.prompt.md").write_text("edited")
    said = loopr("rollback", loop.folder, "--reason", "fell").stdout
    assert "v1 had been edited since it was judged" in said
    assert loop.prompt.read_text() == "one"
    assert (loop.folder / said.split()[-1]).read_text() == "edited"


def test_an_edit_made_before_the_verdict_is_what_a_rollback_returns_to(loop):
    loop.prompt.write_text("edited")
    ship(loop, "two", 1)
    assert loop.rollback("fell").edit is None
    assert loop.prompt.read_text() == "edited"


def test_a_rollback_that_cannot_restore_the_judged_text_changes_nothing(loop):
    ship(loop, "two", 1)
    shutil.rmtree(loop.folder / "memoria/prompts")
    (loop.folder / "versoes/v1/executor.prompt.md").write_text("edited")
    with pytest.raises(InputError, match="edited or removed"):
        loop.rollback("fell")
    assert loop.status().current == "v2"


def test_history_says_who_approved_and_why_a_version_left(loop):
    ship(loop, "two", 1)
    loop.rollback("replies fell")
    for shown in (loop.history(), loop.status()):
        assert "approved (by Ana)" in str(shown)
        assert "Reason: replies fell" in str(shown)


def test_no_file_of_the_users_is_committed(loop):
    (loop.folder / ".gitignore").write_text("*.pem\n")
    for folder in ("versoes", "versoes/v1", "versoes/candidata-vB", "memoria/prompts"):
        for name in ("key.pem", "secret.md"):
            (loop.folder / folder / name).write_text("private")
    ship(loop, "two", 1)
    loop.rollback("fell")
    committed = Git(loop.folder)("log", "--name-only", "--format=")
    assert "versoes/v2/executor.prompt.md" in committed
    assert "key.pem" not in committed
    assert "secret.md" not in committed


def test_a_folder_made_by_hand_is_not_overwritten(loop):
    (loop.folder / "versoes/v2").mkdir()
    assert [ship(loop, text, n).version for n, text in enumerate("ab", 1)] == ["v3", "v4"]


def test_a_link_moved_by_hand_is_reported_and_left(loop):
    approve(loop)
    link = loop.folder / "versoes/atual"
    link.unlink()
    link.symlink_to("candidata-vB")
    assert "not a link to v1" in str(loop.status())
    assert_not_promoted(loop, "not a link to v1")


def test_a_copy_that_lost_its_link_is_refused_before_anything_changes(loop, tmp_path):
    ship(loop, "two", 1)
    copy = Loop(shutil.copytree(loop.folder, tmp_path / "copy"))
    with pytest.raises(Refused, match="not a link to v2"):
        copy.rollback("fell")
    assert copy.history() == loop.history()


def test_a_second_init_changes_nothing(loop, tmp_path):
    ship(loop, "two", 1)
    before = snapshot(loop.folder)
    with pytest.raises(Refused, match="already holds a loop"):
        Loop.init(loop.folder, prompt(tmp_path, "other"), prompt(tmp_path, "another"))
    assert snapshot(loop.folder) == before


def test_init_leaves_someone_elses_versions_alone(tmp_path):
    (tmp_path / "loop/versoes").mkdir(parents=True)
    with pytest.raises(InputError, match="already has its own versoes"):
        start(tmp_path)
    assert [path.name for path in (tmp_path / "loop").iterdir()] == ["versoes"]


def test_bad_input_is_named_and_changes_nothing(loop, tmp_path):
    loop.record(verdict())
    before = snapshot(loop.folder)
    for complaint, act in {
        "not a loop folder": lambda: Loop(tmp_path),
        "missing.md is not a file": lambda: Loop.init(tmp_path / "new", "missing.md", "x"),
        "is empty": lambda: loop.candidate(prompt(tmp_path, " ")),
        "not 'yes'": lambda: loop.decide("yes", by="Ana"),
        "name of the person": lambda: loop.decide("approved", by=" \u200b\n"),
        "rollback needs a reason": lambda: loop.rollback(""),
        "amendment needs a reason": lambda: loop.record(verdict(), amend=" "),
    }.items():
        with pytest.raises(InputError, match=complaint):
            act()
    assert snapshot(loop.folder) == before
    assert not (tmp_path / "new").exists()


def test_a_repository_around_the_loop_is_untouched(tmp_path, monkeypatch, private_home):
    outer = Git(tmp_path, SELF_CONTAINED)
    outer("init")
    (tmp_path / ".gitignore").write_text("*.md\n")
    outer("add", ".gitignore")
    before = snapshot(tmp_path / ".git")
    (private_home / ".gitconfig").write_text("[commit]\ngpgsign = true\n")
    monkeypatch.setenv("GIT_DIR", str(tmp_path / ".git"))
    loop = start(tmp_path)
    assert commits(loop.folder) == ["loop-r: iniciar"]
    shutil.rmtree(loop.folder / ".git")
    ship(loop, "two", 1)
    assert commits(loop.folder) == ["loop-r: promote v2"]
    assert snapshot(tmp_path / ".git") == before


def test_the_users_own_files_stay_out_of_the_commits(loop):
    git = Git(loop.folder)
    (loop.folder / "staged.txt").write_text("mine")
    (loop.folder / "memoria/notes.md").write_text("private")
    git("add", "staged.txt")
    ship(loop, "two", 1)
    assert git("status", "--porcelain").splitlines() == ["A  staged.txt", "?? memoria/notes.md"]


def test_a_failed_commit_is_made_by_the_next_command(loop, monkeypatch):
    approve(loop)
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        with pytest.raises(GitError, match=r"v2 is done.*git is not installed"):
            loop.promote()
    assert loop.status().current == "v2"
    assert commits(loop.folder) == ["loop-r: iniciar", "loop-r: promote v2"]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder to another owner")
def test_a_folder_of_another_owner_works_once_the_users_git_trusts_it(loop, tmp_path):
    approve(loop)
    os.chown(loop.folder, 12345, -1)
    with pytest.raises(GitError, match=r"safe\.directory"):
        loop.promote()
    Git(tmp_path)("config", "--global", "safe.directory", loop.folder)
    assert loop.rollback("fell").version == "v1"
    assert commits(loop.folder)[1:] == ["loop-r: promote v2", "loop-r: rollback v2 → v1"]
