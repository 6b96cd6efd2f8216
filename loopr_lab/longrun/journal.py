"""What the loop writes in the run folder: its lines, its failures and its cycles."""

import json
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from loopr_lab.files import write_atomically
from loopr_lab.language import one_line
from loopr_lab.longrun.result import FORMAT_VERSION, Cycle
from loopr_lab.longrun.scaffold import CYCLES, FAILURES, LOG

MAX_BYTES = 2**20


class Journal:
    def __init__(self, folder: Path, on_line: Callable[[str], object]) -> None:
        self.folder, self.on_line = folder, on_line
        self.lines: list[str] = []
        self.cycles: list[Cycle] = []

    def say(self, text: str) -> None:
        self.log(text)
        with suppress(OSError):  # The terminal may be gone, and the run can go on without it.
            self.on_line(self.lines[-1])

    def log(self, text: str) -> None:
        """One printable line, whatever an agent put in a file's name or in its reason."""
        self.lines.append(one_line(text).rstrip())
        self.append(LOG, f"{time.strftime('%F %T')} {self.lines[-1]}")

    def fail(self, text: str) -> None:
        self.append(FAILURES, f"- {time.strftime('%F %T')} {one_line(text)}")

    def count(self, cycle: Cycle) -> None:
        self.cycles.append(cycle)
        self.append(CYCLES, json.dumps({"version": FORMAT_VERSION, **vars(cycle)}))

    def append(self, name: str, text: str) -> None:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)  # The person may have switched branches.
        with path.open("a+b") as file:
            file.seek(max(0, file.tell() - 1))
            line_end = b"\n" if file.read().strip(b"\n") else b""  # Lost to an editor or a crash.
            file.write(line_end + text.encode(errors="replace") + b"\n")
        if path.stat().st_size > MAX_BYTES:
            write_atomically(path, path.read_bytes()[-MAX_BYTES // 2 :].partition(b"\n")[2])


def listing(names: Iterable[str], limit: int = 5) -> str:
    ordered = sorted(set(names))
    more = f" (+{len(ordered) - limit})" if len(ordered) > limit else ""
    return ", ".join(name[:200] for name in ordered[:limit]) + more
