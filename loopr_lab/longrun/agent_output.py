"""What an agent's output reports: its usage, what it was denied, and why it failed."""

import json
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import astuple, dataclass
from datetime import datetime, timedelta
from enum import Enum, auto
from math import inf
from typing import Any

from loopr_lab.language import one_line
from loopr_lab.supervisor import Finished

Event = dict[str, Any]
MALFORMED = (LookupError, TypeError, ValueError, AttributeError, OverflowError)
WORDS_SHOWN, WORDS_READ = 500, 2000
NOT_STARTED = (126, 127)  # A shell's codes for a program that cannot run, or is missing.
CODEX_TOKENS = ("input_tokens", "cached_input_tokens", "output_tokens")
CLAUDE_TOKENS = (
    *("input_tokens", "cache_creation_input_tokens"),
    *("cache_read_input_tokens", "output_tokens"),
)
CLAUDE_MODEL_TOKENS = (
    *("inputTokens", "cacheCreationInputTokens"),
    *("cacheReadInputTokens", "outputTokens"),
)

# codex and other commands give only a sentence. The number must not be a line of a stack trace.
STATUS = re.compile(r"(?<!line )(?<!\w:)(?<![\w./-])(40[0-48]|429|5[02]\d)(?![\w/-]|\.\d)")
NEEDS_A_PERSON = re.compile(
    r"unauthori[sz]ed|not (logged|signed) in|(log|sign) ?in again|run \W?(\w+ |/)login"
    r"|(invalid|incorrect|missing) api.key|(token|login) (has )?expired|credit balance"
    r"|quota exceeded\. check|invalid_request_error"
    r"|(unexpected|unknown|unrecognized) (argument|option|flag)",
    re.IGNORECASE,
)
PASSES_BY_ITSELF = re.compile(
    r"(rate|usage|your).limit|limit reached|too many requests|overloaded|high demand|at capacity"
    r"|unavailable|timed out|disconnected|connect(ion|ing)\b|unable to connect|sending request",
    re.IGNORECASE,
)
RESETS_IN = re.compile(r"(?:again|retry|resets) (?:in|after) ((?:\d[\d.]* ?[a-z]+[ ,]*)+)", re.I)
RESETS_AT = re.compile(r"(?:again at|resets(?: at)?) ([\w ,:]+?[\d ][ap]m)(?: \((\S+)\))?", re.I)
UNIT_SECONDS = {"ms": 0.001, "d": 86400, "h": 3600, "m": 60, "s": 1}


@dataclass(frozen=True)
class Spending:
    """Tokens and dollars as the agent reports them, else None. `input` leaves out `cached`."""

    input: int | None = None
    cached: int | None = None
    output: int | None = None
    cost: float | None = None

    @property
    def tokens(self) -> int | None:
        return None if self.input is None else self.input + (self.cached or 0) + (self.output or 0)

    def __add__(self, other: "Spending") -> "Spending":
        pairs = zip(astuple(self), astuple(other), strict=True)
        return Spending(*(b if a is None else a + (b or 0) for a, b in pairs))


class Cause(Enum):
    TEMPORARY = auto()  # A limit or an outage, which passes by itself.
    PERMANENT = auto()  # A login, a flag or a missing program, which needs a person.
    UNKNOWN = auto()


@dataclass(frozen=True)
class AgentFailure:
    cause: Cause
    words: str
    resets_at: float = 0


@dataclass(frozen=True)
class AgentTurn:
    work: Finished
    usage: Spending
    denied: tuple[str, ...]  # The commands and tools that claude had no permission for.
    failure: AgentFailure | None


def read_turn(work: Finished) -> AgentTurn:
    events, usage, denied = list(_events(work.output)), Spending(), []
    for event in events:
        with suppress(*MALFORMED):
            usage += _usage(event)
        with suppress(*MALFORMED):
            for call in event["permission_denials"]:
                denied.append(str(call["tool_input"].get("command") or call["tool_name"]))
    return AgentTurn(work, usage, tuple(dict.fromkeys(map(_brief, denied))), _failure(work, events))


def _events(output: str) -> Iterator[Event]:
    """The JSON objects that start a line, whatever else is printed around them."""
    decoder = json.JSONDecoder()
    for start in re.finditer(r'^\[?\{\s*"', output, re.MULTILINE):
        with suppress(ValueError, RecursionError):
            value = decoder.raw_decode(output, start.start())[0]
            values = value if isinstance(value, list) else [value]
            yield from (event for event in values if isinstance(event, dict))


def _usage(event: Event) -> Spending:
    if event.get("type") == "turn.completed":
        given, cached, output = (int(event["usage"].get(name, 0)) for name in CODEX_TOKENS)
        return Spending(given - cached, cached, output)  # codex counts the cached as input too.
    if "modelUsage" in event:  # Unlike `usage`, it covers claude's subagents.
        counts, names = event["modelUsage"].values(), CLAUDE_MODEL_TOKENS
    elif event.get("type") == "result":
        counts, names = [event.get("usage", {})], CLAUDE_TOKENS
    else:
        return Spending()
    fresh, stored, cached, output = (sum(int(c.get(name, 0)) for c in counts) for name in names)
    cost = float(event.get("total_cost_usd", inf))
    return Spending(fresh + stored, cached, output, cost if 0 <= cost < inf else None)


def _failure(work: Finished, events: list[Event]) -> AgentFailure | None:
    last = events[-1] if events else {}
    if last.get("subtype") in ("error_max_turns", "error_max_budget_usd"):
        return None  # The agent worked until a cap of its own.
    if not (words := _error_in(last)):
        if work.cap or not work.code:
            return None
        # An event may quote the project's own output, which says nothing of the agent.
        plain = re.sub(r'(?m)^\{"type".*', "", work.output).strip()
        words = plain or f"rc={work.code}"
    resets_at = _reset(words[-WORDS_READ:], events)
    status = last.get("api_error_status") or last.get("error_status")
    if work.code in NOT_STARTED:
        cause = Cause.PERMANENT
    else:
        cause = Cause.TEMPORARY if resets_at else _cause(words[-WORDS_READ:], status)
    return AgentFailure(cause, _brief(words), resets_at)


def _error_in(event: Event) -> str:
    """The words of an agent's last event, if that is an error, or a retry that a cap cut short."""
    match event:
        case {"type": "turn.failed", "error": {"message": words}}:
            return str(words)
        case {"type": "error", "message": words} | {"subtype": "api_retry", "error": words}:
            return str(words)
        case {"is_error": True} | {"type": "turn.failed"}:
            return str(event.get("result") or event.get("errors") or event)
    return ""


def _cause(words: str, status: object) -> Cause:
    if not isinstance(status, int):
        if NEEDS_A_PERSON.search(words):
            return Cause.PERMANENT
        if not (found := STATUS.search(words)):
            return Cause.TEMPORARY if PASSES_BY_ITSELF.search(words) else Cause.UNKNOWN
        status = int(found[1])
    return Cause.TEMPORARY if status in (408, 429) or status >= 500 else Cause.PERMANENT


def _reset(words: str, events: list[Event]) -> float:
    """When the agent says that its limit ends, in seconds since 1970; else 0."""
    for event in reversed(events):
        match event.get("rate_limit_info"):
            case {"status": "rejected", "resetsAt": int(moment) | float(moment)}:
                return moment
    with suppress(*MALFORMED):
        if found := RESETS_IN.search(words):
            parts = re.findall(r"([\d.]+) ?(ms|[dhms])", found[1].lower())
            return time.time() + sum(float(number) * UNIT_SECONDS[unit] for number, unit in parts)
        if found := RESETS_AT.search(words):
            from dateutil import parser, tz

            now = datetime.now(tz.gettz(found[2]))
            clock = parser.parse(found[1], default=now.replace(minute=0, second=0))
            is_tomorrow = clock < now - timedelta(hours=1)  # Less is a limit that is just ending.
            return (clock + timedelta(days=is_tomorrow)).timestamp()
    return 0


def _brief(text: str) -> str:
    text, half = " ".join(one_line(text).split()), WORDS_SHOWN // 2
    return text if len(text) <= WORDS_SHOWN else f"{text[:half]} … {text[-half:]}"
