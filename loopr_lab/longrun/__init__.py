"""A headless loop: an agent works in cycles, and frozen tests decide when it is done."""

from typing import TYPE_CHECKING, Any

from loopr_lab.longrun.result import Cycle, Ending, Outcome, Run, load_cycles, read_cycles
from loopr_lab.longrun.scaffold import new_run

if TYPE_CHECKING:
    from loopr_lab.longrun.session import run

__all__ = ["Cycle", "Ending", "Outcome", "Run", "load_cycles", "new_run", "read_cycles", "run"]


def __getattr__(name: str) -> Any:
    """Import `run` on first use, so that the watchdog and `new-run` start quickly."""
    if name != "run":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from loopr_lab.longrun.session import run

    return run
