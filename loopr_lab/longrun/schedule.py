"""Text for systemd and cron, with real paths. Nothing here enables anything."""

import hashlib
import os
import shlex
import sys
from collections.abc import Mapping
from datetime import time
from pathlib import Path

from loopr_lab.errors import InputError, Refused
from loopr_lab.files import typed_path, write_atomically
from loopr_lab.language import _
from loopr_lab.longrun.scaffold import state_folder
from loopr_lab.longrun.watchdog import ALERTS, IDLE_MINUTES

UNIT = "loopr-watch"
WATCH_EVERY_MINUTES = 10
WATCH_TIMEOUT = "5m"
GRACE = "2m"  # For a loop to save its work, between the TERM at its cap and the KILL.
CRON_COMMAND_LIMIT = 998
PASSED_ON = ("CODEX_BIN", "CODEX_HOME", "CLAUDE_CONFIG_DIR", "LOOPR_LANGUAGE")

SERVICE = """\
[Unit]
Description=LOOP-R Lab watchdog: alert on runs that stopped, died or went idle

[Service]
Type=oneshot
ExecStart={command}
"""
TIMER = f"""\
[Unit]
Description=Run the LOOP-R Lab watchdog every {WATCH_EVERY_MINUTES} minutes

[Timer]
OnCalendar=*:0/{WATCH_EVERY_MINUTES}

[Install]
WantedBy=timers.target
"""


def watch_units(
    root: Path, idle_minutes: float = IDLE_MINUTES, desktop: bool = False
) -> dict[str, str]:
    """A systemd user service that runs the watchdog, and its timer, by file name."""
    words = ["/usr/bin/env", *_variables(), *_watch_command(root, idle_minutes)]
    command = " ".join(map(_systemd_word, words + ["--desktop"] * desktop))
    return {f"{UNIT}.service": SERVICE.format(command=command), f"{UNIT}.timer": TIMER}


def watch_cron_line(root: Path, idle_minutes: float = IDLE_MINUTES) -> str:
    """The same as the timer, for a machine without systemd."""
    return _cron_line(f"*/{WATCH_EVERY_MINUTES} * * * *", root, _watch_command(root, idle_minutes))


def run_cron_line(run_folder: Path, at: time = time(2), hours: float = 4) -> str:
    """Start the loop every day at `at` until it is done, never twice at once, for `hours`.

    Whatever keeps it from starting goes to the alerts, even if Python itself is gone.
    """
    if not hours > 0:
        raise InputError(_("the hours must be above 0, which `timeout` takes to mean no limit"))
    command = _loopr(f"{hours:g}h", "schedule", "--now", str(run_folder.resolve()))
    return _cron_line(f"{at.minute} {at.hour} * * *", run_folder, command, f" 2>>{ALERTS}")


def write_units(units: Mapping[str, str], folder: Path) -> None:
    for name, text in units.items():
        if (path := folder / name).exists() and path.read_bytes() != text.encode():
            raise Refused(_("{path} exists and differs; move it away to get a new one", path=path))
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in units.items():
        write_atomically(folder / name, text)


def _watch_command(root: Path, idle_minutes: float) -> list[str]:
    options = ("--root", str(root.resolve()), "--idle-min", f"{idle_minutes:g}")
    return _loopr(WATCH_TIMEOUT, "watch", *options)


def _loopr(timeout: str, *arguments: str) -> list[str]:
    return ["timeout", "-k", GRACE, timeout, sys.executable, "-P", "-m", "loopr_lab", *arguments]


def _variables() -> list[str]:
    """What a scheduler does not set, from the shell that asks. No secret is among them."""
    variables = {"XDG_STATE_HOME": str(state_folder().parent)}
    for name in PASSED_ON:
        if value := os.environ.get(name):
            variables[name] = str(typed_path(value).absolute()) if os.sep in value else value
    return [f"{name}={value}" for name, value in variables.items()]


def _cron_line(when: str, subject: Path, command: list[str], errors: str = "") -> str:
    """It runs in the state folder. A PATH that the line has no room for is saved there."""
    folders = [folder for folder in dict.fromkeys(os.get_exec_path()) if folder.startswith(os.sep)]
    path = os.pathsep.join(folder for folder in folders if os.access(folder, os.X_OK))
    state, lock = _cron_words(str(state_folder())), f"cron-{_digest(subject.resolve())}.lock"
    # -o: a process that the job leaves behind does not keep the lock.
    job = _cron_words("flock", "-n", "-o", lock, *command)
    saved = f"cron-{_digest(path)}.path"
    for value in (_cron_words(path), f'"$(cat {saved})"'):
        export = f"export PATH={value} {_cron_words(*_variables())}"
        line = f"mkdir -p {state} && cd {state} && {export} && {job} >/dev/null{errors}"
        if len(line.encode()) <= CRON_COMMAND_LIMIT:
            if saved in value:
                write_units({saved: path}, state_folder())
            return f"{when} {line}"
    message = _(
        "cron takes commands of up to {limit} bytes, and this one has {size}; "
        "move the run or the virtual environment to a folder with a shorter name",
        limit=CRON_COMMAND_LIMIT,
        size=len(line.encode()),
    )
    raise InputError(message)


def _digest(name: str | Path) -> str:
    return hashlib.sha256(os.fsencode(name)).hexdigest()[:8]


def _systemd_word(word: str) -> str:
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "%": "%%", "$": "$$"})
    escaped = _schedulable(word).translate(escapes)
    return escaped if shlex.quote(word) == word else f'"{escaped}"'


def _cron_words(*words: str) -> str:
    """Quoted for sh, then for cron, which ends the command at a bare %."""
    # Crons disagree about two backslashes in a row, so empty quotes keep them apart.
    return " ".join(
        "\\%".join(shlex.quote(part).replace("\\", "\\''") for part in word.split("%"))
        for word in map(_schedulable, words)
    )


def _schedulable(word: str) -> str:
    if any(c < " " or "\ud800" <= c <= "\udfff" for c in word):
        raise InputError(
            _("a line break or other control character cannot be scheduled: {word!r}", word=word)
        )
    return word
