"""The one process runner: caps on time, memory and output, and nothing left running."""

import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import inf
from pathlib import Path
from typing import Any, Self

from loopr_lab.errors import LooprError
from loopr_lab.language import _
from loopr_lab.supervisor import worker

# A git hook sets these, and they would point a command's git at another repository.
GIT_LOCATIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")

Argv = Sequence[str | os.PathLike[str]]


@dataclass(frozen=True)
class Finished:
    code: int  # As a shell gives it: 127 for a missing program, 128 + N after signal N.
    seconds: float
    peak: int  # Bytes of memory, over all of the command's processes.
    cap: str  # "time", "memory" or "output", if that cap ended it.
    output: str  # Past 1 MiB, only the start and the end.
    errors: str = ""  # Standard error, if it was asked for apart from the output.


class Supervisor:
    """Runs commands one at a time, through a worker process that outlives a killed caller.

    With a `name`, `end_survivors` can find the commands even if the worker was killed too.
    """

    def __init__(self, name: str = "") -> None:
        self.name = name or os.urandom(16).hex()
        self._worker: subprocess.Popen[bytes] | None = None

    def run(
        self,
        command: str | Argv,
        *,
        cwd: str | Path = ".",
        env: Mapping[str, str] | None = None,
        stdin: str = "",
        seconds: float = inf,
        memory: float = inf,
        max_output: float = inf,
        log: Path | None = None,
        errors_apart: bool = False,
    ) -> Finished:
        """Run a list of arguments, or a string in bash. `env` is the whole environment.

        When this returns or raises, even on an interrupt, none of its processes is alive.
        """
        folder = str(Path(cwd).absolute())
        variables = {**(os.environ if env is None else env), _marker(self.name): "1", "PWD": folder}
        order = {
            "argv": shell(command) if isinstance(command, str) else command,
            "cwd": folder,
            "env": {name: text for name, text in variables.items() if name not in GIT_LOCATIONS},
            "stdin": stdin,
            "caps": {"time": seconds, "memory": memory, "output": max_output},
            "logs": [log.absolute() if log else os.devnull, *[os.devnull] * errors_apart],
        }
        if log:
            log.write_bytes(b"")  # If it cannot be written, the error belongs here.
        try:
            return Finished(*self._ask(order))
        except BaseException:
            self.close()
            raise

    def start(self) -> "subprocess.Popen[bytes]":
        """The worker, which is started if it is not running yet."""
        self._worker = self._worker or subprocess.Popen(
            [sys.executable, "-P", worker.__file__, _marker(self.name)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        return self._worker

    def close(self) -> None:
        process, self._worker = self._worker, None
        if process:
            process.communicate()
            if process.returncode:
                end_survivors(self.name)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def _ask(self, order: dict[str, Any]) -> Any:
        process = self.start()
        orders, answers = process.stdin, process.stdout
        assert orders
        assert answers
        with suppress(BrokenPipeError):
            orders.write(json.dumps(order, default=os.fspath).encode() + b"\n")
            orders.flush()
        if not (answer := answers.readline()):
            raise LooprError(_("the process that enforces the caps was killed"))
        return json.loads(answer)


def run_once(command: str | Argv, **options: Any) -> Finished:
    """`Supervisor.run`, for a single command."""
    with Supervisor() as supervisor:
        return supervisor.run(command, **options)


def shell(command: str) -> list[str]:
    return [shutil.which("bash") or "sh", "-c", command]


def end_survivors(name: str) -> None:
    """Kill what an earlier supervisor of this name left alive."""
    deadline = time.monotonic() + worker.GIVE_UP_SECONDS
    while (survivors := worker.marked(_marker(name))) and time.monotonic() < deadline:
        worker.send(survivors, signal.SIGKILL)
        time.sleep(worker.RETRY_SECONDS)


def _marker(name: str) -> str:
    """A variable for each supervisor, so that one that runs inside another hides nothing."""
    return f"LOOPR_JOB_{hashlib.sha256(os.fsencode(name)).hexdigest()[:16]}"
