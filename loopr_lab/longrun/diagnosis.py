"""What one run folder shows: finished, working, or in one of three kinds of trouble."""

import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from loopr_lab.errors import InputError
from loopr_lab.files import fold, read_text, typed_path
from loopr_lab.longrun.events import LastRun, last_run
from loopr_lab.longrun.lock import is_running
from loopr_lab.longrun.scaffold import LOG

# A folder without events was run by release 0.1 or by the published script, or is worked on by
# hand. Its log is a stored format, with these last lines.
LOG_DONE, LOG_STOPPED = ("concluido", "done"), ("parado", "stopped")
TIMESTAMP = re.compile(r"\[?\d{4}-\d\d-\d\d[\sT]\d\d:\d\d\S*\s+")
# A line of state.md, folded, that says the whole run is done and nothing less. "Não concluído",
# "step 1 done" and a "## Done" section do not match: a doubt must not silence the watchdog.
SUBJECT = (
    "status|estado|state|situacao|objetivo|goal|execucao|run|tarefa|task|trabalho|work|tudo|all"
)
STATE_DONE = re.compile(
    rf"(# |[^\w#\[]*|[^\w\[]*(o |a |the )?({SUBJECT})[^\w?]+(esta |foi |is )?)"
    r"(concluid[oa]|done|finished|completed?)"
    # Then the line or the sentence ends, or a date or a cycle follows.
    r"([^\w?:]*$|[.!;] |[^\w?:]+((em|on|at) )?\d+[-/]\d+[-/]\d| (no ciclo|in cycle) \d)"
)
AGENT_SESSIONS = (
    ("CODEX_HOME", "~/.codex", "sessions/*/*/*/*.jsonl"),
    ("CLAUDE_CONFIG_DIR", "~/.claude", "projects/*/*.jsonl"),
)
EXCERPT_BYTES = 65536


class Health(StrEnum):
    FINISHED = "finished"
    WORKING = "working"
    STOPPED = "PARADO"
    VANISHED = "PARADO SEM AVISO"
    IDLE = "OCIOSA"


@dataclass(frozen=True)
class Diagnosis:
    folder: Path
    health: Health
    run: LastRun | None
    last_line: str  # Of loop.log.
    quiet_minutes: int = 0  # Of an idle run.

    @property
    def in_trouble(self) -> bool:
        return self.health not in (Health.FINISHED, Health.WORKING)


def diagnose(folder: Path, idle_minutes: float) -> Diagnosis:
    # Asked before and after the files are read, because a loop may end or start meanwhile.
    was_running = _is_alive(folder)
    run, last_line = last_run(folder), _last_line(folder / LOG)
    ending = _recorded_ending(run) if run else _logged_ending(folder, last_line)
    if ending and not was_running and not _is_alive(folder):
        return Diagnosis(folder, ending, run, last_line)
    since, changed = time.time() - idle_minutes * 60, 0.0
    for moment in _signs_of_life(folder, run, since):
        if moment >= since:
            return Diagnosis(folder, Health.WORKING, run, last_line)
        changed = max(changed, moment)
    return Diagnosis(folder, Health.IDLE, run, last_line, int(time.time() - changed) // 60)


def _recorded_ending(run: LastRun) -> Health:
    if run.closed or run.exit_code == 0:
        return Health.FINISHED
    return Health.STOPPED if run.ending else Health.VANISHED


def _logged_ending(folder: Path, last_line: str) -> Health | None:
    """None if no loop ever ran here, and the work is not over."""
    message, state = fold(TIMESTAMP.sub("", last_line, count=1)), folder / "state.md"
    if message.startswith(LOG_DONE):
        return Health.FINISHED
    if last_line and not message.startswith(LOG_STOPPED):
        return Health.VANISHED
    # No agent of a loop's was at work after its last line, so these words are a person's.
    if (not last_line or _modified(state) > _modified(folder / LOG)) and _says_done(state):
        return Health.FINISHED
    return Health.STOPPED if last_line else None


def _signs_of_life(folder: Path, run: LastRun | None, since: float) -> Iterator[float]:
    """Moments of activity, the cheapest to find first."""
    if run:
        yield run.time + run.seconds  # A loop that waits out a limit has said for how long.
    for place in [str(folder), run.transcripts, run.clone] if run else [str(folder)]:
        for parent, _folders, names in os.walk(place):
            moments = (_modified(Path(parent, name)) for name in names or ["."])
            yield from (moment for moment in moments if moment < time.time() + 60)
    if not run:
        started_here = json.dumps(str(folder.parent.parent), ensure_ascii=False)
        yield from _sessions(b'"cwd":' + os.fsencode(started_here), since)


def _sessions(mark: bytes, since: float) -> Iterator[float]:
    for variable, default, pattern in AGENT_SESSIONS:
        for session in typed_path(os.environ.get(variable) or default).glob(pattern):
            if _modified(session) > since:
                with suppress(OSError), session.open("rb") as file:
                    if mark in file.read(EXCERPT_BYTES):
                        yield _modified(session)


def _says_done(state: Path) -> bool:
    with suppress(InputError, OSError):
        lines = read_text(state).splitlines() if state.is_file() else []
        return any(STATE_DONE.match(fold(line)) for line in lines)
    return False


def _last_line(log: Path) -> str:
    """The last timestamped line, since a message may run on over several; else the last."""
    if not log.is_file():
        return ""
    with log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - EXCERPT_BYTES))
        lines = file.read().decode("utf-8-sig", "replace").strip().splitlines()
    return ([line for line in lines if TIMESTAMP.match(line)] or lines or [""])[-1]


def _is_alive(folder: Path) -> bool:
    return is_running(folder) or _is_open(folder / ".loop.lock")


def _is_open(script_lock: Path) -> bool:
    """The published script keeps this file open. Trying its lock could refuse a starting one."""
    if not os.access(script_lock, os.F_OK):
        return False
    import psutil

    opened = (process.info["open_files"] or () for process in psutil.process_iter(["open_files"]))
    return any(file.path == str(script_lock) for files in opened for file in files)


def _modified(path: Path) -> float:
    """0 for a file that is missing, as any may be by now in a folder that an agent works in."""
    try:
        return path.lstat().st_mtime
    except OSError:
        return 0
