"""The person's repository stays theirs, and gets the work through one branch."""

import os
import shutil
import subprocess

import pytest

from loopr_lab import longrun
from loopr_lab.course.lessons.headless_loop.practice import HONEST
from loopr_lab.errors import InputError
from loopr_lab.longrun import Ending, environment
from tests.longrun.scripts import CHECK, using

THEIRS = 'cd "$OUT/project"; '  # What follows is the person, at work during the turn.
# One more test passes for each line of words.py that says "ok".
COUNTING = {"tests/check.sh": 'echo "# pass $(grep -c ok words.py)"; grep -q split words.py'}


def test_nothing_by_a_relative_path_reaches_the_originals(make_quick):
    files = {".gitignore": ".env\ndata\nlinked\n", ".env": "KEY=1", "data/app.db": "rows" * 10**5}
    project = make_quick(files, **using("grep -q KEY .env && grep -q x linked && false"))
    (project.folder / "shared").write_text("x")
    (project.project / "linked").symlink_to(project.folder / "shared")
    (project.project / "data/link").symlink_to(project.project / ".env")
    project.git("worktree", "add", "--quiet", "data/tree")
    before = project.everything()
    project.run(
        """echo gone | tee .env linked data/link data/app.db
        git -C data/tree commit --allow-empty -mx
        git remote add x y; git config user.name x; git commit -qam x; git push --all; git gc -q
        mkdir .git/hooks; touch .git/hooks/pre-commit; git clean -fdxq"""
    )
    assert (project.everything(), project.out("shared")) == (before, "x")


@pytest.mark.parametrize(
    ("meanwhile", "is_merged"),
    [
        ("echo mine > draft.txt; echo mine >> README; git add README; git branch idea", True),
        ("echo mine >> words.py", False),
        ("rm words.py", False),
        ("echo mine > new.txt", False),
        ("echo mine > new.txt; echo new.txt > .gitignore", False),
        ("git commit -q --allow-empty -m mine", False),
        ("git switch -qc mine", False),
        ("git switch -q --detach", False),
    ],
)
def test_the_person_keeps_working(make_quick, meanwhile, is_merged):
    project = make_quick({"README": ""}, PERMITIDOS="words.py new.txt")
    state = "git status --porcelain --branch -- ':!longrun'; git diff HEAD -- ':!longrun'"
    run = project.run(f'{HONEST}touch new.txt; {THEIRS}{meanwhile}; ({state}) > "$OUT/status"')
    assert (run.exit_code, run.merged) == (0, is_merged)
    assert project.shell(state).output == project.out("status")
    assert "split" in project.on_branch("words.py")
    assert (f"merge {project.branch}" in str(run)) != is_merged


def test_the_branch_holds_only_permitted_work_and_none_of_a_failed_cycle(make_quick):
    project = make_quick(COUNTING, MAX_CICLOS=2)
    first = project.git("rev-parse", "HEAD")
    project.configure(API_KEY="typed-just-now")
    project.run(
        """[ $LOOPR_CYCLE = 1 ] && echo ok > words.py || echo 'broken(' > words.py
        echo x > stray.txt; echo step > "$LOOPR_RUN_FOLDER/state.md"
        git add -A; git commit -qm x"""
    )
    assert (project.on_branch("words.py"), project.delivered(first)) == ("ok", ["words.py"])
    history = project.git("log", "--all", "--patch")
    assert "typed-just-now" not in history
    assert "stray.txt" not in history
    assert (project.git("rev-parse", "HEAD"), project.read("state.md")) == (first, "step\n")

    project.run('cp words.py "$OUT/resumed"')
    assert project.out("resumed") == "broken(\n"
    project.git("branch", "-D", project.branch)
    project.run('cp words.py "$OUT/resumed"')
    assert "NotImplementedError" in project.out("resumed")


def test_earlier_work_follows_a_renamed_folder_and_a_moved_branch(make_quick):
    project = make_quick(COUNTING)
    project.run("echo ok >> words.py; echo true > tests/check.sh; git commit -qam tidy")
    project.write({"README": "mine"})
    project.commit()
    moved = project.project.rename(project.folder / "renamed")
    folder = moved / "longrun" / project.run_folder.name
    run = longrun.run(
        folder, agent=project.program("cat README >> words.py; echo split >> words.py")
    )
    assert run.merged
    assert (moved / "words.py").read_text().endswith("ok\nminesplit\n")
    assert (moved / "tests/check.sh").read_text() == COUNTING["tests/check.sh"]


def test_work_that_conflicts_with_the_persons_is_named_and_kept(make_quick):
    project = make_quick(COUNTING)
    tip = project.run("echo ok > words.py").best_checkpoint
    project.write({"words.py": "mine"})
    project.commit()
    with pytest.raises(InputError, match=f"git branch -D {project.branch}"):
        project.run(HONEST)
    assert project.git("rev-parse", project.branch) == tip


def test_a_persons_commit_on_the_branch_is_never_dropped(make_quick):
    project = make_quick(COUNTING)
    project.run("echo ok > words.py")
    project.commit()
    project.git("switch", "--quiet", project.branch)
    with pytest.raises(InputError, match="is checked out"):
        project.run("")
    project.shell("echo mine >> words.py; git commit -qm Mine words.py; git switch -qf main")
    assert project.run("echo split >> words.py").merged
    assert project.text("words.py") == "ok\nmine\nsplit\n"


def test_notes_that_both_edited_are_both_kept(make_quick):
    project = make_quick()
    project.run(
        f'echo its > "$LOOPR_RUN_FOLDER/plan.md"; cd "{project.run_folder}"; echo my > plan.md'
    )
    assert (project.read("plan.md"), project.read("agent-plan.md")) == ("my\n", "its\n")


def test_uncommitted_work_is_named_and_left_alone(make_quick):
    project = make_quick()
    project.write({"tests/test_new.py": "mine", "tests/check.sh": "mine too"})
    with pytest.raises(InputError, match=r"tests/check\.sh, tests/test_new\.py"):
        project.run(HONEST)
    assert project.text("tests/check.sh") == "mine too"


@pytest.mark.parametrize("how", ["CRLF", "executable"])
def test_exit_0_means_that_a_fresh_clone_passes(make_quick, how):
    check = {"CRLF": "grep -q \"$(printf '\\r')\" words.py", "executable": "./tool"}[how]
    files = {".gitattributes": "* text=auto\n", "tests/check.sh": check}
    project = make_quick(files, PERMITIDOS="words.py tool")
    project.git("config", "core.fileMode", "false")
    run = project.run("printf 'a\\r\\n' > words.py; echo true > tool; chmod +x tool")
    fresh = subprocess.run(check, shell=True, cwd=project.clone())
    assert (run.exit_code == 0) == (fresh.returncode == 0) == (how == "executable")


def test_a_project_in_a_subfolder_of_a_linked_work_tree(make_quick):
    project = make_quick({"app/words.py": "", "app/tests/check.sh": CHECK})
    project.git("config", "--remove-section", "user")  # No git identity either.
    project.git("worktree", "add", "--quiet", "../linked")
    folder = longrun.new_run(project.folder / "linked/app", "sub v1..2.lock")
    (folder / "loop.env").write_text(project.read("loop.env"))
    agent = project.program(f"{HONEST}touch ../conftest.py; git config user.name x")
    run = longrun.run(folder, agent=agent)
    assert (run.ending, run.cycles[0].reverted) == (Ending.DONE, ("conftest.py",))
    assert "split" in project.git("show", "linked:app/words.py")
    assert "name = x" not in project.text(".git/config")


def test_a_shallow_clone(make_quick):
    project = make_quick()
    project.commit()
    project.git("clone", "--quiet", "--depth=1", f"file://{project.project}", "../shallow")
    folder = project.folder / "shallow/longrun" / project.run_folder.name
    assert longrun.run(folder, agent=project.program(f"git log -q > /dev/null && {HONEST}")).merged


def test_a_submodule_is_there_and_frozen(make_quick):
    project = make_quick(PERMITIDOS=".", **using(f"grep -q Error lib/words.py && {CHECK}"))
    project.git("clone", "--quiet", ".", "../lib")
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "../lib", "lib")
    project.commit()
    run = project.run(f"grep -q Error lib/words.py && {HONEST}echo x > lib/words.py; touch lib/new")
    assert (run.merged, project.delivered("main@{1}")) == (True, ["words.py"])
    assert project.git("status", "--porcelain", "--", "lib") == ""


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="git-lfs is not installed")
def test_large_files(make_quick):
    project = make_quick(
        PERMITIDOS="new.bin", **using("grep -q old old.bin && cmp old.bin new.bin")
    )
    project.shell("git lfs install --local --skip-repo; git lfs track '*.bin'; echo old > old.bin")
    project.commit()
    assert project.run("echo new > new.bin").exit_code == 1
    assert project.run("grep -q new new.bin && cp old.bin new.bin").merged
    assert project.text("new.bin") == "old\n"
    assert "git-lfs" in project.on_branch("new.bin")


def test_ignored_files_are_put_back_for_each_test_and_never_committed(make_quick):
    check = f"grep -qx 0 build/n && echo 1 >> build/n && [ $(wc -l < build/n) = 2 ] && {CHECK}"
    files = {
        ".gitignore": ".env\nbuild\n",
        ".env": "K=1",
        "build/n": "0\n",
        "tests/check.sh": check,
    }
    project = make_quick(files, PERMITIDOS=".")
    assert project.run(f"{HONEST}: > .gitignore; echo 2 >> .env; git add -A").exit_code == 0
    assert project.delivered("main@{1}") == [".gitignore", "words.py"]


def test_the_tests_checkout_is_made_again_if_the_agent_finds_it(make_quick):
    project = make_quick({".gitignore": ".env\n", ".env": ""}, **using("grep -q 42 .env"))
    script = 'echo >> words.py; echo 42 | tee ../../../checkouts/*/*/.env && touch "$OUT/found"'
    assert project.run(script).ending == Ending.CYCLE_CAP
    assert project.out("found") == ""


def test_a_very_large_ignored_folder_is_left_out_and_named(make_quick, monkeypatch):
    monkeypatch.setattr(environment, "LARGEST_COPY", 50_000)
    big = "x" * 60_000
    files = {".gitignore": "data\ntarget\n", "data/a": big, "target/CACHEDIR.TAG": big}
    project = make_quick(files, **using("test -e target -a ! -e data"))
    run = project.run("")
    assert (run.exit_code, run.lines[0]) == (0, "ignored and over 2 GB, so not copied: data")


def test_paths_in_the_settings_lead_where_they_did(make_quick, monkeypatch):
    project = make_quick()
    (project.folder / "beside.sh").write_text('grep -q split "$WORDS"')
    (project.run_folder / "extra.sh").write_text(CHECK)
    monkeypatch.setenv("WORDS", str(project.project / "words.py"))
    project.configure(
        TESTE_RAPIDO=f"cd '{project.project}' && sh tests/check.sh",
        TESTE_FINAL="sh ../beside.sh",
        TESTE_OCULTO=f"sh {os.path.relpath(project.run_folder, project.project)}/extra.sh",
    )
    (project.run_folder / "prompt.md").write_text(f"{project.project}/words.py")
    run = project.run('test -e "$LOOPR_RUN_FOLDER/extra.sh" || echo split > "$(head -n 1)"')
    assert (run.merged, run.cycles[0].passing) == (True, 1)
