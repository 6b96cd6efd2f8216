import json
import sys
import time
from contextlib import suppress

import psutil
import pytest

from loopr_lab.errors import InputError
from loopr_lab.learning import Add, Ok, Proposal, Remove, Replace, command_proposer


def item(**changes):
    op = {"action": "add", "content": "ação"}
    return {"target": "memory", "op": op, "rationale": "seen", "score": 0.9} | changes


def printing(output):
    text = output if isinstance(output, str) else json.dumps(output, ensure_ascii=False)
    return command_proposer(["printf", "%s", text])("summary")


def dies(pid):
    with suppress(psutil.NoSuchProcess):
        for _ in range(3000):
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
            time.sleep(0.01)
        return False
    return True


def test_the_summary_goes_in_whole_and_standard_error_is_not_the_answer():
    script = (
        "import json, sys; print('thinking', file=sys.stderr);"
        f"proposal = {item()!a}; proposal['rationale'] = sys.stdin.buffer.read().decode();"
        "print(json.dumps([proposal]))"
    )
    summary = "é $(x) '\n" * 20_000
    proposed = command_proposer([sys.executable, "-c", script])(summary)
    assert proposed == Ok([Proposal("memory", Add("ação"), summary, 0.9)])


@pytest.mark.parametrize(
    "form",
    ["{}\n", "\ufeff{}", "```json\n{}\n```\n", "Here:\n```\n{}\n```\nMore?", '{{"proposals": {}}}'],
)
def test_all_three_ops_are_read(form):
    ops = [
        {"action": "add", "content": "a", "old_text": None},
        {"action": "replace", "content": "b", "old_text": "a"},
        {"action": "remove", "old_text": "b"},
    ]
    proposed = printing(form.format(json.dumps([item(op=op) for op in ops])))
    assert [proposal.op for proposal in proposed.value] == [
        Add("a"),
        Replace("a", "b"),
        Remove("b"),
    ]


def test_a_command_may_ignore_its_input_and_propose_nothing():
    assert command_proposer("echo []")("x" * 10**6) == Ok([])


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ("", "not JSON"),
        ("Sure! []", "not JSON"),
        pytest.param("[" * 100_000, "not JSON", id="nested"),
        ({"error": "quota"}, "not a list"),
        ([item(), item(score=float("nan"))], "proposal 2 is malformed: the score"),
        ([item(target="notes")], "unknown target"),
        ([item(op={"action": "drop"})], "whose action is"),
        ([item(op={"action": "replace", "content": "a"})], "whose action is"),
        (["add"], "whose action is"),
    ],
)
def test_bad_output_is_an_error_that_names_the_cause(output, cause):
    assert cause in printing(output).error


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("echo []; echo no quota >&2; exit 3", "exited with 3. no quota"),
        (["/no/such/program"], "/no/such/program"),
        ("yes", "more than 1,048,576 bytes"),
        ("yes >&2", "more than 1,048,576 bytes"),
    ],
)
def test_a_failing_command_is_an_error_that_names_the_cause(command, cause):
    assert cause in command_proposer(command)("summary").error


@pytest.mark.parametrize(("ending", "timeout"), [("time.sleep(600)", 2), ("print([])", 120)])
def test_no_process_outlives_the_command(tmp_path, ending, timeout):
    script = f"""
import signal, subprocess, sys, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
with open(sys.argv[1], "w") as pids:
    for options in [{{"env": {{}}}}, {{"start_new_session": True}}]:
        print(subprocess.Popen(["sleep", "600"], **options).pid, file=pids)
{ending}
"""
    proposed = command_proposer([sys.executable, "-c", script, tmp_path / "pids"], timeout)("turn")
    assert proposed.ok if timeout > 2 else "timed out after 2 s" in proposed.error
    first, second = map(int, (tmp_path / "pids").read_text().split())
    for pid in (first, second):
        assert dies(pid)


@pytest.mark.parametrize("arguments", [([],), ("true", 0), ("true", float("nan"))])
def test_bad_arguments_are_refused_at_once(arguments):
    with pytest.raises(InputError):
        command_proposer(*arguments)
