"""Is this machine ready for the course, and if not, what mends it?"""

import os
import re
import shutil
import subprocess
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from loopr_lab.course.kit.markup import Shown, callout
from loopr_lab.course.kit.progress import progress_path, read_progress
from loopr_lab.errors import InputError
from loopr_lab.language import _

LEAST_GIT = (2, 32)  # the first that GIT_CONFIG_GLOBAL keeps away from your own settings


class Need(NamedTuple):
    what: str
    met: bool
    remedy: str


def needs() -> list[Need]:
    missing = ", ".join(_missing_libraries())
    reinstall = _("Install the course again as its README says, then restart the kernel.")
    return [
        Need(
            _("Linux, macOS or WSL"),
            os.name == "posix",
            _("On Windows, run `wsl --install`, and install the course inside WSL."),
        ),
        Need(
            _("The libraries"), not missing, _("Missing: {names}.", names=missing) + " " + reinstall
        ),
        Need(
            _("git {version} or newer", version=".".join(map(str, LEAST_GIT))),
            _git_version() >= LEAST_GIT,
            _("Install it with `sudo apt install git`, or `xcode-select --install` on macOS."),
        ),
        Need(_("The `loopr` command"), bool(_output("loopr", "--help")), reinstall),
        Need(
            _("The example data"),
            Path("../data/execucoes.csv").is_file(),
            _("Keep `notebooks` and `data` side by side. `loopr lab` puts back missing files."),
        ),
        Need(
            _("A place for your progress"),
            _progress_is_usable(),
            _(
                "Copy the course to a folder that you can write to, with `loopr lab DIR`. "
                "If `progress.json` is damaged, run `loopr progress DIR --reset`."
            ),
        ),
    ]


def check_setup() -> Shown:
    checked = needs()
    unmet = [need for need in checked if not need.met]
    found = " · ".join(need.what for need in checked if need.met)
    notes = [(f"✗ {need.what}.", need.remedy) for need in unmet]
    notes.append((_("✓ In place:") if unmet else _("✓ All set:"), found))
    html = "".join(callout("bad" if "✗" in lead else "good", lead, text) for lead, text in notes)
    return Shown(html, "\n".join(map(" ".join, notes)))


def _missing_libraries() -> list[str]:
    required = [line for line in metadata.requires("loopr-lab") or [] if "extra ==" not in line]
    names = [re.split(r"[^\w-]", line)[0] for line in required]
    return [name for name in names if not any(metadata.distributions(name=name))]


def _git_version() -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", _output("git", "--version"))))


def _output(*command: str) -> str:
    if not shutil.which(command[0]):
        return ""
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def _progress_is_usable() -> bool:
    try:
        read_progress(progress_path())
    except (InputError, OSError):
        return False
    return os.access(progress_path().parent, os.W_OK)
