"""Each notebook under strict nbval as a whole process, then the whole course."""

import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from loopr_lab.course.install import copy_course
from loopr_lab.course.kit.content import lesson_names

HEADER = ("Run", "Seconds")


def once(folder: Path, *module_and_arguments: str) -> str:
    started = time.perf_counter()
    command = [sys.executable, "-m", *module_and_arguments]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return f"{time.perf_counter() - started:.1f}"


def measure(folder: Path) -> Iterator[tuple[str, ...]]:
    copy_course(folder, with_outputs=True)
    for name in lesson_names():
        yield f"`{name}`", once(folder, "pytest", "--nbval", f"notebooks/{name}.ipynb")
    yield "All lessons, one after another", once(folder, "pytest", "--nbval", "notebooks")
    in_pairs = ("-n", "2", "--dist", "loadscope")
    yield "All lessons, two at a time", once(folder, "pytest", "--nbval", *in_pairs, "notebooks")
    yield "`loopr solve`", once(folder, "loopr_lab", "solve", "solved")
