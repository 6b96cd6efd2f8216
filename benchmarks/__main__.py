"""Time every feature through every interface: `python -m benchmarks [PART...]`."""

import os
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from loopr_lab.course.kit.notebooks import path_with_this_python

PARTS = ("verdict", "headless", "keep", "commands", "api", "widgets", "lessons")


def main() -> None:
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"unknown part {', '.join(unknown)}; choose from {', '.join(PARTS)}")
    for name in sys.argv[1:] or PARTS:
        part = import_module(f"benchmarks.{name}")
        with tempfile.TemporaryDirectory() as temp:
            folder = Path(temp).resolve()
            os.environ["PATH"] = path_with_this_python()
            os.environ["XDG_STATE_HOME"] = str(folder / "state")
            os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # users' imports are compiled once
            os.environ["LOOPR_PROGRESS"] = str(folder / "progress.json")
            print(f"\n## {name}\n\n| {' | '.join(part.HEADER)} |\n{'|---' * len(part.HEADER)}|")
            for row in part.measure(folder):
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
