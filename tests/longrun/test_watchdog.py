import fcntl
import json
import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from loopr_lab.longrun import diagnosis
from loopr_lab.longrun.diagnosis import Health, diagnose
from loopr_lab.longrun.lock import hold
from loopr_lab.longrun.scaffold import state_folder
from loopr_lab.longrun.watchdog import watch

STARTED = "2026-10-19 03:56:46 ciclo 1: começa\n"
STOPPED = "2026-10-19 03:56:47 PARADO: 3 ciclos sem avanço mensurável — ver failures.md\n"
DONE = "2026-10-19 03:56:49 CONCLUÍDO no ciclo 1: teste final passou (3 passed)\n"


@pytest.fixture
def make_run(tmp_path, monkeypatch):
    for variable in ("CODEX_HOME", "CLAUDE_CONFIG_DIR"):
        monkeypatch.delenv(variable, raising=False)

    def make(name="run", log=None, state="Falta tudo", minutes_ago=60):
        folder = tmp_path / "my project" / "longrun" / name
        folder.mkdir(parents=True, exist_ok=True)
        for file, text in {"state.md": state, "loop.log": log}.items():
            if text is not None:
                (folder / file).write_bytes(text if isinstance(text, bytes) else text.encode())
        then = time.time() - minutes_ago * 60
        for path in folder.iterdir():
            os.utime(path, (then, then))
        return folder

    return make


def health(folder):
    return diagnose(folder, 30).health


def logged():
    return (state_folder() / "alertas.log").read_text().splitlines()


@pytest.mark.parametrize(
    ("log", "expected"),
    [
        (None, Health.IDLE),
        (STARTED, Health.VANISHED),
        (DONE + STARTED, Health.VANISHED),
        (STOPPED + STARTED, Health.VANISHED),
        (DONE + STARTED + STOPPED + "\n", Health.STOPPED),
        (STOPPED + STARTED + DONE, Health.FINISHED),
        (STARTED * 5000 + DONE.replace("\n", "\r\n"), Health.FINISHED),
        ("2026-10-19 03:56:49 DONE in cycle 1: the final test passed", Health.FINISHED),
        ("2026-10-19 03:56:49 STOPPED: no key, so\nDONE is out of reach", Health.STOPPED),
        ("2026-10-19 03:56:49 ciclo 1: removeu PARADO.md e CONCLUÍDO.md", Health.VANISHED),
        ("PARADO: typed by hand", Health.STOPPED),
        (DONE.replace(" ", "\xa0"), Health.FINISHED),
        (b"\xff\0\xfe", Health.VANISHED),
    ],
    ids=lambda value: ascii(value)[-30:],
)
def test_without_events_the_last_line_of_the_log_decides(make_run, log, expected):
    assert health(make_run(log=log)) == expected


@pytest.mark.parametrize(
    "line",
    [
        *["concluído", "CONCLUIDO.", "**Status:** concluído ✅", "# Estado — concluído"],
        *["Concluído em 2026-10-19", "O objetivo está concluído; sem commit.", "- Status: done"],
        *["# Concluído", "Execução concluída", "CONCLUÍDO no ciclo 2"],
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_a_run_that_state_md_calls_done_is_not_idle(make_run, line, encoding):
    state = f"## Funciona\r\n{line}\r\n".encode(encoding, "ignore")
    assert health(make_run(state=state)) == Health.FINISHED


@pytest.mark.parametrize(
    "state",
    [
        *["não concluído", "Status: NÃO CONCLUÍDO", "ainda não foi concluído", "Status: not done"],
        *["Concluído: não", "Concluído?", "- [ ] concluído", "- passo 1 concluído", "inconcluído"],
        *["## Done\n- the parser", "Quando concluído, avise", "concluído em parte", "Done: 2 of 5"],
        b"\0\0",
    ],
)
def test_any_other_state_md_is_still_active(make_run, state):
    assert health(make_run(state=state)) == Health.IDLE


def test_state_md_closes_a_stopped_run_only_if_written_after_the_stop(make_run):
    folder = make_run(log=STOPPED, state="concluído")
    os.utime(folder / "state.md", (1, 1))
    assert health(folder) == Health.STOPPED
    (folder / "state.md").touch()
    assert health(folder) == Health.FINISHED


def test_state_md_never_closes_a_run_that_was_killed(make_run):
    folder = make_run(log=STARTED, state="Status: done")
    (folder / "state.md").touch()
    assert health(folder) == Health.VANISHED


@pytest.mark.parametrize("log", [STARTED, STOPPED, DONE])
def test_a_live_loop_is_working_or_idle_whatever_its_files_say(make_run, log):
    with hold(make_run()):
        assert health(make_run(log=log, state="concluído", minutes_ago=29)) == Health.WORKING
        assert health(make_run(log=log, state="concluído", minutes_ago=31)) == Health.IDLE


@pytest.mark.parametrize("answers", [[True, False], [False, True]])
def test_a_loop_that_ends_or_starts_during_the_look_is_not_called_dead(
    make_run, monkeypatch, answers
):
    probes = iter(answers)
    monkeypatch.setattr(diagnosis, "is_running", lambda _: next(probes))
    assert health(make_run(log=STARTED, minutes_ago=0)) == Health.WORKING


def test_the_published_script_counts_as_a_live_loop(make_run):
    folder = make_run(log=STARTED)
    with (folder / ".loop.lock").open("w") as script_lock:
        fcntl.flock(script_lock, fcntl.LOCK_EX)
        assert health(folder) == Health.WORKING
    assert health(folder) == Health.VANISHED


@pytest.mark.parametrize(
    ("variable", "name"),
    [
        ("", ".codex/sessions/2026/10/19/a.jsonl"),
        ("", ".claude/projects/p/a.jsonl"),
        ("CODEX_HOME", "moved/sessions/2026/10/19/a.jsonl"),
        ("CLAUDE_CONFIG_DIR", "moved/projects/p/a.jsonl"),
    ],
)
def test_only_this_projects_agent_session_is_a_sign_of_life(
    make_run, private_home, monkeypatch, variable, name
):
    monkeypatch.setenv(variable or "UNRELATED", str(private_home / "moved"))
    folder, session = make_run(), private_home / name
    session.parent.mkdir(parents=True)
    session.write_text(f'{{"cwd":"{folder.parents[1]} 2"}}')
    assert health(folder) == Health.IDLE
    session.write_text(f'{{"cwd":"{folder.parents[1]}"}}')
    assert health(folder) == Health.WORKING
    os.utime(session, (1, 1))
    assert health(folder) == Health.IDLE


@pytest.mark.parametrize("log", [STOPPED, STARTED, None])
def test_a_problem_alerts_once_and_again_only_after_recovery(make_run, tmp_path, log):
    folder = make_run(log=log)
    assert [len(watch(tmp_path).alerts) for _ in range(3)] == [1, 0, 0]
    with hold(make_run(minutes_ago=0)):
        assert watch(tmp_path).problems == ()
    make_run(log=log)
    assert [run.folder for run in watch(tmp_path).alerts] == [folder]
    assert len(logged()) == 2


def test_a_second_stop_between_two_rounds_is_a_new_problem(make_run, tmp_path):
    make_run(log=STOPPED)
    watch(tmp_path)
    make_run(log=STOPPED + STARTED + STOPPED.replace("10-19", "10-20"))
    assert len(watch(tmp_path).alerts) == 1


def test_other_roots_links_and_simultaneous_rounds_repeat_nothing(make_run, tmp_path, private_home):
    (tmp_path / "link").symlink_to(make_run(log=STOPPED).parents[1])
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(watch, [tmp_path, private_home] * 4))
    assert len(logged()) == 1


def test_an_alert_is_one_printable_line(make_run, tmp_path):
    make_run("a\nb {x}", log="PARADO: \x1b[2J")
    watch(tmp_path)
    assert [line.split("longrun/")[-1] for line in logged()] == ["a b {x}: PARADO:  [2J"]


def test_the_record_of_version_1_opens_a_damaged_one_is_remade_a_newer_one_refused(
    make_run, tmp_path, loopr
):
    folder, record = make_run(log="PARADO: x"), state_folder() / "watch.json"
    record.parent.mkdir(parents=True)
    record.write_text(json.dumps({"version": 1, "alerted": {str(folder): "PARADO | PARADO: x"}}))
    assert watch(tmp_path).alerts == ()
    record.write_text("{")
    assert len(watch(tmp_path).alerts) == 1
    record.write_text('{"version": 2}')
    refused = loopr("watch", "--root", tmp_path)
    assert (refused.returncode, "newer loopr-lab" in refused.stderr) == (2, True)


def test_the_command_reports_all_three_and_a_dry_run_writes_nothing(
    make_run, tmp_path, private_home, loopr
):
    a, b, c = make_run("a", STOPPED), make_run("b", STARTED), make_run("c")
    make_run("d", DONE)
    before = [*tmp_path.rglob("*"), *private_home.rglob("*")]
    dry = loopr("watch", "--raiz", tmp_path, "--seco")
    assert [*tmp_path.rglob("*"), *private_home.rglob("*")] == before
    assert dry.stdout.splitlines() == [
        f"PARADO (stopped) {a}: {STOPPED.strip()}",
        f"PARADO SEM AVISO (died silently) {b}: no loop is alive after “{STARTED.strip()}”",
        f"OCIOSA (idle) {c}: nothing has changed for 60 min",
        "runs: 4, active: 3, in trouble: 3, new alerts: 3",
    ]
    real = loopr("watch", "--root", tmp_path, "--idle-min", 90)
    assert real.returncode == 0
    assert [line[20:] for line in logged()] == real.stdout.splitlines()[:2]
    again = loopr("watch", "--idle-min", 90, cwd=tmp_path)
    assert again.stdout == "runs: 4, active: 3, in trouble: 2, new alerts: 0\n"


def test_the_desktop_is_told_only_when_asked_and_its_failure_loses_nothing(
    make_run, tmp_path, loopr, monkeypatch
):
    program = tmp_path / "notify-send"
    program.write_text('#!/bin/sh\nprintf "%s" "$3" >> "$0.told"; exit 1\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    make_run("a", STOPPED)
    loopr("watch", "--root", tmp_path, "--desktop", "--dry-run")
    loopr("watch", "--root", tmp_path)
    folder = make_run("b", "PARADO: <b>")
    done = loopr("watch", "--root", tmp_path, "--desktop")
    told = (tmp_path / "notify-send.told").read_text()
    assert told == f"PARADO (stopped) {folder}: PARADO: &lt;b&gt;"
    assert (done.returncode, "no desktop alert" in done.stderr, len(logged())) == (0, True, 2)
