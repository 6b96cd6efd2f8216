"""The `loopr` command. Only the module of the command that was called is imported."""

import argparse
import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NamedTuple

from loopr_lab.cli.call import Call
from loopr_lab.cli.python_messages import cause_of, translate_argparse
from loopr_lab.errors import LooprError, Refused
from loopr_lab.language import N_, _, set_language

REFUSED = 1
INTERRUPTED = 130


class Command(NamedTuple):
    """A command is the function of its name in `module`; it takes a Call, returns an exit code."""

    name: str
    published_name: str | None
    module: str
    summary: str
    error_exit: int = 2


COMMANDS = (
    Command("lab", None, "course", N_("Copy the course to a folder and open it in JupyterLab")),
    Command("progress", None, "course", N_("Show, export or reset your progress in the course")),
    Command("solve", None, "course", N_("Make a copy of the course with every exercise solved")),
    Command("classroom", None, "course", N_("Summarise a folder of learners' progress exports")),
    Command("plan", None, "plan", N_("Write or check a test plan, hipotese.md")),
    Command("verdict", "veredito", "verdict", N_("Judge an A/B test from a file of rows")),
    Command(
        "init", "iniciar", "promotion", N_("Start a loop folder with a version and a candidate")
    ),
    Command("candidate", None, "promotion", N_("Set the next candidate")),
    Command("card", "cartao", "promotion", N_("Show the five-line decision card")),
    Command("decide", "decidir", "promotion", N_("Record a person's decision on the verdict")),
    Command("promote", "promover", "promotion", N_("Make the approved winner the current version")),
    Command(
        "rollback", "reverter", "promotion", N_("Return to the version that was current before")
    ),
    Command("status", None, "status", N_("Show where a loop folder stands")),
    Command("new-run", "novo-longrun", "longrun", N_("Make a run folder for a headless loop"), 4),
    Command("run", "longrun", "longrun", N_("Run an agent until the frozen tests pass"), 4),
    Command("learn", None, "learn", N_("Learn from a run that has ended, into its memory")),
    Command("watch", "vigia", "unattended", N_("Alert on runs that stopped, died or went idle")),
    Command("schedule", None, "unattended", N_("Print or write systemd units and a cron line")),
)


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:  # a process of its own, whose objects are mostly imports and never garbage
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # whatever the locale
    translate_argparse()
    name, arguments = _split(sys.argv[1:] if argv is None else argv)
    command = next(c for c in COMMANDS if name in (c.name, c.published_name))
    published = name == command.published_name
    if published:
        set_language("pt")
    call = Call(name, _(command.summary), arguments, published, command.error_exit)
    module = import_module(f"loopr_lab.cli.{command.module}")
    try:
        return int(getattr(module, command.name.replace("-", "_"))(call))
    except Refused as refusal:
        print(refusal)
        return REFUSED
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except (LooprError, OSError) as error:
        print(f"{call.prog}: {cause_of(error)}", file=sys.stderr)
        return command.error_exit
    except KeyboardInterrupt:
        return INTERRUPTED


def _split(argv: Sequence[str]) -> tuple[str, Sequence[str]]:
    """The command's name and the arguments after it."""
    listing = "\n".join(
        f"  {c.name:<10} {c.published_name or '':<13}{_(c.summary)}" for c in COMMANDS
    )
    parser = argparse.ArgumentParser(
        prog="loopr",
        usage=_("loopr COMMAND [ARGUMENTS]"),
        description=_("commands, with their published Portuguese names:") + f"\n{listing}",
        epilog=_("`loopr COMMAND --help` explains a command."),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    names = [name for c in COMMANDS for name in (c.name, c.published_name) if name]
    parser.add_argument("command", choices=names, help=argparse.SUPPRESS)
    return parser.parse_args(argv[:1] or ["--help"]).command, argv[1:]
