"""What the agent is told. Nothing here comes from a hidden test or a hidden score."""

from collections.abc import Iterable
from pathlib import Path

from loopr_lab.errors import InputError
from loopr_lab.files import read_text
from loopr_lab.language import _
from loopr_lab.learning import snapshot_of
from loopr_lab.longrun.judge import Trial
from loopr_lab.longrun.result import Cycle, CycleOutcome
from loopr_lab.longrun.scaffold import BLOCKED, IDEA
from loopr_lab.longrun.settings import Settings

IDEAS_TOLD, OUTPUT_CHARACTERS = 50, 3000
RULES = """\
---
This is cycle {number} of {settings.max_cycles}. The run folder is {folder}.
You may change only: {permitted}; and state.md and plan.md in the run folder.
You may also add new test files, but no conftest.py. Every other change is reverted.
These are frozen: {protected}.
The tests are run on a clean checkout, which has none of the git-ignored files that you make.
Check your work with: {settings.quick_test}
If the goal cannot be reached honestly, write the reason in {folder}/{blocked} and stop."""
SCORE_RULES = """\
Try one idea to make this score {settings.better}, with the tests passing: {settings.score}
Say the idea in one line, in {folder}/{idea}. It is kept only if its gain is beyond the noise."""


def read_task(run_folder: Path, settings: Settings) -> str:
    """prompt.md, and the memory as it is now: no cycle of this run can change either."""
    path = run_folder / "prompt.md"
    if not path.is_file() or not (task := read_text(path).strip()):
        raise InputError(_("{path} is missing or empty; say there what to do", path=path))
    memory = snapshot_of(settings.memory_dir) if settings.memory_dir else ""
    return f"{task}\n\n---\nNotes from earlier runs:\n{memory}" if memory else task


def briefing(task: str, settings: Settings, folder: str, number: int, news: list[str]) -> str:
    rules = (f"{RULES}\n{SCORE_RULES}" if settings.score else RULES).format(
        settings=settings,
        number=number,
        folder=folder,
        permitted=", ".join(settings.permitted),
        protected=", ".join(settings.protected),
        blocked=BLOCKED,
        idea=IDEA,
    )
    return "\n".join([task, "", rules, *news, ""])


def failing_output(trial: Trial) -> list[str]:
    output = trial.run.output[-OUTPUT_CHARACTERS:]
    return [] if trial.ok else ["The tests do not pass yet. Their output ends:", output]


def what_was_tried(cycles: Iterable[Cycle]) -> str:
    lines = [
        f"- {cycle.idea}: {cycle.outcome} ({cycle.reason})"
        + ("" if cycle.score is None else f", {cycle.score:.6g} against {cycle.best_score:.6g}")
        for cycle in cycles
        if cycle.idea and cycle.outcome in (CycleOutcome.KEPT, CycleOutcome.DISCARDED)
    ]
    return "\n".join(["What was tried:", *lines[-IDEAS_TOLD:]]) if lines else ""
