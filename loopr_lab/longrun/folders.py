"""Listing, reading and removing what an agent or a test may have left in any state."""

import os
import shutil
import stat
import subprocess
from contextlib import suppress
from pathlib import Path

READ_BYTES, REMOVAL_SECONDS = 2**20, 1
FILE_CLOCK_LAG = 0.01  # Files are stamped by a coarser clock than time.time().


def scan(root: Path, below: str = "") -> dict[str, os.stat_result]:
    """Everything in `root`/`below`, by its path from `root`, except the top's .git."""
    found, pending = {}, [f"{below}/" if below else ""]
    while pending:
        folder = pending.pop()
        with suppress(OSError), os.scandir(f"{root}/{folder}") as entries:
            for entry in entries:
                if (path := folder + entry.name) != ".git":
                    found[path] = entry.stat(follow_symlinks=False)
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(f"{path}/")
    return found


def is_plain_file(path: Path) -> bool:
    return os.access(path, os.R_OK) and stat.S_ISREG(path.lstat().st_mode)


def read_plain_file(path: Path) -> bytes | None:
    if not is_plain_file(path):
        return None
    with path.open("rb") as file:
        return file.read(READ_BYTES)


def remove(path: Path) -> None:
    """Remove whatever is at `path`, even a folder that was made read-only."""
    if not os.path.lexists(path):
        return
    if path.is_symlink() or not path.is_dir():
        unlock(path.parent)
        path.unlink()
        return
    shutil.rmtree(path, ignore_errors=True)
    if path.exists():
        unlock(path.parent)
        unlock(path)
        for child in path.iterdir():
            remove(child)
        path.rmdir()


def remove_in_background(folders: list[Path]) -> None:
    """Some disks take a minute over a large copy, and nobody should wait for that."""
    doomed = [
        folder.rename(f"{folder}.removed-{os.urandom(4).hex()}")
        for folder in folders
        if folder.exists()
    ]
    script = 'exec >/dev/null 2>&1; rm -rf "$@" || { chmod -R u+rwX "$@"; rm -rf "$@"; }'
    process = subprocess.Popen(["sh", "-c", script, "sh", *doomed], start_new_session=True)
    with suppress(subprocess.TimeoutExpired):
        process.wait(REMOVAL_SECONDS)


def unlock(folder: Path) -> None:
    if not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
        with suppress(OSError):
            folder.chmod(0o755)
