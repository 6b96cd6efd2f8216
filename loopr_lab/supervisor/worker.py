"""The process that runs a supervisor's commands, caps them, and leaves none of them behind.

It is a script: one JSON order per line in, one JSON answer per line out. When its input closes,
because the caller has stopped or was killed, it ends the running command and exits.
psutil is imported where it is used, since a short command is over before it is needed.
"""

import json
import os
import select
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from psutil import Process

POLL_SECONDS, RETRY_SECONDS = 0.1, 0.005
GRACE_SECONDS = 1.0  # Between TERM and KILL, at the time cap.
GIVE_UP_SECONDS = 10.0  # What outlives KILL is another user's, or is stuck in the kernel.
HEAD_BYTES, TAIL_BYTES = 2**18, 3 * 2**18
PR_SET_CHILD_SUBREAPER = 36
LINUX = sys.platform == "linux"
ORDERS = 0


class Capture:
    """A pipe that keeps the start and the end of any amount of output."""

    def __init__(self, log: str) -> None:
        self.log = Path(log).open("wb", buffering=0)  # noqa: SIM115
        self.source, self.sink = os.pipe()
        self.head, self.tail, self.size = b"", bytearray(), 0

    def read(self) -> None:
        chunk = os.read(self.source, 2**16)
        room = HEAD_BYTES - len(self.head)
        self.head += chunk[:room]
        self.tail += chunk[room:]
        del self.tail[:-TAIL_BYTES]
        self.size += len(chunk)
        with suppress(OSError):  # A full disk must not lift the caps.
            self.log.write(chunk[:room])
            os.utime(self.log.fileno())  # The watchdog takes the log's age for silence.

    def close(self) -> str:
        while select.select([self.source], [], [], 0)[0]:
            self.read()
        os.close(self.source)
        os.close(self.sink)
        dropped = self.size - len(self.head) - len(self.tail)
        rest = (b"\n[... %d bytes ...]\n" % dropped if dropped else b"") + self.tail
        with self.log, suppress(OSError):
            self.log.write(rest)
        return (self.head + rest).decode(errors="replace")


def marked(marker: str) -> "list[Process]":
    """Processes by a variable in their environment, wherever they have moved to in the tree."""
    import psutil

    return [p for p in psutil.process_iter(["environ"]) if marker in (p.info["environ"] or ())]


def family() -> "list[Process]":
    import psutil

    found = psutil.Process().children(recursive=True)
    # On Linux orphans become our children. Elsewhere only their environment gives them away.
    return found if LINUX else list({*found, *marked(sys.argv[1])})


def send(processes: "list[Process]", number: int) -> None:
    import psutil

    for process in processes:
        with suppress(psutil.Error):
            process.send_signal(number)


def memory_in_use(cap: float) -> int:
    """Resident bytes. Above the cap it is worth the cost of counting shared pages once."""
    import psutil

    def total(exact: bool) -> int:
        used = 0
        for process in family():
            with suppress(psutil.Error):
                info = process.memory_full_info() if exact else process.memory_info()
                used += getattr(info, "pss", info.rss)
        return used

    rough = total(exact=False)
    return total(exact=True) if rough > cap and LINUX else rough


class Job:
    """One command, and every process that comes of it."""

    def __init__(self, order: dict[str, Any], captures: list[Capture]) -> None:
        self.code: int | None = None
        self.captures, self.peak, self.started = captures, 0, time.monotonic()
        with tempfile.TemporaryFile() as stdin:
            stdin.write(order["stdin"].encode(errors="replace"))
            stdin.seek(0)
            self.child = subprocess.Popen(
                order["argv"],
                cwd=order["cwd"],
                env=order["env"],
                stdin=stdin,
                stdout=captures[0].sink,
                stderr=captures[-1].sink,
                start_new_session=True,
            )

    def wait(self, caps: dict[str, float], wakeup: int) -> str:
        """Until the command exits, the caller goes away, or a cap is hit. Returns that cap."""
        sources = {capture.source: capture for capture in self.captures}
        measured = self.started
        while True:
            ready = select.select([ORDERS, wakeup, *sources], [], [], POLL_SECONDS)[0]
            for source in sources.keys() & ready:
                sources[source].read()
            if wakeup in ready:
                os.read(wakeup, 2**16)
            self.reap()
            if self.code is None and time.monotonic() - measured >= POLL_SECONDS:
                self.peak = max(self.peak, memory_in_use(caps["memory"]))
                measured = time.monotonic()
            used = {
                "memory": self.peak,
                "output": max(capture.size for capture in self.captures),
                "time": time.monotonic() - self.started if self.code is None else 0,
            }
            cap = next((name for name in used if used[name] > caps[name]), "")
            if cap or self.code is not None or ORDERS in ready:
                return cap

    def reap(self) -> bool:
        """Collect the dead, whose peak the kernel knows. Returns whether a child is left."""
        try:
            while (dead := os.wait4(-1, os.WNOHANG))[0]:
                pid, status, usage = dead
                self.peak = max(self.peak, usage.ru_maxrss * (1024 if LINUX else 1))
                if pid == self.child.pid:
                    code = self.child.returncode = os.waitstatus_to_exitcode(status)
                    self.code = 128 - code if code < 0 else code
        except ChildProcessError:
            return False
        return True

    def end(self, grace: float) -> None:
        if LINUX and not self.reap():
            return
        deadline = time.monotonic() + grace
        send(family(), signal.SIGTERM)
        while (processes := family()) and time.monotonic() < deadline + GIVE_UP_SECONDS:
            if time.monotonic() >= deadline:
                send(processes, signal.SIGKILL)
            time.sleep(RETRY_SECONDS)
            self.reap()


def execute(order: dict[str, Any], wakeup: int) -> tuple[Any, ...]:
    """The fields of `Finished`."""
    captures = [Capture(log) for log in order["logs"]]
    try:
        job = Job(order, captures)
    except (OSError, ValueError) as error:
        os.write(captures[-1].sink, str(error)[:500].encode(errors="replace"))
        code = 127 if isinstance(error, FileNotFoundError) else 126
        return code, 0, 0, "", *map(Capture.close, captures)
    cap = job.wait(order["caps"], wakeup)
    seconds = time.monotonic() - job.started
    job.end(GRACE_SECONDS if cap == "time" else 0)
    code = 128 + signal.SIGKILL if job.code is None else job.code
    return code, seconds, job.peak, cap, *map(Capture.close, captures)


def main() -> None:
    if LINUX:
        import ctypes

        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    wakeup, alarm = os.pipe()
    os.set_blocking(alarm, False)
    signal.set_wakeup_fd(alarm, warn_on_full_buffer=False)
    # Only the caller decides when to stop. A handler, unlike SIG_IGN, is not inherited.
    for number in (signal.SIGCHLD, signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_signal: None)
    with suppress(BrokenPipeError):
        for line in sys.stdin:
            print(json.dumps(execute(json.loads(line), wakeup)), flush=True)


if __name__ == "__main__":
    main()
