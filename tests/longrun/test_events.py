"""The watchdog on recorded events, and the bounds on events and transcripts."""

import os
import time

import pytest

from loopr_lab.course.lessons.headless_loop.practice import HONEST, SLOW, Practice
from loopr_lab.language import speaking
from loopr_lab.longrun import events
from loopr_lab.longrun.diagnosis import Health, diagnose
from loopr_lab.longrun.lock import hold
from loopr_lab.longrun.watchdog import watch

BOASTS = 'echo "Status: done" > "$LOOPR_RUN_FOLDER/state.md"\n'


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "project" / "longrun" / "run"
    folder.mkdir(parents=True)
    (folder / "loop.env").touch()
    return folder


def health(folder):
    return diagnose(folder, 30).health


@pytest.mark.parametrize("log", ["DONE in cycle 1", "PARADO: x", "FINI"])
def test_the_events_decide_whatever_the_log_and_the_notes_say(folder, log):
    def after(event, **facts):
        events.record(folder, event, **facts)
        (folder / "loop.log").write_text(log)
        (folder / "state.md").write_text("Status: done")
        return health(folder)

    assert after("started") == Health.VANISHED
    assert after("ended", ending="stagnation", exit_code=2) == Health.STOPPED
    assert after("started") == Health.VANISHED
    assert after("ended", ending="improved", exit_code=0) == Health.FINISHED
    assert after("ended", ending="error", exit_code=4) == Health.STOPPED


def test_a_real_loop_is_followed_through_its_states(tmp_path):
    practice = Practice(tmp_path, MAX_CICLOS=1)
    with practice.in_background(BOASTS + SLOW) as loop:
        assert health(practice.run_folder) == Health.WORKING
        loop.kill()
    assert health(practice.run_folder) == Health.VANISHED
    for agent, expected in [(BOASTS, Health.STOPPED), (HONEST, Health.FINISHED)]:
        practice.run(agent)
        assert health(practice.run_folder) == expected


@pytest.mark.parametrize("sign", ["clone/src/deep/a.py", "transcripts/agent-1.log"])
def test_work_in_the_clone_or_a_growing_transcript_is_a_sign_of_life(
    folder, tmp_path, monkeypatch, sign
):
    events.record(folder, "started", clone=tmp_path / "clone", transcripts=tmp_path / "transcripts")
    (tmp_path / sign).parent.mkdir(parents=True)
    (tmp_path / sign).touch()
    later = time.time() + 3600
    monkeypatch.setattr(time, "time", lambda: later)
    with hold(folder):
        for moment, expected in [(later + 10**6, Health.IDLE), (later, Health.WORKING)]:
            os.utime(tmp_path / sign, (moment, moment))
            assert health(folder) == expected


def test_a_loop_that_waits_out_a_limit_is_idle_only_once_it_is_overdue(folder, monkeypatch):
    events.record(folder, "started")
    events.record(folder, "waiting", seconds=3 * 3600)
    now = time.time()
    with hold(folder):
        for hours, expected in [(2.9, Health.WORKING), (3.6, Health.IDLE)]:
            monkeypatch.setattr(time, "time", lambda hours=hours: now + hours * 3600)
            assert health(folder) == expected


def test_a_person_closes_a_run_until_it_runs_again(folder, loopr):
    events.record(folder, "started")
    loopr("watch", "--close", folder, "--dry-run")
    assert health(folder) == Health.VANISHED
    assert loopr("watch", "--close", folder).returncode == 0
    assert health(folder) == Health.FINISHED
    events.record(folder, "ended", ending="error", exit_code=4)
    assert health(folder) == Health.STOPPED


def test_each_ending_alerts_once_in_any_language(folder, tmp_path):
    for _ in range(2):
        events.record(folder, "ended", ending="blocked", exit_code=5, words="no\nkey")
        assert "the agent gave up: no key" in repr(watch(tmp_path))
        with speaking("pt"):
            assert watch(tmp_path).alerts == ()


def test_a_damaged_line_is_passed_over_and_a_newer_format_is_an_alert(folder, tmp_path):
    events.record(folder, "ended", ending="done", exit_code=0)
    with (folder / events.EVENTS).open("ab", buffering=0) as file:
        file.write(b'[1]\n\xff\n{"version": 1, "ti\n')
        assert health(folder) == Health.FINISHED
        file.write(b'{"version": 2, "time": 1, "event": "started"}\n')
    assert "newer loopr-lab" in repr(watch(tmp_path))


def test_a_long_wait_does_not_push_the_start_out_of_the_events(folder, monkeypatch):
    monkeypatch.setattr(events, "EVENTS_KEPT", 4)
    for number in range(5):
        events.record(folder, "started", branch=number)
    for _ in range(5):
        events.record(folder, "waiting", seconds=1)
    assert events.last_run(folder).branch == 4
    assert (folder / events.EVENTS).read_text().count('"branch"') == 3


@pytest.mark.parametrize(("size", "kept"), [(1, 10), (40, 3), (500, 2)])
def test_transcripts_of_earlier_runs_are_kept_within_a_bound(tmp_path, monkeypatch, size, kept):
    monkeypatch.setattr(events, "TRANSCRIPT_BYTES", 100)
    for number in range(15):
        (events.new_transcript_folder(tmp_path) / "agent-1.log").write_bytes(bytes([number]) * size)
    logs = sorted(tmp_path.rglob("*.log"))
    assert [log.read_bytes()[0] for log in logs] == list(range(15 - kept, 15))


@pytest.mark.parametrize(
    ("args", "code", "cause"),
    [
        (["--root", "missing"], 2, "missing is not a folder"),
        (["--idle-min", "nan"], 2, "not a number"),
        (["--root", "."], 0, "nothing matches"),
    ],
)
def test_a_mistake_is_named(loopr, tmp_path, args, code, cause):
    done = loopr("watch", *args, cwd=tmp_path)
    assert (done.returncode, cause in done.stderr) == (code, True)
