"""Command lines, what an agent's output reports, and waiting. The clock is a fake."""

import json
import shlex
import time
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from loopr_lab.errors import InputError
from loopr_lab.longrun import turns
from loopr_lab.longrun.agent_command import bash_rules, command_line
from loopr_lab.longrun.agent_output import Cause, Spending, read_turn
from loopr_lab.longrun.turns import AgentUnavailable, take_turn
from loopr_lab.supervisor import Finished


def printed(*lines, code=1, cap=""):
    output = "\n".join(line if isinstance(line, str) else json.dumps(line) for line in lines)
    return Finished(code, 1, 0, cap, output)


def codex_failed(words, **options):
    return printed({"type": "turn.failed", "error": {"message": words}}, **options)


def claude_failed(words, status=None, **options):
    return printed({"is_error": True, "result": words, "api_error_status": status}, **options)


CODEX = {
    "type": "turn.completed",
    "usage": {"input_tokens": 100, "cached_input_tokens": 60, "output_tokens": 20},
}
CLAUDE = {
    "type": "result",
    "total_cost_usd": 0.25,
    "usage": {"input_tokens": 1},
    "modelUsage": {
        "large": {"inputTokens": 70, "outputTokens": 20, "cacheReadInputTokens": 5},
        "small": {"cacheCreationInputTokens": 20, "outputTokens": 5},
    },
}
WORKED, LIMITED, PUZZLING = printed(CODEX, code=0), codex_failed("429"), printed("boom")


@pytest.mark.parametrize(
    ("agent", "expected"),
    [
        ("codex", "{} exec --sandbox workspace-write --json --model m -c 'a b' -"),
        (
            "claude",
            "env CLAUDE_CODE_MAX_RETRIES=5 {} -p --output-format stream-json --verbose "
            "--max-turns 60 --permission-mode acceptEdits --model m -c 'a b' "
            "--allowedTools 'Bash(make *)'",
        ),
    ],
)
def test_command_lines(tmp_path, agent, expected):
    options = {"model": "m", "args": ["-c", "a b"], "tests": ["make", "make"], "cwd": tmp_path}
    with pytest.raises(InputError, match="missing or not executable"):
        command_line(agent, env={"PATH": "/gone"}, **options)
    (tmp_path / agent).touch(0o755)
    found = command_line(agent, env={"PATH": str(tmp_path)}, **options)
    assert found == shlex.split(expected.format(tmp_path / agent))


@pytest.mark.parametrize(
    ("command", "patterns"),
    [
        ("ruff check && pytest -q || true; a | b", ["ruff check", "pytest -q", "true", "a", "b"]),
        ("pytest -k 'a && b;  c' \\; x", ["pytest -k 'a && b;  c' *; x"]),
        ("make >out.txt 2>&1 & wait > /dev/null", ["make", "wait"]),
    ],
)
def test_claude_gets_a_rule_for_each_part_of_a_test_command(command, patterns):
    rules = [rule for rule in bash_rules([command]) if rule.endswith(" *)")]
    assert rules == [f"Bash({pattern} *)" for pattern in patterns]


def test_usage_among_other_output():
    noise = 'warning\n{"type": "turn.completed"}\n{"a": \n[1]'
    assert read_turn(printed(noise)).usage.tokens is None
    assert read_turn(printed(noise, CODEX, CODEX)).usage == Spending(80, 120, 40)
    indented = json.dumps(CLAUDE, indent=2)
    assert read_turn(printed(noise, indented)).usage == Spending(90, 5, 25, 0.25)
    plain = {"type": "result", "usage": {"input_tokens": 3, "cache_read_input_tokens": 4}}
    assert read_turn(printed(plain)).usage == Spending(3, 4, 0)


@pytest.mark.parametrize(
    ("work", "cause"),
    [
        (codex_failed("last status: 429 Too Many Requests", code=0), Cause.TEMPORARY),
        (codex_failed("stream disconnected before completion"), Cause.TEMPORARY),
        (codex_failed("unexpected status 401 Unauthorized"), Cause.PERMANENT),
        (codex_failed("Your refresh token was revoked. Please sign in again."), Cause.PERMANENT),
        (codex_failed("Quota exceeded. Check your plan and billing details."), Cause.PERMANENT),
        (claude_failed("Limit hit. Run /login to switch", 429, code=0), Cause.TEMPORARY),
        (claude_failed("Something", 529), Cause.TEMPORARY),
        (claude_failed("Something", 403), Cause.PERMANENT),
        (claude_failed("Not logged in · Please run /login"), Cause.PERMANENT),
        (printed({"type": "error", "message": "Reconnecting..."}, cap="time"), Cause.TEMPORARY),
        (printed('API error: {"code":429}'), Cause.TEMPORARY),
        (printed("error: unknown option '--connection'"), Cause.PERMANENT),
        (printed("sh: agent: not found", code=127), Cause.PERMANENT),
        (printed('File "a.py", line 503\n at b.js:429:7\nKeyError'), Cause.UNKNOWN),
        (printed({"type": "item.completed", "text": "429 tests"}, "killed"), Cause.UNKNOWN),
        (printed("I fixed the 429 rate limit", code=0), None),
        (printed({"type": "error", "message": "Reconnecting..."}, CODEX, code=0), None),
        (printed({"is_error": True, "subtype": "error_max_turns"}), None),
        (printed("thinking", code=143, cap="time"), None),
    ],
)
def test_the_cause_of_a_failure(work, cause):
    failure = read_turn(work).failure
    assert (failure and failure.cause) == cause


def test_a_reported_reset_is_read_in_each_form():
    def wait(*lines):
        return read_turn(printed(*lines)).failure.resets_at - time.time()

    here = datetime.now() + timedelta(hours=20)
    tokyo = datetime.now(ZoneInfo("Asia/Tokyo")) + timedelta(hours=3)
    event = {"rate_limit_info": {"status": "rejected", "resetsAt": time.time() + 999}}
    waits = {
        999: wait(event, {"is_error": True}),
        2 * 86400 + 840: wait("Upgrade, or try again in 2 days 14 minutes."),
        90.5: wait("Please try again in 1m30.5s"),
        20 * 3600: wait(f"or try again at {here:%I:%M %p}."),
        92 * 3600: wait(f"try again at {here + timedelta(days=3):%b %dth, %Y %I:%M %p}."),
        3 * 3600: wait(f"You've hit your limit · resets {tokyo:%I:%M%p} (Asia/Tokyo)"),
    }
    assert list(waits.values()) == pytest.approx(list(waits), abs=90)
    assert wait(f"try again at {datetime.now():%b %d, %Y %I:%M %p}") < 1


FIELDS = "type usage modelUsage total_cost_usd is_error permission_denials rate_limit_info error"
VALUES = st.recursive(
    st.none() | st.floats() | st.sampled_from([True, 7, "turn.completed", "turn.failed", "result"]),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(FIELDS.split()), inner),
    max_leaves=8,
)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.dictionaries(st.sampled_from(FIELDS.split()), VALUES))
def test_any_event_can_be_read(event):
    turn = read_turn(printed(event))
    assert turn.usage.cost is None or 0 <= turn.usage.cost < float("inf")
    assert turn.failure.words


class Night:
    def __init__(self):
        self.now, self.waits = time.time(), []

    def time(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds

    def turn(self, *works, changed=False, first=True, max_wait=360):
        """The last of `works` repeats."""
        return take_turn(
            lambda: works[min(len(self.waits), len(works) - 1)],
            lambda: changed,
            first=first,
            max_wait=max_wait,
            on_wait=lambda seconds, _words: self.waits.append(round(seconds)),
        )


@pytest.fixture
def night(monkeypatch):
    monkeypatch.setattr(turns, "time", night := Night())
    return night


def test_a_limit_is_waited_out_and_what_it_cost_is_counted(night):
    costly = printed(CLAUDE | {"is_error": True, "api_error_status": 429})
    turn = night.turn(LIMITED, LIMITED, costly, WORKED)
    assert (night.waits, turn.usage, turn.failure) == ([2, 4, 8], Spending(130, 65, 45, 0.25), None)


def test_the_wait_lasts_until_the_reported_reset(night):
    night.turn(codex_failed("try again in 2 hours"), WORKED)
    assert night.waits == [pytest.approx(7200, abs=60)]


@pytest.mark.parametrize(("work", "first"), [(LIMITED, True), (PUZZLING, False)])
def test_the_waits_end_at_max_wait(night, work, first):
    with pytest.raises(AgentUnavailable, match=r"MAX_WAIT \(60 min\): (429|boom)"):
        night.turn(work, first=first, max_wait=60)
    assert (sum(night.waits), max(night.waits)) == (3600, 900)


@pytest.mark.parametrize(
    ("work", "waits"),
    [
        (codex_failed("Your token has expired"), []),
        (codex_failed("try again in 3 days"), []),
        (PUZZLING, [2, 4, 8]),
    ],
)
def test_what_waiting_cannot_mend_ends_the_run_with_the_agents_words(night, work, waits):
    with pytest.raises(AgentUnavailable, match=r"has expired$|3 days$|boom$"):
        night.turn(work)
    assert night.waits == waits


def test_a_failed_turn_that_changed_something_is_a_cycle(night):
    assert (night.turn(LIMITED, changed=True).failure.words, night.waits) == ("429", [])
