"""The person and the agent both use git as they always do, and a run may be killed or moved."""

import shutil

import pytest

from loopr_lab import longrun
from loopr_lab.course.lessons.headless_loop.practice import HONEST
from loopr_lab.errors import InputError
from loopr_lab.longrun import CycleOutcome
from loopr_lab.longrun.summary import summarize

NOTE = 'echo half way > "$LOOPR_RUN_FOLDER/state.md"; '


def untrack_the_run(project):
    project.shell("git rm -rq --cached longrun; git commit -qm Untrack")


def test_a_stash_during_a_run_can_be_popped_after_it(make_quick):
    project = make_quick({"README": ""})
    untrack_the_run(project)
    run = project.run(f'{HONEST}{NOTE}cd "$OUT/project"; echo mine > README; git stash -qu')
    assert "words.py  +" in str(run)
    assert project.shell("git stash pop").code == 0
    assert (project.text("README"), project.read("agent-state.md")) == ("mine\n", "half way\n")


def test_a_switch_to_a_branch_without_the_run_folder_and_back(make_quick):
    project = make_quick()
    untrack_the_run(project)
    project.shell("git branch old; git add -A; git commit -qm Track")
    run = project.run(f'{HONEST}{NOTE}cd "$OUT/project"; git switch -qf old')
    assert f"merge {project.branch}" in str(run)
    assert project.shell("git switch main").code == 0


@pytest.mark.parametrize("is_tracked", [True, False])
def test_the_agents_git_neither_shows_nor_undoes_the_runs_files(make_quick, is_tracked):
    project = make_quick(HIDDEN_TEST="true SECRET")
    if not is_tracked:
        untrack_the_run(project)
    project.write({f"{project.run_folder}/{name}": "Mine.\n" for name in ("goal.md", "state.md")})
    tidy = "git stash -qu; git checkout -q .; git reset -q --hard; git clean -fdq"
    run = project.run(f'git diff > "$OUT/seen"; git status -s >> "$OUT/seen"; {tidy}')
    assert (run.cycles[0].outcome, project.out("seen")) == (CycleOutcome.NO_PROGRESS, "")
    assert project.read("state.md") == "Mine.\n"


@pytest.mark.parametrize("setup", ["", "mkdir -p env; touch env/tool"])
def test_an_agent_that_cleans_out_ignored_files_is_not_blamed_and_gets_them_back(make_quick, setup):
    files = {".gitignore": "env/", **({} if setup else {"env/tool": ""})}
    project = make_quick(files, SETUP=setup, MAX_CYCLES=2)
    untrack_the_run(project)
    tidy = "[ $LOOPR_CYCLE = 1 ] && git clean -fdxq"
    run = project.run(f"{tidy}; [ -f env/tool ] || exit 0\n{HONEST}")
    assert [(cycle.outcome, cycle.reverted) for cycle in run.cycles] == [
        (CycleOutcome.NO_PROGRESS, ()),
        (CycleOutcome.DONE, ()),
    ]


@pytest.mark.parametrize("how", ["worktree add -q ../review", "switch -q"])
def test_the_person_may_review_the_branch_during_the_run(make_quick, how):
    project = make_quick()
    run = project.run(f'{HONEST}cd "$OUT/project"; git {how} {project.branch}')
    assert (run.exit_code, run.merged) == (0, "worktree" in how)
    assert "NotImplementedError" in project.on_branch("words.py")
    assert "split" in project.git("show", f"{run.branch}:words.py")
    assert f"1 file is changed on {run.branch}:" in run.lines


def test_after_an_amend_a_command_takes_the_work_without_the_old_commit(make_quick):
    project = make_quick({"key.txt": "secret"})
    project.shell("git commit -q --allow-empty -m Mine")
    amend = 'cd "$OUT/project"; git rm -q key.txt; git commit -q --amend -m Mended'
    (line,) = (line for line in project.run(HONEST + amend).lines if "cherry-pick" in line)
    assert project.shell(line.partition(": ")[2]).code == 0
    assert "split" in project.text("words.py")
    assert "Mine" not in project.git("log", "--format=%s")


def test_a_resumed_clone_has_the_persons_present_refs(make_quick):
    project = make_quick()
    project.shell("git branch gone")
    project.run("")
    project.shell("git branch -D gone; git tag v2")
    project.run('git for-each-ref refs/heads/gone refs/tags > "$OUT/refs"')
    assert project.out("refs").split()[2:] == ["refs/tags/v2"]


@pytest.mark.parametrize("when", ["after a kill", "during the turn"])
def test_work_and_notes_follow_a_project_that_is_renamed(make_quick, when):
    project = make_quick()
    work, moved = f"echo begun > words.py; {NOTE}", project.folder / "renamed"
    if when == "after a kill":
        with project.in_background(f'{work}touch "$OUT/ready"; sleep 600') as process:
            project.wait_for("ready")
            process.kill()
        shutil.move(project.project, moved)
    else:
        with pytest.raises(InputError, match="was moved"):
            project.run(f'{work}mv "$OUT/project" "$OUT/renamed"')
    folder = moved / "longrun" / project.run_folder.name
    assert longrun.run(folder, agent=project.program("echo split >> words.py")).merged
    assert (moved / "words.py").read_text() == "begun\nsplit\n"
    assert (folder / "state.md").read_text() == "half way\n"
    assert not project.project.exists()
    assert not any(project.state.glob("c*/*")), "no copy is left behind"


@pytest.mark.parametrize("leftover", ["touch ../notes.txt", "git clone -q . ../other", "true"])
def test_a_killed_turn_is_saved_without_what_lay_around_it(make_quick, leftover):
    project = make_quick(SETUP="mkdir deps && touch deps/installed", PERMITTED=".")
    script = f'echo begun > words.py; {leftover}; touch "$OUT/ready"; sleep 600'
    with project.in_background(script) as process:
        project.wait_for("ready")
        process.kill()
    assert project.run("echo split >> words.py").merged
    assert project.delivered("main@{1}") == ["words.py"]
    assert project.text("words.py") == "begun\nsplit\n"


def test_a_refused_start_does_not_hide_the_work_that_waits_on_the_branch(make_quick):
    project = make_quick()
    assert not project.run(f'{HONEST}echo mine >> "$OUT/project/words.py"').merged
    with pytest.raises(InputError, match="uncommitted"):
        project.run("")
    status = str(summarize(project.run_folder))
    assert "could not start" in status
    assert f"merge {project.branch}" in status


@pytest.mark.parametrize("torn", ["cycles.jsonl", "last", "base"])
def test_a_file_that_a_power_cut_tore_does_not_stop_later_runs(make_quick, torn):
    project = make_quick()
    project.run("echo begun > words.py")
    (file,) = [*project.run_folder.glob(torn), *project.state.glob(f"runs/*/git/refs/loopr/{torn}")]
    file.write_bytes(file.read_bytes()[:20])
    run = project.run(HONEST)
    assert run.merged
    assert longrun.read_cycles(project.run_folder)[-1] == run.cycles[0]
