"""events.jsonl: how a run folder's runs started and ended, as data that no language changes."""

import json
import shutil
import time
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from loopr_lab.files import write_atomically
from loopr_lab.longrun.records import read_records

EVENTS = "events.jsonl"
FORMAT_VERSION = 1
EVENTS_KEPT = 200
TRANSCRIPT_RUNS, TRANSCRIPT_BYTES = 10, 100 * 2**20


@dataclass(frozen=True)
class LastRun:
    """What the events say of a folder's latest run. A live or killed run has no ending."""

    started: str = ""  # Local time, as in cycles.jsonl. Empty if it could not start.
    time: float = 0  # Of its latest event.
    seconds: float = 0  # How long it said then that it would wait.
    clone: str = ""
    transcripts: str = ""
    branch: str = ""
    base: str = ""
    ending: str | None = None
    exit_code: int | None = None
    words: str = ""
    closed: bool = False  # By a person, who wants no more alerts or scheduled starts.


def record(run_folder: Path, event: str, **facts: object) -> None:
    """Add "started", "waiting", "moved", "ended" or "closed", with fields of LastRun."""
    row = {"version": FORMAT_VERSION, "time": time.time(), "event": event, **facts}
    if event == "started":
        row["started"] = time.strftime("%FT%T")
    # Only the latest wait matters, and the log has them all.
    rows = [*(old for old in _read(run_folder) if old["event"] != "waiting"), row][-EVENTS_KEPT:]
    write_atomically(run_folder / EVENTS, "".join(json.dumps(r, default=str) + "\n" for r in rows))


def last_run(run_folder: Path) -> LastRun | None:
    """None for a folder that has no events: it was never run, or only by release 0.1."""
    facts: dict[str, Any] = {}
    for row in _read(run_folder):
        is_over = "ending" in facts or "closed" in facts
        if row["event"] == "started" or (row["event"] == "ended" and is_over):
            # A run that could not start leaves the earlier work waiting on its branch.
            facts = {name: facts[name] for name in facts.keys() & {"branch", "base"}}
        facts |= {"seconds": 0} | row
    known = {field.name: facts[field.name] for field in fields(LastRun) if field.name in facts}
    return LastRun(**known) if facts else None


def new_transcript_folder(store: Path) -> Path:
    """A folder for this run's transcripts. Those of the latest runs stay, within two bounds."""
    runs = store / "transcripts"
    earlier = sorted(runs.glob("[0-9]*"), reverse=True)
    size = 0
    for number, folder in enumerate(earlier, 1):
        size += sum(path.lstat().st_size for path in folder.iterdir())
        if number >= TRANSCRIPT_RUNS or (number > 1 and size > TRANSCRIPT_BYTES):
            shutil.rmtree(folder)
    folder = runs / f"{int(earlier[0].name) + 1 if earlier else 1:05}"
    folder.mkdir(parents=True)
    return folder


def _read(run_folder: Path) -> list[dict[str, Any]]:
    rows = read_records(run_folder / EVENTS, FORMAT_VERSION)
    return [row for row in rows if "event" in row and isinstance(row.get("time"), int | float)]
