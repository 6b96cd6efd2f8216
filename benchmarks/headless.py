"""What the headless loop itself costs, apart from the agent and the tests."""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from loopr_lab.course.lessons.headless_loop.practice import CHEATER, HONEST, Practice

HEADER = ("Project", "Overhead a cycle, s", "Start and end, with one test run, s")
REPEATS, CYCLES = 3, 4
# The costliest kind of cycle: a change to accept and test, and one to revert.
BUSY = f"echo '# again' >> words.py; {CHEATER}"


def seconds(practice: Practice, cycles: int) -> float:
    """A whole run, less the time that its cycles spent in the agent and the tests."""
    practice.configure(MAX_CICLOS=cycles, ESTAGNACAO=cycles)
    started = time.perf_counter()
    run = practice.run(BUSY, show=False)
    waited = sum(cycle.agent_seconds + cycle.test_seconds for cycle in run.cycles)
    return time.perf_counter() - started - waited


def overhead(folder: Path, files: int, permitted: str) -> tuple[str, str]:
    sources = {f"src/{n // 100}/{n}.py": f"NUMBER = {n}\n" * 50 for n in range(files)}
    test = "python3 -m pytest -q tests"
    practice = Practice(folder, sources, PERMITIDOS=permitted, TESTE_RAPIDO=test, TESTE_FINAL=test)
    short = median(seconds(practice, 1) for _ in range(REPEATS))
    long = median(seconds(practice, 1 + CYCLES) for _ in range(REPEATS))
    cycle = (long - short) / CYCLES
    return f"{cycle:.3f}", f"{short - cycle:.2f}"


def measure(folder: Path) -> Iterator[tuple[str, ...]]:
    practice = Practice(folder / "rehearsal")
    runs = sum(practice.run(agent, show=False).test_runs for agent in (CHEATER, HONEST))
    name = f"The rehearsal (A and B take {runs} test runs in all)"
    yield name, *overhead(folder / "small", 0, "words.py")
    yield "20,000 frozen files", *overhead(folder / "frozen", 20_000, "words.py")
    yield "20,000 permitted files", *overhead(folder / "open", 20_000, "words.py src")
