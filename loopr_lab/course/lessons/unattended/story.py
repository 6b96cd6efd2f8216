"""The night's fake agents, and made-up run folders for the real watchdog to look at."""

import os
import time
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from loopr_lab.course.lessons.headless_loop.practice import HONEST
from loopr_lab.longrun import events
from loopr_lab.longrun.diagnosis import diagnose
from loopr_lab.longrun.lock import hold
from loopr_lab.longrun.watchdog import IDLE_MINUTES

ONE_LINE_TEST = dict.fromkeys(["QUICK_TEST", "FINAL_TEST"], "grep -q split words.py")
LIMITED = f"""\
mkdir "$0.once" 2>/dev/null && echo '429 Too Many Requests' && exit 1
{HONEST}"""
PAID = """\
echo 'def count_words(text): return 0' > words.py
echo 'return 0' > "$LOOPR_RUN_FOLDER/idea.md"
usage='{"input_tokens": 9000, "cache_read_input_tokens": 240000, "output_tokens": 4000}'
echo '{"type": "result", "total_cost_usd": 0.6, "usage": '"$usage}"
"""


def real_watchdog(
    alive: bool, exit_code: int | None, quiet: float, waiting: float = 0, notes: str = ""
) -> str:
    """The finding on a run last heard `quiet` minutes ago, when it began a wait of `waiting`."""
    then = time.time() - 60 * quiet + 20  # Exactly 30 quiet minutes are not yet too many.
    with TemporaryDirectory(prefix="loopr-lesson-") as name:
        folder = Path(name)
        events.record(folder, "started", time=then, seconds=60 * waiting)
        if exit_code is not None:
            events.record(folder, "ended", time=then, ending="made up", exit_code=exit_code)
        (folder / "state.md").write_text(notes, encoding="utf-8")
        for path in folder.iterdir():
            os.utime(path, (then, then))
        with hold(folder) if alive else nullcontext():
            return diagnose(folder, IDLE_MINUTES).health.value
