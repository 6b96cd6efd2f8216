"""A headless loop: an agent works in cycles, and frozen tests decide when it is done."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from loopr_lab.longrun.keep import Keeper
from loopr_lab.longrun.result import Cycle, CycleOutcome, Ending, Run, load_cycles, read_cycles
from loopr_lab.longrun.scaffold import new_run

if TYPE_CHECKING:
    from loopr_lab.longrun.learn import learn_from_run
    from loopr_lab.longrun.session import run

__all__ = [
    "Cycle",
    "CycleOutcome",
    "Ending",
    "Keeper",
    "Run",
    "learn_from_run",
    "load_cycles",
    "new_run",
    "read_cycles",
    "run",
]


def __getattr__(name: str) -> Any:
    """Import these on first use, so that the watchdog and `new-run` start quickly."""
    if not (module := {"run": "session", "learn_from_run": "learn"}.get(name)):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{module}"), name)
