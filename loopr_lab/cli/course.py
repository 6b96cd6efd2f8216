"""The commands of learners and instructors: lab, solve, progress and classroom."""

import os
import platform
import sys
from pathlib import Path
from typing import get_args

from loopr_lab.cli.call import Call
from loopr_lab.course.install import MANIFEST, copy_course, solve_course
from loopr_lab.course.kit.notebooks import before_save, notebook_name, path_with_this_python
from loopr_lab.course.kit.progress import (
    export_progress,
    progress_path,
    read_progress,
    reset_progress,
)
from loopr_lab.errors import InputError
from loopr_lab.language import Language, _, current_language, set_language

DEFAULT_FOLDER = Path("loopr-course")
FIRST_LESSON = "00_start_here"


def lab(call: Call) -> int:
    _add_folder(call)
    _add_language(call)
    call.add_argument(
        "--no-launch", action="store_true", help=_("copy, and do not open JupyterLab")
    )
    call.add_argument(
        "--with-outputs",
        action="store_true",
        help=_("copy the saved results too, for nbval and demos"),
    )
    call.epilog = _(
        "Options after -- go to JupyterLab, as in: loopr lab -- --no-browser --port 8900"
    )
    ours = call.argv.index("--") if "--" in call.argv else len(call.argv)
    call.argv, jupyter_options = call.argv[:ours], call.argv[ours + 1 :]
    args = call.parse()

    set_language(language := args.language or _language_of(args.folder))
    copied = copy_course(args.folder, language, with_outputs=args.with_outputs)
    print(
        _(
            "The course is in {folder}. Files copied: {count}.",
            folder=args.folder,
            count=len(copied.written),
        )
    )
    for name in copied.kept:
        print(_("Kept your {name}", name=name))
    for name in copied.new_editions:
        print(_("That lesson has changed since you worked on it. Go on in {name}", name=name))
    if not args.no_launch:
        sys.stdout.flush()
        os.chdir(args.folder)
        env = {**os.environ, "PATH": path_with_this_python(), "LOOPR_LANGUAGE": language}
        os.execve(sys.executable, [*jupyter_command(language), *jupyter_options], env)
    return 0


def jupyter_command(language: Language) -> list[str]:
    under_wsl = "microsoft" in platform.release().lower()  # its browser cannot open Linux's files
    return [
        *(sys.executable, "-P", "-m", "jupyterlab"),
        "--ip=127.0.0.1",
        "--allow-root",  # containers and new WSL systems have no other user
        f"--ServerApp.root_dir={Path.cwd()}",
        # Not a login shell, which would reset PATH and lose `loopr`.
        f"--ServerApp.terminado_settings=shell_command={os.environ.get('SHELL') or 'sh'}",
        f"--ServerApp.use_redirect_file={not under_wsl}",
        f"--LabApp.default_url=/lab/tree/notebooks/{notebook_name(FIRST_LESSON, language)}",
        f"--FileContentsManager.pre_save_hook={before_save.__module__}.{before_save.__name__}",
    ]


def solve(call: Call) -> int:
    call.add_argument("folder", metavar="DIR", type=Path, help=_("a new or empty folder"))
    _add_language(call)
    args = call.parse()
    set_language(language := args.language or current_language())
    for lesson, count in solve_course(args.folder, language).items():
        print(_("{lesson}: {count} solved", lesson=lesson, count=count))
    return 0


def progress(call: Call) -> int:
    _add_folder(call)
    action = call.add_mutually_exclusive_group()
    action.add_argument("--export", metavar="NAME", help=_("write a file for your instructor"))
    action.add_argument("--reset", action="store_true", help=_("start again, and keep a backup"))
    args = call.parse()

    set_language(_language_of(args.folder))
    if not (notebooks := args.folder / "notebooks").is_dir():
        raise InputError(
            _(
                "{folder} is not a copy of the course: it has no notebooks folder",
                folder=args.folder,
            )
        )
    path = progress_path(notebooks)
    if args.export is not None:
        print(_("Wrote {path}", path=export_progress(path, args.export)))
    elif args.reset and (backup := reset_progress(path)):
        print(_("Progress is reset. The old file is {backup}", backup=backup))
    elif args.reset:
        print(_("No progress to reset."))
    else:
        for score in read_progress(path).scores():
            name, quiz, exercises, state = score.row()
            print(
                f"{name:<32}",
                _("quiz {quiz}  exercises {exercises}", quiz=quiz, exercises=exercises),
                "",
                state,
            )
    return 0


def classroom(call: Call) -> int:
    call.add_argument("folder", metavar="FOLDER", type=Path, help=_("the learners' exports"))
    call.add_argument(
        "--plot", metavar="FILE", type=Path, help=_("default: FOLDER/most-missed.png")
    )
    args = call.parse()
    from loopr_lab.course.classroom import read_class

    report = read_class(args.folder)
    plot, chart = args.plot or args.folder / "most-missed.png", report.plot_missed()
    chart.save(plot)
    print(report.table.rename(columns=_).to_string(index=False))
    for problem in report.skipped:
        print(_("Skipped: {problem}", problem=problem))
    print(chart.alt, _("Wrote {path}", path=plot), sep="\n")
    return 0


def _add_folder(call: Call) -> None:
    around = (
        folder for folder in (Path.cwd(), *Path.cwd().parents) if (folder / MANIFEST).exists()
    )
    call.add_argument(
        "folder",
        metavar="DIR",
        type=_course_folder,
        nargs="?",
        default=next(around, DEFAULT_FOLDER),
        help=_("your copy of the course (default: the one that you are in, or else loopr-course)"),
    )


def _course_folder(text: str) -> Path:
    """JupyterLab's terminal opens in a copy's `notebooks`, where `.` means that copy."""
    inside = Path(text).resolve()
    is_in_a_copy = inside.name == "notebooks" and (inside.parent / MANIFEST).exists()
    return inside.parent if is_in_a_copy else Path(text)


def _add_language(call: Call) -> None:
    call.add_argument(
        "--language", choices=get_args(Language), help=_("English or Brazilian Portuguese")
    )


def _language_of(folder: Path) -> Language:
    """A copy that was made in Portuguese goes on in Portuguese."""
    made_in_portuguese = (folder / "notebooks" / notebook_name(FIRST_LESSON, "pt")).exists()
    in_english_too = (folder / "notebooks" / notebook_name(FIRST_LESSON, "en")).exists()
    return "pt" if made_in_portuguese and not in_english_too else current_language()
