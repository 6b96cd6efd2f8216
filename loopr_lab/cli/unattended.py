"""`loopr watch` and `loopr schedule`."""

import argparse
import html
import shutil
import subprocess
import sys
from contextlib import suppress
from datetime import datetime, time
from math import inf
from pathlib import Path

from loopr_lab import longrun
from loopr_lab.cli.call import Call
from loopr_lab.errors import InputError, LooprError
from loopr_lab.files import typed_path
from loopr_lab.language import _, one_line
from loopr_lab.longrun import events, watchdog
from loopr_lab.longrun import schedule as scheduling
from loopr_lab.longrun.diagnosis import Health, diagnose
from loopr_lab.longrun.scaffold import existing_folder
from loopr_lab.numbers import read_number

PUBLISHED_ROOT = "~/projetos"
UNIT_FOLDER = "~/.config/systemd/user"
CANNOT_START = 4


def watch(call: Call) -> int:
    _add_watch_options(call)
    call.add_argument(
        "--dry-run", "--seco", action="store_true", help=_("list every problem, and write nothing")
    )
    call.add_argument(
        "--close", metavar="RUN_FOLDER", help=_("stop watching this run, and starting it")
    )
    args = call.parse()
    if args.close:
        folder = _run_folder(args.close)
        if not args.dry_run:
            events.record(folder, "closed", closed=True)
            print(_("closed until you run it again: {folder}", folder=folder))
        return 0
    root = _root(args.root)
    found = watchdog.watch(root, args.idle_min, dry_run=args.dry_run)
    lines = [*map(watchdog.alert_line, found.problems if args.dry_run else found.alerts)]
    print(*lines, found.summary(), sep="\n")
    if not found.runs:
        _warn_of_no_runs(call, root)
    if args.desktop and lines and not args.dry_run:
        _notify(call, lines)
    return 0


def schedule(call: Call) -> int:
    call.add_argument("run_folder", nargs="?", help=_("also give a cron line that starts this run"))
    call.add_argument("--at", type=_time, default="02:00", help=_("when, each day (02:00)"))
    call.add_argument("--hours", type=_amount, default=4, help=_("its time cap (4)"))
    _add_watch_options(call)
    call.add_argument(
        "--write",
        nargs="?",
        const=UNIT_FOLDER,
        metavar="DIR",
        help=_("write the systemd units to DIR ({folder})", folder=UNIT_FOLDER),
    )
    call.add_argument(
        "--now", metavar="RUN_FOLDER", help=_("what the cron line calls: run it, unless it is done")
    )
    args = call.parse()
    if args.now:
        return _start_unless_done(typed_path(args.now).resolve())
    run = _run_folder(args.run_folder) if args.run_folder else None
    root = _root(args.root or (run and run.parent.parent.parent))

    units = scheduling.watch_units(root, args.idle_min, args.desktop)
    watch_line = scheduling.watch_cron_line(root, args.idle_min)
    run_line = run and scheduling.run_cron_line(run, args.at, args.hours)
    folder = typed_path(args.write or UNIT_FOLDER).absolute()
    if args.write:
        scheduling.write_units(units, folder)
    for name, text in units.items():
        path = folder / name
        print("#", _("Written: {path}", path=path) if args.write else f"{path}\n{text}")
    print("#", _("Nothing is enabled. With both files in {folder}, type:", folder=UNIT_FOLDER))
    print("#   systemctl --user daemon-reload")
    print(f"#   systemctl --user enable --now {scheduling.UNIT}.timer")
    print("\n#", _("For `crontab -e`: without systemd, the watchdog"), end=f"\n{watch_line}\n")
    if run_line:
        print("\n#", _("For `crontab -e`: the run, every day until done"), end=f"\n{run_line}\n")

    watched = [folder.resolve() for folder in root.glob(watchdog.RUN_FOLDERS)]
    if not watched:
        _warn_of_no_runs(call, root)
    elif run and run not in watched:
        _warn(call, _("a watchdog on {root} will not see {run}", root=root, run=run))
    for program in ("flock", "timeout"):
        if not shutil.which(program):
            _warn(call, _("install {program} first", program=program))
    return 0


def _start_unless_done(folder: Path) -> int:
    """The cron line sends standard error to the alerts, so a failure is worded as one."""
    try:
        found = diagnose(_run_folder(folder), inf)
        improves = (
            found.run and found.run.ending == longrun.Ending.IMPROVED and not found.run.closed
        )
        if found.health == Health.FINISHED and not improves:
            print(_("{folder} is done, so no agent was started", folder=folder))
            return 0
        return longrun.run(folder, on_line=print).exit_code
    except (LooprError, OSError) as error:
        line = _("the scheduled run could not start or go on: {reason}", reason=error)
        print(
            one_line(f"{datetime.now():%F %T} {Health.STOPPED} {folder}: {line}"), file=sys.stderr
        )
        return CANNOT_START


def _add_watch_options(call: Call) -> None:
    call.add_argument(
        "--root",
        "--raiz",
        metavar="DIR",
        help=_("the folder that holds your projects (~/projetos if it exists, else this one)"),
    )
    call.add_argument(
        "--idle-min",
        "--ocioso-min",
        type=_amount,
        default=watchdog.IDLE_MINUTES,
        metavar="N",
        help=_("minutes without a change before a run is idle ({n})", n=watchdog.IDLE_MINUTES),
    )
    call.add_argument("--desktop", action="store_true", help=_("also alert through notify-send"))


def _root(given: str | Path | None) -> Path:
    published = typed_path(PUBLISHED_ROOT)
    return existing_folder(given or (published if published.is_dir() else "."))


def _run_folder(given: str | Path) -> Path:
    folder = existing_folder(given)
    if not (folder / "loop.env").is_file():
        raise InputError(_("{folder} is not a run folder: it has no loop.env", folder=folder))
    return folder


def _warn(call: Call, text: str) -> None:
    print(f"{call.prog}: {text}", file=sys.stderr)


def _warn_of_no_runs(call: Call, root: Path) -> None:
    pattern = root / watchdog.RUN_FOLDERS
    _warn(call, _("no runs to watch: nothing matches {pattern}", pattern=pattern))


def _notify(call: Call, lines: list[str]) -> None:
    """The alerts are in the log by now, so a desktop that is away is worth only a warning."""
    body = html.escape("\n".join(lines), quote=False).replace("\\", "\\\\")
    try:
        subprocess.run(["notify-send", "--", "LOOP-R Lab", body], check=True, timeout=10)
    except (OSError, subprocess.SubprocessError) as error:
        _warn(call, _("no desktop alert was shown: {error}", error=error))


def _amount(text: str) -> float:
    with suppress(InputError):
        if (number := read_number(text)) >= 0:
            return number
    raise argparse.ArgumentTypeError(_("{text!r} is not a number of 0 or more", text=text))


def _time(text: str) -> time:
    with suppress(ValueError):
        return datetime.strptime(text, "%H:%M").time()
    raise argparse.ArgumentTypeError(_("{text!r} is not a time such as 02:00", text=text))
