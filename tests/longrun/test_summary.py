"""What `loopr status` and a run's last lines say, and that their commands work as printed."""

import json
import subprocess
import time

import pytest

from loopr_lab.git import SELF_CONTAINED, Git
from loopr_lab.longrun import events
from loopr_lab.longrun.lock import hold
from loopr_lab.longrun.summary import summarize

BRANCH = "loopr/it's-$x"


@pytest.fixture
def git(tmp_path):
    (tmp_path / "my project/longrun/run").mkdir(parents=True)
    git = Git(tmp_path / "my project", SELF_CONTAINED)
    git("init", "--initial-branch=main")
    (git.folder / "a.py").write_text("old\n")
    git("add", ".")
    git("commit", "--message=Start")
    git("switch", "--create", BRANCH)
    (git.folder / "a.py").write_text("new\nlines\n")
    git("commit", "--all", "--message=Work")
    git("switch", "main")
    return git


@pytest.fixture
def folder(git):
    folder = git.folder / "longrun/run"
    events.record(folder, "started", branch=BRANCH, base=git("rev-parse", "main"))
    return folder


def add_cycle(folder, number, outcome, **facts):
    row = {"version": 2, "started": time.strftime("%FT%T"), "cycle": number, "outcome": outcome}
    with (folder / "cycles.jsonl").open("a") as file:
        print(json.dumps(row | {"passing": 2, "seconds": 61.2} | facts), file=file)


def type_in(folder, label):
    (line,) = (line for line in summarize(folder).lines() if line.startswith(label))
    command = line.partition(": ")[2]
    done = subprocess.run(command, shell=True, env=SELF_CONTAINED, capture_output=True, check=True)
    return done.stdout.decode()


def test_the_ending_each_cycle_the_cost_and_the_diffstat(folder, loopr):
    used = {"input_tokens": 1000, "cached_tokens": 20, "output_tokens": 3, "cost": 0.75}
    add_cycle(folder, 1, "progress", **used)
    add_cycle(folder, 1, "reverted", reverted=["tests/\x1b.py"], **used)
    add_cycle(folder, 2, "kept", score=0.125, idea="Cache it", **used)
    events.record(folder, "ended", ending="cost_cap", exit_code=1)
    (folder / "loop.env").touch()
    assert str(summarize(folder)).splitlines()[:8] == [
        "run: it reached the cap on cost",
        "2 cycles:",
        "  1. reverted · 2 passing · 61s · tests/ .py",
        "  2. kept · score 0.125 · 61s · Cache it",
        "tokens: 2,000 input, 40 cached, 6 output",
        "cost: US$ 1.50",
        f"1 file is changed on {BRANCH}:",
        "  a.py  +2 -1",
    ]
    assert loopr("status", folder).stdout == f"{summarize(folder)}\n"


def test_the_commands_to_review_merge_and_undo(folder, git):
    assert "+lines" in type_in(folder, "review")
    type_in(folder, "merge")
    assert (git.folder / "a.py").read_text() == "new\nlines\n"
    type_in(folder, "merged already")
    assert (git.folder / "a.py").read_text() == "old\n"


def test_the_command_to_discard(folder):
    type_in(folder, "discard")
    assert "is not in this repository" in summarize(folder).lines()[-1]


def test_an_earlier_runs_cycles_are_not_shown_as_this_ones(folder):
    add_cycle(folder, 1, "done", started="2020-01-01T00:00:00")
    assert (summarize(folder).cycles, "was killed" in str(summarize(folder))) == ((), True)
    with hold(folder):
        assert str(summarize(folder)).startswith("run: running")


def test_a_folder_of_release_0_1_and_one_that_never_ran(tmp_path):
    assert str(summarize(tmp_path)).endswith(": not started")
    add_cycle(tmp_path, 1, "done", version=1, tokens=1200)
    (tmp_path / "loop.log").write_text("2026-10-19 03:56:49 CONCLUÍDO no ciclo 1\n")
    assert "CONCLUÍDO no ciclo 1\n1 cycle:\n  1. done" in str(summarize(tmp_path))
    assert "tokens: 1,200" in summarize(tmp_path).lines()
