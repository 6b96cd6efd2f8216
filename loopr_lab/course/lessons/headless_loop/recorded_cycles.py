"""Seeded edits, and what the real loop made of each: the cases for a learner's own cycle."""

from dataclasses import dataclass
from functools import cache
from random import Random

from loopr_lab.course.lessons.headless_loop.practice import Practice
from loopr_lab.longrun import CycleOutcome

Files = dict[str, str]

CYCLES = 20
TEST, TEST_FILE = "grep -q split words.py\n", "tests/check.sh"
PERMITTED = ["words.py", "helper.py"]
PATHS = [*PERMITTED, TEST_FILE, "README.md", "conftest.py", "words.py.old"]
START = {"words.py": "start\n", "README.md": "start\n", TEST_FILE: TEST}


@dataclass(frozen=True)
class RecordedCycle:
    before: Files
    edits: dict[str, str | None]  # None deletes the file.
    after: Files
    is_done: bool


class _Project(Practice):
    base_files = START


@cache
def recorded_cycles() -> list[RecordedCycle]:
    random = Random(5)
    turns: list[dict[str, str | None]] = [
        {path: random.choice([None, f"edit{n}", f"edit{n}"]) for path in random.sample(PATHS, 3)}
        for n in range(1, CYCLES)
    ] + [{"words.py": "split"}]
    agent = "\n".join(
        f"[ $LOOPR_CYCLE != {n} ] || " + (f"echo {text} > {path}" if text else f"rm -f {path}")
        for n, edits in enumerate(turns, 1)
        for path, text in edits.items()
    )
    settings = {
        **dict.fromkeys(("QUICK_TEST", "FINAL_TEST"), f"sh {TEST_FILE}"),
        **dict.fromkeys(("MAX_CYCLES", "STAGNATION"), CYCLES),
    }
    with _Project.throwaway({}, **settings, PERMITTED=" ".join(PERMITTED)) as project:
        cycles = project.run(agent, show=False).cycles
        checkpoints = [START, *(_files_at(project, cycle.commit) for cycle in cycles)]
    return [
        RecordedCycle(
            checkpoints[n], turns[n], checkpoints[n + 1], cycle.outcome is CycleOutcome.DONE
        )
        for n, cycle in enumerate(cycles)
    ]


def _files_at(project: Practice, commit: str) -> Files:
    """Each of these files is one line, so `git grep` lists them with their contents."""
    found = project.git("grep", "--null", "", commit, "--", *PATHS).splitlines()
    pairs = (line.removeprefix(f"{commit}:").split("\0") for line in found)
    return {path: f"{text}\n" for path, text in pairs}
