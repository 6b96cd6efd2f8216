"""What a run returns, and its cycles as data."""

import json
from dataclasses import dataclass, fields
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any

from loopr_lab.errors import InputError
from loopr_lab.language import _
from loopr_lab.longrun.records import read_records
from loopr_lab.longrun.scaffold import CYCLES, existing_folder

if TYPE_CHECKING:
    import pandas as pd

FORMAT_VERSION = 2


class Ending(StrEnum):
    """A run that cannot start or go on raises a LooprError instead, which is exit 4."""

    DONE = "done"
    IMPROVED = "improved"
    CYCLE_CAP = "cycle_cap"
    TOKEN_CAP = "token_cap"
    COST_CAP = "cost_cap"
    STAGNATION = "stagnation"
    ALREADY_RUNNING = "already_running"
    BLOCKED = "blocked"

    @property
    def exit_code(self) -> int:
        codes = {"done": 0, "improved": 0, "stagnation": 2, "already_running": 3, "blocked": 5}
        return codes.get(self, 1)


class CycleOutcome(StrEnum):
    DONE = "done"
    BLOCKED = "blocked"
    REVERTED = "reverted"
    PROGRESS = "progress"
    TIME_CAP = "time cap"
    MEMORY_CAP = "memory cap"
    NO_PROGRESS = "no progress"
    INTERRUPTED = "interrupted"
    KEPT = "kept"
    DISCARDED = "discarded"


@dataclass(frozen=True)
class Cycle:
    started: str
    cycle: int
    outcome: CycleOutcome
    passing: int | None
    seconds: float
    agent_seconds: float = 0
    test_seconds: float = 0
    test_runs: int = 0
    peak_memory_mb: float | None = None
    tokens: int | None = None
    reverted: tuple[str, ...] = ()
    input_tokens: int | None = None
    cached_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = None
    commit: str = ""
    reason: str = ""  # Why a pass was not believed, or why an idea was kept or discarded.
    idea: str = ""
    scores: tuple[float, ...] = ()
    score: float | None = None
    best_score: float | None = None  # The score that the idea had to beat.


@dataclass(frozen=True)
class Run:
    ending: Ending
    lines: tuple[str, ...]
    cycles: tuple[Cycle, ...] = ()
    test_runs: int = 0
    best_checkpoint: str | None = None
    kept: Path | None = None
    branch: str = ""
    merged: bool = False
    start_score: float | None = None

    @property
    def exit_code(self) -> int:
        return self.ending.exit_code

    def __repr__(self) -> str:
        return "\n".join(self.lines)


def read_cycles(run_folder: str | Path) -> list[Cycle]:
    """Every cycle of every run in this folder. Each run starts again at cycle 1."""
    path = existing_folder(run_folder) / CYCLES
    rows = read_records(path, FORMAT_VERSION)
    try:
        return list(map(_cycle, rows))
    except (ValueError, KeyError, TypeError):
        raise InputError(_("{path} is damaged: each line should be a cycle", path=path)) from None


def read_latest_cycles(run_folder: Path) -> list[Cycle]:
    """Those of the latest run that had any."""
    cycles = read_cycles(run_folder)
    return cycles[max((at for at, cycle in enumerate(cycles) if cycle.cycle == 1), default=0) :]


def load_cycles(run_folder: str | Path) -> "pd.DataFrame":
    """`read_cycles`, with one row for each."""
    import pandas as pd

    rows = json.loads(json.dumps([vars(cycle) for cycle in read_cycles(run_folder)]))
    frame = pd.DataFrame(rows, columns=[column.name for column in fields(Cycle)])
    counts = [name for name in frame.columns if name.endswith(("passing", "tokens"))]
    return frame.astype({"started": "datetime64[s]"} | dict.fromkeys(counts, "Int64"))


def _cycle(row: dict[str, Any]) -> Cycle:
    del row["version"]
    row |= {name: tuple(value) for name, value in row.items() if isinstance(value, list)}
    row["outcome"] = CycleOutcome(row["outcome"])
    return Cycle(**row)
