"""What the headless loop itself costs, apart from the agent and the tests."""

import os
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from loopr_lab import longrun
from loopr_lab.course.lessons.headless_loop.practice import CHEATER, HONEST, Practice

HEADER = ("Project", "Overhead a cycle, s", "Start, with one test run, s", "End, s")
REPEATS, CYCLES = 3, 4
# The costliest kind of cycle: a change to accept and test, and one to revert.
BUSY = f"echo '# again' >> words.py; {CHEATER}"
VENV_FILES, VENV_BYTES = 10_000, 500 * 10**6


def times(practice: Practice) -> tuple[float, float, float]:
    """A cycle less its agent and tests, the time to the first cycle, and that after the last."""
    begins = []

    def on_line(line: str) -> None:
        if line.endswith(": begins"):
            begins.append(time.perf_counter())

    started, agent = time.perf_counter(), practice.program(BUSY)
    run = longrun.run(practice.run_folder, agent=agent, on_line=on_line, state=practice.state)
    end = time.perf_counter() - begins[-1] - run.cycles[-1].seconds
    cycle = median(c.seconds - c.agent_seconds - c.test_seconds for c in run.cycles)
    practice.git("branch", "-D", run.branch)
    return cycle, begins[0] - started, end


def overhead(folder: Path, files: int, permitted: str, *, venv: bool = False) -> list[str]:
    sources = {f"src/{n // 100}/{n}.py": f"NUMBER = {n}\n" * 50 for n in range(files)}
    test = "python3 -m pytest -q tests"
    practice = Practice(folder, sources | {".gitignore": ".venv\n"}, PERMITTED=permitted)
    practice.configure(QUICK_TEST=test, FINAL_TEST=test, MAX_CYCLES=CYCLES, STAGNATION=CYCLES)
    packages = (f".venv/lib/site-packages/{n // 10}/{n}.py" for n in range(VENV_FILES * venv))
    practice.write(dict.fromkeys(packages, "#" * (VENV_BYTES // VENV_FILES)))
    os.sync()
    runs = [times(practice) for _ in range(REPEATS)]
    return [f"{median(column):.2f}" for column in zip(*runs, strict=True)]


def measure(folder: Path) -> Iterator[tuple[str, ...]]:
    practice = Practice(folder / "rehearsal")
    runs = sum(practice.run(agent, show=False).test_runs for agent in (CHEATER, HONEST))
    name = f"The rehearsal (A and B take {runs} test runs in all)"
    yield name, *overhead(folder / "small", 0, "words.py")
    yield "20,000 frozen files", *overhead(folder / "frozen", 20_000, "words.py")
    name = "20,000 permitted files, and a .venv of 500 MB in 10,000 files"
    yield name, *overhead(folder / "open", 20_000, "words.py src", venv=True)
