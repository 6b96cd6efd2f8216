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
from loopr_lab.longrun import events
from loopr_lab.longrun.diagnosis import Health, diagnose
from loopr_lab.longrun.result import read_cycles
from loopr_lab.longrun.scaffold import state_folder
from loopr_lab.longrun.schedule import run_cron_line, watch_cron_line, watch_units
from loopr_lab.longrun.watchdog import watch
from loopr_lab.supervisor import run_once

AWKWARD = '100% "ação" o\'b $HOME %h; `x` \\% \\\\'
# Inside a mount namespace, this hides the machine's own tables and process id file.
PRIVATE_CRON = """\
for folder in /run /etc/cron.d /var/spool/cron/crontabs; do mount -t tmpfs none $folder; done
mount --bind /dev/null /etc/crontab
crontab -
cron -f -L 0 &"""


def alerts():
    path = state_folder() / "alertas.log"
    return path.read_text() if path.exists() else ""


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
    assert "/missing" not in line
    for _night in range(2):
        assert run_as_cron(line).returncode == 0
        assert diagnose(practice.run_folder, 0).health == Health.FINISHED
        assert (len(read_cycles(practice.run_folder)), alerts()) == (1, "")


@needs("flock")
@pytest.mark.parametrize("fault", ["settings", "agent", "folder", "python"])
def test_a_scheduled_run_that_cannot_start_raises_an_alert(root, monkeypatch, fault):
    practice = Practice(root / "practice")
    monkeypatch.setenv("CODEX_BIN", "/gone/agent")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "executable", "/gone/python" if fault == "python" else sys.executable)
        line = run_cron_line(practice.run_folder)
    if fault == "settings":
        (practice.run_folder / "loop.env").write_text("")
    if fault == "folder":
        shutil.rmtree(practice.run_folder)
    cause = {"settings": "loop.env", "folder": "is not a folder"}.get(fault, f"/gone/{fault}")
    assert run_as_cron(line).returncode == (127 if fault == "python" else 4)
    assert cause in alerts()
    if fault in ("settings", "agent"):
        assert practice.read("loop.log").count(cause) == 1
        assert cause in repr(watch(practice.folder))


@pytest.mark.parametrize(
    ("facts", "starts"),
    [
        ({"ending": "done", "exit_code": 0}, False),
        ({"ending": "improved", "exit_code": 0}, True),
        ({"ending": "stagnation", "exit_code": 2}, True),
        ({"ending": "improved", "exit_code": 0, "closed": True}, False),
    ],
)
def test_only_a_done_or_closed_run_is_left_alone(tmp_path, loopr, facts, starts):
    (tmp_path / "loop.env").touch()
    events.record(tmp_path, "ended", **facts)
    assert loopr("schedule", "--now", tmp_path).returncode == (4 if starts else 0)


@needs("flock")
@pytest.mark.parametrize("length", [0, 800, 3000])
def test_path_is_set_before_flock_however_long_it_is(root, tmp_path, monkeypatch, length):
    folders = [tmp_path / f"it's bin {number}" for number in range(length // 80 + 1)]
    for folder in folders:
        folder.mkdir()
    (folders[-1] / "flock").write_text(f"#!/bin/sh\necho \"$PATH\" > '{tmp_path}/seen'\n")
    (folders[-1] / "flock").chmod(0o755)
    path = ":".join(map(str, folders))
    monkeypatch.setenv("PATH", path)
    line = run_cron_line(root / "project/longrun/run")
    assert (len(line.encode()) < 1010, run_as_cron(line).returncode) == (True, 0)
    assert (tmp_path / "seen").read_text() == path + "\n"


@needs("cron")
@pytest.mark.skipif(os.geteuid(), reason="a cron daemon needs root")
def test_a_real_cron_daemon_starts_the_line(root, tmp_path, monkeypatch):
    private = ["unshare", "--mount", "--net"]
    if run_bare([*private, "true"]).returncode:
        pytest.skip("a cron daemon with a private table needs a mount namespace")
    practice = Practice(root / "practice")
    monkeypatch.setenv("CODEX_BIN", str(practice.program(HONEST)))
    long_path = [str(Path(sys.executable).parent), *(f"/usr/bin{'/.' * n}" for n in range(30))]
    monkeypatch.setenv("PATH", ":".join(long_path))
    command = run_cron_line(practice.run_folder).split(" ", 5)[5]
    # The daemon starts @reboot jobs at once, where the line's own time could be a day away.
    table = f'MAILTO=""\nHOME={tmp_path}\n@reboot {command}\n'
    ended = f"grep -qs ended {shlex.quote(str(practice.run_folder / events.EVENTS))}"
    daemon = run_once(
        [*private, "sh", "-ec", f"{PRIVATE_CRON}\nuntil {ended}; do sleep 0.1; done"],
        env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"},
        stdin=table,
        seconds=120,
    )
    assert (daemon.code, daemon.output, alerts()) == (0, "", "")
    assert events.last_run(practice.run_folder).ending == "done"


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


def test_a_root_that_hides_the_runs_gets_a_warning(root, tmp_path, loopr):
    assert loopr("schedule", "--root", root).stderr == ""
    assert "no runs to watch" in loopr("schedule", "--root", root / "project").stderr
    (tmp_path / "loop.env").touch()
    assert "will not see" in loopr("schedule", tmp_path, "--root", root).stderr


def test_printing_writes_nothing_and_names_this_users_paths(
    tmp_path, private_home, loopr, monkeypatch
):
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    folder = tmp_path / "project" / "longrun" / "run"
    folder.mkdir(parents=True)
    (folder / "loop.env").touch()
    printed = loopr("schedule", ".", "--at", "3:15", "--hours", "1.5", cwd=folder).stdout
    assert all(text in printed for text in watch_units(tmp_path).values())
    assert re.search(
        rf"^15 3 \* \* \* .*flock -n .*timeout .* 1.5h .* --now {folder} ", printed, re.M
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
