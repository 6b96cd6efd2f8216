"""Caps, leftovers, interrupts and kills."""

import hashlib
import json
import re
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from loopr_lab import longrun
from loopr_lab.course.lessons.headless_loop.practice import HONEST
from loopr_lab.errors import InputError, LooprError
from loopr_lab.longrun import CycleOutcome, Ending, journal
from tests.longrun.scripts import CHECK

SAMPLES = Path(__file__).with_name("samples")
# A child with a session, an environment and a parent of its own, that ignores TERM.
DAEMON = """\
(cd "$OUT"; env -i '{python}' -c '
import os, signal, time
os.setsid(); signal.signal(signal.SIGTERM, signal.SIG_IGN)
open("draft", "w").write(str(os.getpid())); os.rename("draft", "daemon")
{then}
time.sleep(600)' &)
until [ -e "$OUT/daemon" ]; do sleep 0.01; done
"""
TAMPER = (
    "echo '# half' >> words.py; echo true > tests/check.sh; echo mine > README;"
    "(cd longrun/*; echo TESTE_FINAL=true >> loop.env);"
    "git commit -qam tidy\n"
)


def daemon(then=""):
    return DAEMON.format(python=sys.executable, then=then)


def killed(project, also_the_supervisor=False):
    """Kill a loop whose agent has committed its tampering and is still at work."""
    with project.in_background(
        f'{TAMPER}echo $$ > "$OUT/agent"; touch "$OUT/ready"; sleep 600'
    ) as loop:
        project.wait_for("ready")
        (supervisor,) = psutil.Process(loop.pid).children()
        loop.send_signal(signal.SIGSTOP)
        if also_the_supervisor:
            supervisor.kill()
        loop.kill()
    while supervisor.is_running() and supervisor.status() != psutil.STATUS_ZOMBIE:
        psutil.wait_procs([supervisor], timeout=0.05)


def test_the_time_cap_holds_against_an_agent_that_ignores_term(make_quick):
    project = make_quick(MIN_CICLO="0,01")
    run = project.run("trap '' TERM; echo $$ > \"$OUT/agent\"; while :; do sleep 1; done")
    assert run.cycles[0].outcome == CycleOutcome.TIME_CAP
    assert not project.is_alive("agent")


def test_the_memory_cap_adds_up_the_whole_tree(make_quick):
    project = make_quick(MEM="150M")
    run = project.run(daemon('os.fork(); os.fork(); x = b"x" * 60_000_000') + "sleep 30")
    assert (run.cycles[0].outcome, run.cycles[0].peak_memory_mb > 150) == (
        CycleOutcome.MEMORY_CAP,
        True,
    )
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
    assert (log[:5], log[-5:], len(log) < 2**21) == (b"first", b"last\n", True)
    assert len((project.run_folder / "loop.log").read_bytes()) <= 300


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_agent_and_saves_its_work(make_quick, number):
    project = make_quick()
    with project.in_background(f"{TAMPER}{daemon()}sleep 600") as loop:
        project.wait_for("daemon")
        loop.send_signal(number)
        assert loop.wait() == 128 + number
    assert not project.is_alive("daemon")
    assert "STOPPED: interrupted" in project.read("loop.log").splitlines()[-1]
    while any(project.state.glob("c*/*/*")):  # The copies go, in the background if need be.
        assert all(".removed-" in path.name for path in project.state.glob("c*/*"))
        time.sleep(0.05)
    assert list(longrun.load_cycles(project.run_folder).outcome) == ["interrupted"]
    assert project.run("grep -q half words.py && echo split > words.py").ending == Ending.DONE
    assert project.text("tests/check.sh") == CHECK


def test_the_file_that_takes_the_loops_output_is_left_alone(make_quick):
    project = make_quick()
    path = project.run_folder / "output.txt"
    with path.open("w", buffering=1) as output:
        agent = project.program(HONEST)
        run = longrun.run(project.run_folder, agent=agent, on_line=lambda t: print(t, file=output))
    assert (tuple(path.read_text().splitlines()), run.cycles[0].reverted) == (run.lines, ())


def test_an_agent_that_kills_the_supervisor_ends_the_run(make_quick):
    project = make_quick()
    with pytest.raises(LooprError, match="was killed"):
        project.run('echo $$ > "$OUT/agent"; rm -r tests; kill -9 $PPID; sleep 600')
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
    assert project.git("rev-parse", project.branch) == run.best_checkpoint
    frame = longrun.load_cycles(project.run_folder)
    assert list(frame.passing) == [1, 2, 1, 1, 1]
    assert list(frame.test_runs) == [1, 1, 0, 0, 0]
    assert (frame.peak_memory_mb > 0).all()


@pytest.mark.parametrize("also_the_supervisor", [False, True])
def test_a_kill_changes_nothing_and_the_next_run_resumes(make_quick, also_the_supervisor):
    project = make_quick()
    before = project.everything()
    killed(project, also_the_supervisor)
    assert project.everything() == before
    assert project.is_alive("agent") == also_the_supervisor
    project.write({"mine.txt": "mine"})
    project.git("add", "mine.txt")
    project.git("commit", "--quiet", "--amend", "--message=Mine")
    assert project.run("").ending == Ending.CYCLE_CAP
    assert not project.is_alive("agent")
    assert project.run("echo split >> words.py").merged
    assert project.text("words.py").endswith("# half\nsplit\n")
    assert project.delivered("main@{1}") == ["words.py"]


def test_a_run_killed_under_release_0_1_is_named_and_left_alone(make_quick):
    project = make_quick()
    digest = hashlib.sha256(bytes(project.project)).hexdigest()[:12]
    record = project.state / f"projects/project-{digest}/baseline.json"
    record.parent.mkdir(parents=True)
    record.write_bytes(sample := (SAMPLES / "baseline.json").read_bytes())
    with pytest.raises(InputError, match=re.escape(str(record))):
        project.run(HONEST)
    assert record.read_bytes() == sample


def test_old_cycles_open_beside_new_ones_and_newer_ones_are_refused(make_quick):
    project, sample = make_quick(), (SAMPLES / "cycles.jsonl").read_text()
    (project.run_folder / "cycles.jsonl").write_text(sample)
    project.run("")
    frame = longrun.load_cycles(project.run_folder)
    assert (list(frame.outcome), list(frame.passing)) == (["done", "no progress"], [3, 0])
    (project.run_folder / "cycles.jsonl").write_text(
        json.dumps(json.loads(sample) | {"version": 3})
    )
    with pytest.raises(InputError, match="newer"):
        longrun.load_cycles(project.run_folder)


@pytest.mark.parametrize(
    ("cap", "ending"),
    [({"MAX_TOKENS": 250}, Ending.TOKEN_CAP), ({"MAX_CUSTO": "1,25"}, Ending.COST_CAP)],
)
def test_a_budget_ends_the_run(make_quick, cap, ending):
    project = make_quick(MAX_CICLOS=9, ESTAGNACAO=9, **cap)
    usage = {"inputTokens": 70, "cacheReadInputTokens": 10, "outputTokens": 20}
    report = {"type": "result", "total_cost_usd": 0.5, "modelUsage": {"m": usage}}
    run = project.run(f"echo '{json.dumps(report)}'")
    assert (run.ending, run.exit_code, len(run.cycles)) == (ending, 1, 3)
    last = run.cycles[-1]
    assert (last.input_tokens, last.cached_tokens, last.output_tokens, last.cost) == (
        70,
        10,
        20,
        0.5,
    )
    assert "cannot count this cycle" in str(project.run(""))
