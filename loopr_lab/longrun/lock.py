"""One loop per run folder.

This is a POSIX record lock, not `flock`: it can be tested without being taken, and no child
inherits it. It belongs to the whole process, so `_held` keeps the process's own threads apart.
"""

import hashlib
import os
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from loopr_lab.errors import LooprError
from loopr_lab.language import _

# Named by no variable, since cron, systemd and a shell each set different ones.
LOCKS = Path(f"/var/tmp/loopr-{os.getuid()}")

_held: set[Path] = set()
_turn = threading.Lock()
os.register_at_fork(after_in_child=_held.clear)


class AlreadyRunning(LooprError):
    """Another loop holds the run folder's lock."""

    def __str__(self) -> str:
        return _("another loop is already running in this folder")


@contextmanager
def hold(run_folder: Path) -> Iterator[None]:
    """Hold the run folder's lock, or raise AlreadyRunning without waiting."""
    LOCKS.mkdir(mode=0o700, exist_ok=True)
    if LOCKS.lstat().st_uid != os.getuid():
        raise LooprError(_("{folder} belongs to another user; have it removed", folder=LOCKS))
    path = _lock_file(run_folder)
    with _turn:
        if path in _held:
            raise AlreadyRunning
        file = _take(path)
        _held.add(path)
    try:
        yield
    finally:
        with _turn, file:
            if path in _held:  # Not so in a forked child.
                _held.remove(path)
                path.unlink(missing_ok=True)


def is_running(run_folder: Path) -> bool:
    """Whether a loop holds the lock. Takes nothing and writes nothing."""
    path = _lock_file(run_folder)
    with _turn:
        # Checked first: closing the file would release this process's own lock.
        if path in _held:
            return True
        with suppress(FileNotFoundError), path.open("rb") as file:
            return _is_busy(file, os.F_TEST)
    return False


def _take(path: Path) -> BinaryIO:
    while True:
        file = path.open("wb")
        if _is_busy(file, os.F_TLOCK):
            file.close()
            raise AlreadyRunning
        if os.fstat(file.fileno()).st_nlink:
            return file
        file.close()  # Its last holder removed it just after we opened it.


def _lock_file(run_folder: Path) -> Path:
    # Some file systems take either letter case, and either encoding of an accent, as one name.
    name = unicodedata.normalize("NFC", os.path.realpath(run_folder)).casefold()
    return LOCKS / hashlib.sha256(os.fsencode(name)).hexdigest()


def _is_busy(file: BinaryIO, request: int) -> bool:
    try:
        os.lockf(file.fileno(), request, 0)
    except (BlockingIOError, PermissionError):
        return True
    return False
