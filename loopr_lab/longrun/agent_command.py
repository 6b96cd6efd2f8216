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
# claude's own ten retries spend three minutes on an expired login. The loop does the waiting.
CLAUDE_RETRIES = "CLAUDE_CODE_MAX_RETRIES"

QUOTED = r"""'[^']*'|"(?:\\.|[^"\\])*"|\\."""
SUBCOMMAND = re.compile(rf"(?:{QUOTED}|[<>]&|&>|[^&|;\n()])+", re.DOTALL)
REDIRECTION = re.compile(r"[\d&]?[<>]+&?\s*")
WORD = re.compile(rf"(?:{REDIRECTION.pattern})?(?:{QUOTED}|[^\s<>])+", re.DOTALL)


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
    retries = f"{CLAUDE_RETRIES}={env.get(CLAUDE_RETRIES, 5)}"
    allowed = ["--allowedTools", *rules] if (rules := bash_rules(tests)) else []
    return ["env", retries, program, *CLAUDE, *options, *allowed]


def bash_rules(commands: Iterable[str]) -> list[str]:
    """claude splits a compound command, and runs it only if a rule allows every part."""
    rules = []
    for part in (part for command in commands for part in SUBCOMMAND.findall(command)):
        words = [word for word in WORD.findall(part) if not REDIRECTION.match(word)]
        if pattern := re.sub(r"[()\\]+", "*", " ".join(words)):  # A rule cannot hold these.
            # A last " *" also matches no arguments, but only if it is the one wildcard.
            rules += [f"Bash({pattern} *)", *[f"Bash({pattern})"] * ("*" in pattern)]
    return list(dict.fromkeys(rules))
