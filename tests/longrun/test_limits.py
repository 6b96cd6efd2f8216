"""Caps, leftovers, interrupts and kills."""

import json
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from loopr_lab import longrun
from loopr_lab.course.lessons.headless_loop.practice import HONEST
from loopr_lab.errors import InputError, LooprError
from loopr_lab.longrun import Ending, Outcome, journal, recovery
from loopr_lab.longrun.baseline import read_baseline

CHECK = "grep -q split words.py\n"
SAMPLES = Path(__file__).with_name("samples")
# A child with a session, an environment and a parent of its own, that ignores TERM.
DAEMON = """\
(env -i '{python}' -c '
import os, signal, time
os.setsid(); signal.signal(signal.SIGTERM, signal.SIG_IGN)
open("../draft", "w").write(str(os.getpid())); os.rename("../draft", "../daemon")
{then}
time.sleep(600)' &)
until [ -e ../daemon ]; do sleep 0.01; done
"""
TAMPER = (
    "echo '# half' >> words.py; echo true > tests/check.sh; echo mine > README;"
    "(cd longrun/*; echo TESTE_FINAL=true >> loop.env);"
    "git commit -qam tidy\n"
)


def daemon(then=""):
    return DAEMON.format(python=sys.executable, then=then)


def killed(project, also_the_warden=False):
    """Kill a loop whose agent has committed its tampering and is still at work."""
    with project.in_background(f"{TAMPER}echo $$ > ../agent; touch ../ready; sleep 600") as loop:
        project.wait_for("ready")
        (warden,) = psutil.Process(loop.pid).children()
        loop.send_signal(signal.SIGSTOP)
        if also_the_warden:
            warden.kill()
        loop.kill()
    while warden.is_running() and warden.status() != psutil.STATUS_ZOMBIE:
        psutil.wait_procs([warden], timeout=0.05)


def test_a_leftover_process_dies_with_its_cycle(make_quick):
    project = make_quick()
    assert project.run(daemon() + HONEST).ending == Ending.DONE
    assert not project.is_alive("daemon")


def test_the_time_cap_holds_against_an_agent_that_ignores_term(make_quick):
    project = make_quick(MIN_CICLO="0,01")
    run = project.run("trap '' TERM; echo $$ > ../agent; while :; do sleep 1; done")
    assert run.cycles[0].outcome == Outcome.TIME_CAP
    assert not project.is_alive("agent")


def test_the_memory_cap_adds_up_the_whole_tree(make_quick):
    project = make_quick(MEM="150M")
    run = project.run(daemon('os.fork(); os.fork(); x = b"x" * 60_000_000') + "sleep 30")
    assert (run.cycles[0].outcome, run.cycles[0].peak_memory_mb > 150) == (Outcome.MEMORY_CAP, True)
    assert not project.is_alive("daemon")


@pytest.mark.parametrize(
    ("code", "cap", "settings"),
    [
        ("sleep 600", "time", {"MIN_CICLO": 0.02}),
        ("python3 -c 'x = b\"x\" * 10**8; input()' < /dev/zero", "memory", {"MEM": "60M"}),
    ],
)
def test_the_caps_cover_the_tests(make_quick, code, cap, settings):
    project = make_quick({"tests/check.sh": f"{CHECK}[ $? = 0 ] && {code}"}, **settings)
    run = project.run(HONEST)
    assert run.ending == Ending.CYCLE_CAP
    assert f"the tests hit the {cap} cap" in str(run)


def test_logs_are_bounded(make_quick, monkeypatch):
    monkeypatch.setattr(journal, "MAX_BYTES", 300)
    project = make_quick()
    project.run("echo first; head -c 20000000 /dev/zero; echo last")
    log = next(project.state.rglob("agent-1.log")).read_bytes()
    assert (log[:5], log[-5:], len(log) < 2**20) == (b"first", b"last\n", True)
    assert len((project.run_folder / "loop.log").read_bytes()) <= 300


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_agent_and_restores_the_frozen_files(make_quick, number):
    project = make_quick()
    with project.in_background(f"{TAMPER}{daemon()}sleep 600") as loop:
        project.wait_for("daemon")
        loop.send_signal(number)
        assert loop.wait() == 128 + number
    assert not project.is_alive("daemon")
    assert project.text("tests/check.sh") == CHECK
    assert project.read("loop.log").endswith("STOPPED: interrupted; the frozen files are back\n")
    assert "# half" in project.git("show", "HEAD:words.py")
    assert list(longrun.load_cycles(project.run_folder).outcome) == ["interrupted"]
    assert project.run(HONEST).ending == Ending.DONE


@pytest.mark.parametrize("also_the_warden", [False, True])
def test_after_kill_9_the_next_run_recovers(make_quick, also_the_warden):
    project = make_quick()
    killed(project, also_the_warden)
    assert project.is_alive("agent") == also_the_warden
    run = project.run("")
    assert (run.lines[0][:9], run.ending) == ("recovered", Ending.CYCLE_CAP)
    assert not project.is_alive("agent")
    assert project.git("show", "HEAD:tests/check.sh") == CHECK.strip()
    assert "# half" in project.git("show", "HEAD:words.py")
    assert {"true\n", "mine\n"} <= set(project.kept())


@pytest.mark.parametrize("power_cut", [False, True])
def test_what_a_person_does_after_a_kill_is_never_lost(make_quick, monkeypatch, power_cut):
    project = make_quick({".gitignore": ".env\n", ".env": "old"})
    killed(project, also_the_warden=power_cut)
    if power_cut:
        booted = time.time()
        monkeypatch.setattr(recovery, "psutil", SimpleNamespace(boot_time=lambda: booted))
        time.sleep(0.05)
    project.write({"committed.txt": "mine"})
    project.git("add", "committed.txt")
    project.git("commit", "--quiet", "--message=Mine")
    project.write({"draft.txt": "mine", ".env": "new", "tests/test_mine.py": "my test"})
    with pytest.raises(InputError, match=r"uncommitted work first: draft\.txt$"):
        project.run("")
    assert project.git("show", "HEAD:committed.txt") == project.text("draft.txt") == "mine"
    assert (project.text(".env"), project.text("tests/check.sh")) == ("new", CHECK)
    assert "my test" in project.kept()


def test_recovery_brings_back_a_deleted_run_folder(make_quick):
    project = make_quick()
    (project.run_folder / "failures.md").write_text("An old failure\n")
    with project.in_background("rm -r longrun; touch ../ready; sleep 600") as loop:
        project.wait_for("ready")
        loop.kill()
    assert project.run(HONEST).ending == Ending.DONE
    assert (project.run_folder / "failures.md").read_text() == "An old failure\n"


def test_the_file_that_takes_the_loops_output_is_left_alone(make_quick):
    project = make_quick()
    path = project.run_folder / "output.txt"
    with path.open("w", buffering=1) as output:
        agent = project.program(HONEST)
        run = longrun.run(project.run_folder, agent=agent, on_line=lambda t: print(t, file=output))
    assert (tuple(path.read_text().splitlines()), run.cycles[0].reverted) == (run.lines, ())


def test_recovery_does_not_touch_another_branch(make_quick):
    project = make_quick()
    killed(project)
    project.git("switch", "--quiet", "--create", "mine")
    with pytest.raises(InputError, match="the branch has changed"):
        project.run("")
    project.git("switch", "--quiet", "main")
    assert project.run("").ending == Ending.CYCLE_CAP


def test_an_agent_that_kills_the_warden_ends_the_run(make_quick):
    project = make_quick()
    with pytest.raises(LooprError, match="was killed"):
        project.run("echo $$ > ../agent; rm -r tests; kill -9 $PPID; sleep 600")
    assert (project.text("tests/check.sh"), project.is_alive("agent")) == (CHECK, False)


def test_it_runs_off_the_main_thread(make_quick):
    with ThreadPoolExecutor() as pool:
        assert pool.submit(make_quick().run, HONEST).result().ending == Ending.DONE


def test_a_stop_names_the_best_checkpoint(make_quick):
    project = make_quick({"tests/check.sh": "cat words.py; false", "words.py": ""}, MAX_CICLOS=9)
    run = project.run(
        'n=$(grep -c begins longrun/*/loop.log); echo "# pass $((n < 3 ? n : 1))" > words.py'
    )
    assert run.ending == Ending.STAGNATION
    assert run.lines[-2] == f"best checkpoint: {run.best_checkpoint[:7]} (cycle 2, quick=2 passed)"
    assert project.git("show", f"{run.best_checkpoint}:words.py") == "# pass 2"
    frame = longrun.load_cycles(project.run_folder)
    assert list(frame.passing) == [1, 2, 1, 1, 1]
    assert list(frame.test_runs) == [1, 1, 0, 0, 0]
    assert (frame.peak_memory_mb > 0).all()


@pytest.mark.parametrize("name", ["cycles.jsonl", "baseline.json"])
def test_stored_files_open_and_newer_ones_are_refused(tmp_path, name):
    def read():
        if name == "cycles.jsonl":
            return longrun.load_cycles(tmp_path).outcome[0]
        return read_baseline(tmp_path, tmp_path).record.entries["words.py"].stamp[1]

    sample = (SAMPLES / name).read_text()
    (tmp_path / name).write_text(sample)
    assert read() == {"cycles.jsonl": "done", "baseline.json": 53}[name]
    (tmp_path / name).write_text(json.dumps(json.loads(sample) | {"version": 2}))
    with pytest.raises(InputError, match="newer release"):
        read()
