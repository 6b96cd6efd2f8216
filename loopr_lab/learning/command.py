"""A proposer that is a program: the summary goes to its standard input, and JSON comes back."""

import json
import os
import re
from collections.abc import Sequence
from typing import Any

from loopr_lab.errors import InputError, LooprError
from loopr_lab.language import _
from loopr_lab.learning.proposal import Add, Op, Proposal, Proposer, Remove, Replace, flaw_in
from loopr_lab.learning.result import Err, Ok, Result
from loopr_lab.supervisor import run_once

CommandLine = str | Sequence[str | os.PathLike[str]]

OPS: dict[str, type[Op]] = {"add": Add, "replace": Replace, "remove": Remove}
MAX_OUTPUT_BYTES = 2**20
CODE_FENCE = re.compile(r"^```\w*\s(.*)```", re.DOTALL | re.MULTILINE)


def command_proposer(command: CommandLine, timeout: float = 120) -> Proposer:
    """Runs a list of arguments, or a string through the shell, for `timeout` seconds at most."""
    if not command or not timeout > 0:
        raise InputError(_("a command proposer needs a command, and a timeout above 0"))

    def propose(summary: str) -> Result[Sequence[Proposal]]:
        try:
            return Ok(_parse(_output_of(command, summary, timeout)))
        except (LooprError, OSError) as error:
            return Err(_("the proposer failed: {error}", error=error))

    return propose


def _output_of(command: CommandLine, summary: str, timeout: float) -> str:
    done = run_once(
        command if isinstance(command, str) else list(map(str, command)),
        stdin=summary,
        seconds=timeout,
        max_output=MAX_OUTPUT_BYTES,
        errors_apart=True,
    )
    if done.cap == "output":
        raise LooprError(_("it printed more than {limit:,} bytes", limit=MAX_OUTPUT_BYTES))
    if done.cap:
        raise LooprError(_("it timed out after {seconds:g} s", seconds=timeout))
    if done.code:
        words = (done.errors.strip() or done.output.strip())[-300:]
        raise LooprError(_("it exited with {code}. {words}", code=done.code, words=words).strip())
    return done.output


def _parse(output: str) -> list[Proposal]:
    text = output.removeprefix("\ufeff").strip()
    try:
        items = json.loads(fenced[1] if (fenced := CODE_FENCE.search(text)) else text)
    except (ValueError, RecursionError) as error:
        raise InputError(_("its output is not JSON ({error})", error=error)) from None
    if isinstance(items, dict):
        items = items.get("proposals")
    if not isinstance(items, list):
        raise InputError(_("its output is not a list of proposals"))
    return [_proposal(item, number) for number, item in enumerate(items, 1)]


def _proposal(item: Any, number: int) -> Proposal:
    try:
        kind = OPS[item["op"]["action"]]
        op = kind(*(item["op"][field] for field in kind.__match_args__))
        proposal = Proposal(item["target"], op, item["rationale"], item["score"])
        if not (flaw := flaw_in(proposal)):
            return proposal
    except (KeyError, TypeError):
        flaw = _(
            "it needs a target, a rationale, a score, and an op whose action is "
            "add (with content), replace (old_text, content) or remove (old_text)"
        )
    raise InputError(_("proposal {number} is malformed: {flaw}", number=number, flaw=flaw))
