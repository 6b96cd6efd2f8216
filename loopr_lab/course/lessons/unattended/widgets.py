"""Set up a run folder with a few controls, and see what the real watchdog makes of it."""

import os
import time
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from ipywidgets import Dropdown, Layout

from loopr_lab.course.kit.explorer import Explorer, slider
from loopr_lab.course.kit.markup import Tone, callout
from loopr_lab.longrun.diagnosis import Health, diagnose
from loopr_lab.longrun.lock import hold
from loopr_lab.longrun.watchdog import IDLE_MINUTES

READINGS: dict[Health, tuple[Tone, str]] = {
    Health.FINISHED: ("good", "No alert, however long it stays quiet."),
    Health.WORKING: ("info", "No alert."),
    Health.STOPPED: ("bad", "The loop gave up and said why. Read `failures.md`."),
    Health.VANISHED: ("bad", "The loop is gone and left no last word. Run it again to recover."),
    Health.IDLE: ("warn", f"Nothing has changed for over {IDLE_MINUTES} minutes. Go and look."),
}


def watchdog_view(folder: Path) -> Explorer:
    """`folder` must be a scratch folder: its loop.log and state.md are overwritten."""
    return Explorer(
        partial(_reading, folder),
        loop=_choice("A loop is", "alive", "not running"),
        log=_choice("loop.log ends with", "cycle 2: begins", "STOPPED", "DONE", "(no log)"),
        state=_choice("state.md says", "Status: not done", "Status: done", "não concluído"),
        quiet=slider("Quiet minutes", 5, 0, 60, 5),
    )


def _reading(folder: Path, loop: str, log: str, state: str, quiet: int) -> str:
    then = time.time() - 60 * quiet
    for name, text in {"loop.log": "" if log == "(no log)" else log, "state.md": state}.items():
        (folder / name).write_text(text, encoding="utf-8")
        os.utime(folder / name, (then, then))
    with hold(folder) if loop == "alive" else nullcontext():
        health = diagnose(folder, IDLE_MINUTES).health
    tone, advice = READINGS[health]
    return callout(tone, f"{health[0].upper()}{health[1:]}.", advice)


def _choice(label: str, *options: str) -> Dropdown:
    style = {"description_width": "10.5em"}
    return Dropdown(options=options, description=label, style=style, layout=Layout(width="26em"))
