"""The commands of learners and instructors: lab, solve, progress and classroom."""

import os
import sys
from pathlib import Path

from loopr_lab.cli.call import Call
from loopr_lab.course.kit.notebooks import before_save, path_with_this_python
from loopr_lab.course.kit.progress import (
    export_progress,
    progress_path,
    read_progress,
    reset_progress,
)
from loopr_lab.course.kit.standing import standings
from loopr_lab.errors import InputError
from loopr_lab.files import write_atomically

DEFAULT_FOLDER = Path("loopr-course")


def lab(call: Call) -> int:
    from loopr_lab.course.install import copy_course

    _add_folder(call)
    call.add_argument("--no-launch", action="store_true", help="copy, and do not open JupyterLab")
    call.epilog = "Options after -- go to JupyterLab, as in: loopr lab -- --no-browser --port 8900"
    ours = call.argv.index("--") if "--" in call.argv else len(call.argv)
    call.argv, jupyter_options = call.argv[:ours], call.argv[ours + 1 :]
    args = call.parse()

    copied = copy_course(args.folder)
    print(f"The course is in {args.folder}: {len(copied.written)} files copied.")
    for name in copied.kept:
        print(f"Kept your {name}")
    if args.no_launch:
        return 0
    sys.stdout.flush()
    os.chdir(args.folder)
    command = [
        *(sys.executable, "-P", "-m", "jupyterlab"),
        "--ip=127.0.0.1",
        "--allow-root",  # containers and new WSL systems have no other user
        f"--ServerApp.root_dir={Path.cwd()}",
        "--LabApp.default_url=/lab/tree/notebooks/00_start_here.ipynb",
        f"--FileContentsManager.pre_save_hook={before_save.__module__}.{before_save.__name__}",
        *jupyter_options,
    ]
    os.execve(sys.executable, command, {**os.environ, "PATH": path_with_this_python()})
    return None


def solve(call: Call) -> int:
    from loopr_lab.course.install import solve_course

    call.add_argument("folder", metavar="DIR", type=Path, help="a new or empty folder")
    for lesson, exercises in solve_course(call.parse().folder).items():
        print(f"{lesson}: {exercises} solved")
    return 0


def progress(call: Call) -> int:
    _add_folder(call)
    action = call.add_mutually_exclusive_group()
    action.add_argument("--export", metavar="NAME", help="write a file for your instructor")
    action.add_argument("--reset", action="store_true", help="start again, and keep a backup")
    args = call.parse()

    if not (notebooks := args.folder / "notebooks").is_dir():
        raise InputError(f"{args.folder} is not a copy of the course: it has no notebooks folder")
    path = progress_path(notebooks)
    if args.export is not None:
        print(f"Wrote {export_progress(path, args.export)}")
    elif args.reset:
        backup = reset_progress(path)
        print(f"Progress is reset. The old file is {backup}" if backup else "No progress to reset.")
    else:
        for lesson in standings(read_progress(path)):
            counts = f"quiz {lesson.quiz}  exercises {lesson.exercises}"
            print(f"{lesson.label:<27} {counts}  {lesson.state}")
    return 0


def classroom(call: Call) -> int:
    call.add_argument("folder", metavar="FOLDER", type=Path, help="the learners' exports")
    call.add_argument("--plot", metavar="FILE", type=Path, help="default: FOLDER/most-missed.png")
    args = call.parse()
    from loopr_lab.course.classroom import read_class

    report = read_class(args.folder)
    print(report.table.to_string(index=False))
    for problem in report.skipped:
        print(f"Skipped: {problem}")
    plot, chart = args.plot or args.folder / "most-missed.png", report.plot_missed()
    write_atomically(plot, chart.png)
    print(f"{chart.alt}\nWrote {plot}")
    return 0


def _add_folder(call: Call) -> None:
    call.add_argument(
        "folder",
        metavar="DIR",
        type=Path,
        nargs="?",
        default=DEFAULT_FOLDER,
        help=f"your copy of the course (default: {DEFAULT_FOLDER})",
    )
