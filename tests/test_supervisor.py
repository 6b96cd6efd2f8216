"""The process runner: its caps, and that nothing outlives it."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from loopr_lab.errors import LooprError
from loopr_lab.supervisor import Supervisor, end_survivors, run_once

# A child with a session, an environment and a parent of its own, that ignores TERM.
DAEMON = f"""\
(env -i '{sys.executable}' -c '
import os, signal, time
os.setsid(); signal.signal(signal.SIGTERM, signal.SIG_IGN)
open("draft", "w").write(str(os.getpid())); os.rename("draft", "pid")
THEN
time.sleep(600)' &)
until [ -e pid ]; do sleep 0.01; done
""".replace("THEN", "{}")
SLEEPER = "echo $$ > draft; mv draft pid; sleep 600"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_alive(folder):
    try:
        return psutil.Process(int((folder / "pid").read_text())).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def caller(script, folder):
    code = (  # A job in the background inherits an ignored SIGINT.
        "import signal, sys, loopr_lab.supervisor as s\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "s.Supervisor(sys.argv[2]).run(sys.argv[1])"
    )
    process = subprocess.Popen(
        [sys.executable, "-c", code, script, str(folder)], stderr=subprocess.DEVNULL
    )
    until((folder / "pid").exists)
    return process


def test_input_output_environment_and_exit_code(tmp_path):
    (tmp_path / "in").mkdir()
    env = {"PATH": os.environ["PATH"], "A": "ç", "GIT_DIR": "elsewhere"}
    script = 'cat; echo "$A$GIT_DIR$HOME ${PWD##*/}"; echo oh >&2; exit 3'
    with Supervisor() as supervisor:
        merged = supervisor.run(script, cwd="in", env=env, stdin="é ")
        apart = supervisor.run(script, cwd="in", env=env, errors_apart=True)
    assert (merged.code, merged.output, merged.cap) == (3, "é ç in\noh\n", "")
    assert (apart.output, apart.errors) == ("ç in\n", "oh\n")


@pytest.mark.parametrize(
    ("command", "code"), [(["./gone"], 127), (["/"], 126), (["a\0"], 126), ("kill -9 $$", 137)]
)
def test_exit_codes_are_a_shells(command, code):
    assert run_once(command).code == code


def test_a_command_that_cannot_start_says_why(tmp_path):
    assert "./gone" in run_once(["./gone"], errors_apart=True).errors
    with pytest.raises(FileNotFoundError):
        run_once("true", log=tmp_path / "gone/log")


def test_a_leftover_process_dies_with_its_command(tmp_path):
    assert run_once(DAEMON.format("")).code == 0
    assert not is_alive(tmp_path)


def test_the_time_cap_holds_against_a_command_that_ignores_term():
    assert run_once("trap '' TERM; while :; do sleep 1; done", seconds=0.2).cap == "time"


def test_the_memory_cap_adds_up_the_whole_tree(tmp_path):
    hogs = DAEMON.format('os.fork(); os.fork(); x = b"x" * 60_000_000')
    finished = run_once(hogs + "sleep 60", memory=150e6)
    assert (finished.cap, finished.peak > 150e6, is_alive(tmp_path)) == ("memory", True, False)


def test_output_is_bounded(tmp_path):
    log = tmp_path / "log"
    output = run_once("echo first; head -c 20000000 /dev/zero; echo last", log=log).output
    assert (output[:5], output[-5:], len(output) < 1.1e6) == ("first", "last\n", True)
    assert log.read_text() == output
    assert run_once("yes", max_output=1000).cap == "output"


def test_an_interrupt_returns_only_once_the_processes_are_dead(tmp_path):
    process = caller(DAEMON.format("") + "sleep 600", tmp_path)
    process.send_signal(signal.SIGINT)
    process.wait()
    assert not is_alive(tmp_path)


def test_the_processes_end_when_the_caller_is_killed(tmp_path):
    process = caller(DAEMON.format("") + "sleep 600", tmp_path)
    process.kill()
    process.wait()
    until(lambda: not is_alive(tmp_path))


def test_survivors_of_a_killed_worker_are_found_by_name(tmp_path):
    process = caller(SLEEPER, tmp_path)
    process.send_signal(signal.SIGSTOP)
    psutil.Process(process.pid).children()[0].kill()
    process.kill()
    process.wait()
    assert is_alive(tmp_path)
    end_survivors(str(tmp_path))
    assert not is_alive(tmp_path)


def test_a_command_that_kills_the_worker_is_ended_too(tmp_path):
    with Supervisor() as supervisor:
        with pytest.raises(LooprError, match="was killed"):
            supervisor.run("echo $$ > pid; kill -9 $PPID; sleep 600")
        assert not is_alive(tmp_path)
        assert supervisor.run("echo again").output == "again\n"
