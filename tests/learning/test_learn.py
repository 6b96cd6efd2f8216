"""`loopr learn`, on run folders written here and on a real run."""

import json
import shlex

import pytest

from loopr_lab.course.lessons.headless_loop.practice import HONEST, Practice
from loopr_lab.errors import InputError
from loopr_lab.learning import Add, Ok, Proposal, Remove
from loopr_lab.longrun import learn_from_run, lock

NOTE = Proposal("memory", Add("Split on whitespace"), "it passed", 0.9)


@pytest.fixture
def practice(tmp_path):
    return Practice(tmp_path, MEMORY_DIR=tmp_path / "memory", HIDDEN_TEST="true held-out-name")


def ran(practice, *cycles):
    """Record these cycles, each given as its number, its outcome and any other fields."""
    base = {"version": 2, "started": "2026-01-01T00:00:00", "passing": 1, "seconds": 1}
    rows = [base | {"cycle": n, "outcome": outcome} | dict(*more) for n, outcome, *more in cycles]
    (practice.run_folder / "cycles.jsonl").write_text("".join(f"{json.dumps(r)}\n" for r in rows))
    return practice.run_folder


def printing(*ops):
    items = [{"target": "memory", "op": op, "rationale": "", "score": score} for op, score in ops]
    return shlex.join(["printf", "%s", json.dumps(items)])


def add(content, score=0.9):
    return {"action": "add", "content": content}, score


@pytest.mark.parametrize(
    ("cycles", "admitted"),
    [
        ([(1, "progress"), (2, "done")], True),
        ([(1, "done", {"version": 1})], True),
        ([(1, "kept"), (2, "discarded"), (3, "interrupted")], True),
        ([(1, "reverted"), (1, "done")], True),
        ([(1, "progress"), (2, "no progress")], False),
        ([(1, "discarded")], False),
        ([(1, "done"), (1, "blocked")], False),
    ],
)
def test_only_a_run_that_finished_or_kept_a_gain_teaches(practice, cycles, admitted):
    folder = ran(practice, *cycles)
    (practice.folder / "memory").mkdir()
    (memory := practice.folder / "memory/MEMORY.md").write_text("Old")
    review = learn_from_run(folder, lambda _: Ok([NOTE, Proposal("memory", Remove("Old"), "", 1)]))
    assert len(review.applied if admitted else review.rejected) == 2
    assert memory.read_text() == (NOTE.op.content if admitted else "Old")
    assert learn_from_run(folder, lambda _: Ok([NOTE]), any_run=True).applied == [NOTE]


def test_the_proposer_hears_of_the_work_and_nothing_hidden(practice):
    tried = {"idea": "cache it", "score": 1.25, "reason": "hidden_worse"}
    folder = ran(practice, (1, "discarded", tried), (2, "progress", {"reason": "hidden_failed"}))
    for name in ("loop.log", "failures.md"):
        (folder / name).write_text("held-out result")
    (folder / "state.md").write_text("Só faltam espaços", encoding="utf-16")
    (practice.folder / "memory").mkdir()
    (practice.folder / "memory/USER.md").write_text("Likes tea")
    heard = []
    learn_from_run(folder, lambda summary: heard.append(summary) or Ok([]))
    for fact in ("count_words", "Só faltam espaços", "cache it", "1.25", "Likes tea"):
        assert fact in heard[0]
    for secret in ("hidden", "held-out", str(folder)):
        assert secret not in heard[0]


@pytest.mark.parametrize("flags", [[], ["--any-run", "--threshold", "70%"]])
def test_the_command_shows_three_buckets_and_no_secret(practice, loopr, flags):
    proposer = printing(
        add("One\n\x1b[2Jtwo"),
        add("A hunch", 0.4),
        add("The password is tulip42"),
        ({"action": "remove", "old_text": "password=tulip43"}, 1),
    )
    done = loopr("learn", ran(practice, (1, "done")), "--proposer", proposer, *flags)
    assert done.returncode == 0
    assert done.stdout.splitlines() == [
        "1 applied, 2 rejected, 1 failed",
        '  applied: memory Add "One  [2Jtwo"',
        '  rejected: memory Add "A hunch" (score 0.4 < threshold 0.7)',
        "  rejected: memory Add [not shown] (looks like a secret)",
        "  failed: memory Remove [not shown] "
        "(no entry contains old_text; quote the entry, or a part of it)",
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--proposer", "echo no quota >&2; exit 1"], "exited with 1. no quota"),
        (["--proposer", printing(add("Fine"), add("Odd", 7))], "proposal 2 is malformed"),
        (["--proposer", "sleep 600", "--timeout", "0,1"], "timed out"),
        (["--proposer", "true", "--threshold", "7"], "from 0 to 1"),
    ],
)
def test_an_error_is_exit_2_and_writes_nothing(practice, loopr, arguments, cause):
    done = loopr("learn", ran(practice, (1, "done")), *arguments)
    assert done.returncode == 2
    assert cause in done.stderr
    assert not (practice.folder / "memory").exists()


def test_a_folder_that_cannot_teach_is_refused_before_the_proposer_runs(practice):
    def refusal(folder):
        with pytest.raises(InputError) as refused:
            learn_from_run(folder, f"touch {practice.folder}/asked")
        return str(refused.value)

    assert "not a folder" in refusal(practice.folder / "nowhere")
    assert "no cycle has run" in refusal(practice.run_folder)
    with lock.hold(ran(practice, (1, "done"))):
        assert "still running" in refusal(practice.run_folder)
    practice.configure(MEMORY_DIR="")
    assert "set MEMORY_DIR" in refusal(practice.run_folder)
    assert not (practice.folder / "asked").exists()


@pytest.mark.parametrize("memory", ["../memory", "memory"])
def test_a_lesson_of_one_run_is_in_the_prompt_of_the_next(tmp_path, memory):
    practice = Practice(tmp_path, MEMORY_DIR=memory)
    assert practice.run(HONEST, show=False).exit_code == 0
    assert learn_from_run(practice.run_folder, printing(add("Split on whitespace"))).applied
    practice.run(f"cat > {tmp_path}/prompt", show=False)
    assert "Split on whitespace" in (tmp_path / "prompt").read_text()
