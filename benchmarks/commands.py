"""Every `loopr` command as a whole process, on a small input and a large one."""

import json
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import EXAMPLE, V1, V2, approved_loop, seconds
from loopr_lab.course.install import copy_course
from loopr_lab.course.kit.content import lesson_names, load_content
from loopr_lab.course.lessons.headless_loop.practice import HONEST, Practice
from loopr_lab.longrun import events
from loopr_lab.promotion import Loop

HEADER = ("Command", "Small, s", "Large, s", "Large is")
VERDICT = (
    f"verdict . --csv {shlex.quote(str(EXAMPLE))} --from 2026-05-04 --to 2026-07-26 "
    "--metric resposta --min-n 212 --guard reclamou:0.01 --guard optout:0.005"
)
PLAN = "plan --metric m --baseline 0.2 --base-rate g:0.01 --target {} --weekly {}"


def timed(command: str, template: Path) -> str:
    """Seconds for `loopr COMMAND`, each time in a fresh copy of `template`."""
    here = template.with_name("here")

    def copy() -> None:
        shutil.rmtree(here, ignore_errors=True)
        shutil.copytree(template, here, symlinks=True)

    def run() -> None:
        words = [sys.executable, "-m", "loopr_lab", *shlex.split(command)]
        subprocess.run(words, cwd=here, check=True, capture_output=True)

    return f"{seconds(run, copy):.2f}"


def promotion(folder: Path) -> Iterator[tuple[str, ...]]:
    loops = [approved_loop(folder / f"loop-{n}", n).folder for n in (0, 10_000)]
    commands = (
        f"candidate . {shlex.quote(str(V1))}",
        VERDICT,
        "card . --hypothesis h",
        "decide . approved --by me",
        "status .",
        "promote .",
        "rollback . --reason r",
    )
    for command in commands:
        name = command.split()[0]
        for loop in loops if name == "rollback" else ():
            Loop(loop).promote()
        yield f"`{name}`", *(timed(command, loop) for loop in loops), "10,000 ledger lines"


def run_folders(root: Path, count: int) -> Path:
    for number in range(count):
        (run := root / f"project-{number}/longrun/run").mkdir(parents=True)
        (run / "loop.env").touch()
        events.record(run, "ended", ending="done", exit_code=0)
    return root


def exports(folder: Path, count: int) -> Path:
    folder.mkdir()
    quizzes = {name: load_content(name).quiz for name in lesson_names()}
    for n in range(count):
        tries = {name: {key: [n % 3 > 0, True] for key in quiz} for name, quiz in quizzes.items()}
        lessons = {name: {"tries": tried} for name, tried in tries.items()}
        export = {"format": 1, "learner": f"learner {n}", "lessons": lessons}
        (folder / f"{n}.json").write_text(json.dumps(export))
    return folder


def measure(folder: Path) -> Iterator[tuple[str, ...]]:
    (empty := folder / "empty").mkdir()
    copy_course(folder / "course")
    practice = Practice(folder / "practice")
    practice.configure(AGENT_CMD=shlex.quote(str(practice.program(HONEST))))
    run = practice.run_folder.relative_to(practice.project)
    small_only = {
        "--help": empty,
        "lab . --no-launch": empty,
        "progress .": folder / "course",
        f"init . --v1 {shlex.quote(str(V1))} --candidate {shlex.quote(str(V2))}": empty,
        "new-run . task": practice.project,
        f"run {run}": practice.project,
        "schedule --root .": empty,
    }
    for command, template in small_only.items():
        yield f"`{command.split()[0]}`", timed(command, template), "", ""
    practice.configure(MEMORY_DIR=str(folder / "memory"))
    practice.run(HONEST, show=False)
    yield "`status`, a run", timed(f"status {run}", practice.project), "", ""
    yield "`learn`", timed(f"learn {run} --proposer 'echo []'", practice.project), "", ""
    plans = (PLAN.format(0.29, 50), PLAN.format(0.2005, 2_000_000))
    yield "`plan`", *(timed(plan, empty) for plan in plans), "10 million rows an arm"
    yield from promotion(folder)
    roots = (run_folders(folder / f"root-{n}", n) for n in (1, 1000))
    yield "`watch`", *(timed("watch --root .", root) for root in roots), "1,000 runs"
    classes = (exports(folder / f"class-{n}", n) for n in (20, 1000))
    yield "`classroom`", *(timed("classroom .", each) for each in classes), "1,000 exports"
