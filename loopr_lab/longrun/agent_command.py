"""Each agent's command line. It names no folder, and the prompt goes to standard input."""

import os
import re
import shutil
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from loopr_lab.errors import InputError
from loopr_lab.language import _
from loopr_lab.supervisor import shell

CODEX = ("exec", "--sandbox", "workspace-write", "--json")
CLAUDE = (
    *("-p", "--output-format", "stream-json", "--verbose", "--max-turns", "60"),
    *("--permission-mode", "acceptEdits"),
)
# One part of a compound command: anything up to an operator that is outside quotes.
SUBCOMMAND = re.compile(r"""(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[<>]&|&>|[^&|;\n()])+""", re.DOTALL)


def command_line(
    agent: str,
    *,
    model: str = "",
    args: Sequence[str] = (),
    tests: Iterable[str] = (),
    cwd: Path,
    env: Mapping[str, str],
    command: str = "",
    stand_in: str = "",
) -> list[str]:
    """`stand_in`, or else CODEX_BIN, replaces the agent's program, and the whole of `command`."""
    stand_in = stand_in or env.get("CODEX_BIN", "")
    if command and not stand_in:
        return shell(command)
    name = os.path.expanduser(stand_in or agent)  # noqa: PTH111
    if not (found := shutil.which(name, path=env.get("PATH")) or shutil.which(cwd / name)):
        raise InputError(
            _("the agent {name} is missing or not executable; install it, or mend PATH", name=name)
        )
    program = str(Path(found).absolute())
    options = [*(["--model", model] if model else []), *args]
    if command:
        return [program]
    if agent == "codex":
        return [program, *CODEX, *options, "-"]
    return [program, *CLAUDE, *options, "--allowedTools", *bash_rules(tests)]


def bash_rules(commands: Iterable[str]) -> list[str]:
    """claude splits a compound command, and runs it only if a rule allows every part."""
    parts = (part.strip() for command in commands for part in SUBCOMMAND.findall(command))
    return [f"Bash({part} *)" for part in dict.fromkeys(parts) if part]
