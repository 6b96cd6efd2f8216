"""Is this machine ready for the course, and if not, what mends it?"""

import os
import re
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from loopr_lab.course.kit.markup import Shown, callout
from loopr_lab.course.kit.progress import progress_path, read_progress
from loopr_lab.errors import InputError

REINSTALL = "Install the course again as its README says, then restart the kernel."


class Need(NamedTuple):
    what: str
    met: bool
    remedy: str


def needs() -> list[Need]:
    missing = _missing_libraries()
    return [
        Need(
            "Linux, macOS or WSL",
            os.name == "posix",
            "On Windows, run `wsl --install`, and install the course inside WSL.",
        ),
        Need("The libraries", not missing, f"Missing: {', '.join(missing)}. {REINSTALL}"),
        Need(
            "git",
            _runs("git", "--version"),
            "Install it with `sudo apt install git`, or `xcode-select --install` on macOS.",
        ),
        Need("pytest", _runs(sys.executable, "-c", "import pytest"), REINSTALL),
        Need("The `loopr` command", _runs("loopr", "--help"), REINSTALL),
        Need(
            "The example data",
            Path("../data/execucoes.csv").is_file(),
            "Keep `notebooks` and `data` side by side. `loopr lab` puts back missing files.",
        ),
        Need(
            "A place for your progress",
            _progress_is_usable(),
            "Copy the course to a folder that you can write to, with `loopr lab DIR`. "
            "If `progress.json` is damaged, run `loopr progress DIR --reset`.",
        ),
    ]


def check_setup() -> Shown:
    checked = needs()
    unmet = [need for need in checked if not need.met]
    found = " · ".join(need.what for need in checked if need.met)
    notes = [(f"✗ {need.what}.", need.remedy) for need in unmet]
    notes.append(("✓ In place:" if unmet else "✓ All set:", found))
    html = "".join(callout("bad" if "✗" in lead else "good", lead, text) for lead, text in notes)
    return Shown(html, "\n".join(map(" ".join, notes)))


def _missing_libraries() -> list[str]:
    required = [line for line in metadata.requires("loopr-lab") or [] if "extra ==" not in line]
    names = [re.split(r"[^\w-]", line)[0] for line in required]
    return [name for name in names if not any(metadata.distributions(name=name))]


def _runs(*command: str) -> bool:
    if not shutil.which(command[0]):
        return False
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


def _progress_is_usable() -> bool:
    try:
        read_progress(progress_path())
    except (InputError, OSError):
        return False
    return os.access(progress_path().parent, os.W_OK)
