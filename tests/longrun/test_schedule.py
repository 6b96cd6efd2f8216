import fcntl
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from loopr_lab.course.lessons.headless_loop.practice import HONEST, Practice
from loopr_lab.errors import InputError
from loopr_lab.longrun.diagnosis import Health, diagnose
from loopr_lab.longrun.scaffold import state_folder
from loopr_lab.longrun.schedule import run_cron_line, watch_cron_line, watch_units

AWKWARD = '100% "ação" o\'b $HOME %h; `x` \\% \\\\'


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def run_bare(command):
    """With no more environment than cron and systemd give."""
    env = {"HOME": os.environ["HOME"], "PATH": "/usr/bin:/bin"}
    return subprocess.run(command, env=env, cwd=env["HOME"], capture_output=True, text=True)


def run_as_cron(line):
    command = line.split(" ", 5)[5]
    assert not re.search(r"(?<!\\)%|\\\\", command)
    return run_bare(["/bin/sh", "-c", command.replace("\\%", "%")])


@pytest.fixture
def root(tmp_path, monkeypatch):
    """An awkwardly named root with one stopped run, and a state folder that cron cannot guess."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "5% $state"))
    folder = tmp_path / AWKWARD / "project" / "longrun" / "run"
    folder.mkdir(parents=True)
    (folder / "loop.log").write_text("PARADO: teto")
    return tmp_path / AWKWARD


@needs("flock")
def test_the_watchdogs_cron_line_works_and_is_silent(root):
    done = run_as_cron(watch_cron_line(root))
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert AWKWARD in (state_folder() / "alertas.log").read_text()


@needs("flock")
def test_a_cron_job_does_not_start_while_the_last_one_runs(root):
    line = watch_cron_line(root)
    run_as_cron(line)
    (state_folder() / "alertas.log").unlink()
    (state_folder() / "watch.json").unlink()
    (lock,) = state_folder().glob("cron-*.lock")
    with lock.open() as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        assert run_as_cron(line).returncode == 1
    assert not (state_folder() / "alertas.log").exists()


@needs("flock")
def test_the_runs_cron_line_finds_the_users_programs_and_finishes_the_run(root, monkeypatch):
    practice = Practice(root / "practice", TESTE_RAPIDO="pytest -q", TESTE_FINAL="pytest -q")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:.:/missing:/usr/bin:/bin")
    monkeypatch.setenv("CODEX_BIN", str(practice.program(HONEST)))
    line = run_cron_line(practice.run_folder)
    done = run_as_cron(line)
    assert (done.returncode, done.stderr, "/missing" in line) == (0, "", False)
    assert diagnose(practice.run_folder, 0).health == Health.FINISHED


@needs("systemd-analyze")
def test_systemd_accepts_the_units_and_the_command_it_reads_works(root, tmp_path, loopr):
    assert loopr("schedule", "--root", root, "--write", tmp_path / "units").returncode == 0
    verify = ["systemd-analyze", "verify", "--man=no", *(tmp_path / "units").iterdir()]
    checked = run_bare(verify)
    assert (checked.returncode, "loopr" in checked.stderr) == (0, False)

    dump = run_bare(["env", "SYSTEMD_LOG_LEVEL=debug", *verify]).stdout
    line = re.search("Command Line: (/usr/bin/env .*)", dump)[1]
    # The dump escapes these two for a shell, and systemd turns $$ into $ only as it starts a job.
    words = [re.sub(r"\\([$`])", r"\1", word).replace("$$", "$") for word in shlex.split(line)]
    assert run_bare(words).returncode == 0
    assert AWKWARD in (state_folder() / "alertas.log").read_text()


def test_printing_writes_nothing_and_names_this_users_paths(tmp_path, private_home, loopr):
    folder = tmp_path / "project" / "longrun" / "run"
    folder.mkdir(parents=True)
    (folder / "loop.env").touch()
    printed = loopr("schedule", ".", "--at", "3:15", "--hours", "1.5", cwd=folder).stdout
    assert all(text in printed for text in watch_units(tmp_path).values())
    assert re.search(
        rf"^15 3 \* \* \* .*flock -n .*timeout .* 1.5h .* run {folder} ", printed, re.M
    )
    assert list(private_home.iterdir()) == []


def test_writing_enables_nothing_and_never_replaces_an_edit(tmp_path, private_home, loopr):
    assert [loopr("schedule", "--write", cwd=tmp_path).returncode for _ in range(2)] == [0, 0]
    service, timer = sorted((private_home / ".config/systemd/user").iterdir())
    assert (service.name, timer.name) == ("loopr-watch.service", "loopr-watch.timer")
    timer.write_text("mine")
    refused = loopr("schedule", "--write", cwd=tmp_path)
    assert (refused.returncode, timer.read_text()) == (1, "mine")


def test_what_cannot_be_scheduled_is_refused(tmp_path, loopr):
    with pytest.raises(InputError, match="line break"):
        watch_units(tmp_path / "a\nExecStartPre=b")
    with pytest.raises(InputError, match="up to 998 bytes"):
        run_cron_line(tmp_path.joinpath(*["long" * 50] * 5))
    with pytest.raises(InputError, match="no limit"):
        run_cron_line(tmp_path, hours=0)
    assert "no loop.env" in loopr("schedule", tmp_path).stderr
    assert "such as 02:00" in loopr("schedule", "--at", "25:00").stderr
