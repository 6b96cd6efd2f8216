"""The real codex and claude, under `loopr run` and `loopr learn`, against a scripted model."""

import json
import sys
import time

import pytest

from loopr_lab.course.lessons.headless_loop.practice import HONEST, Practice
from loopr_lab.longrun.agent_command import command_line
from loopr_lab.longrun.agent_output import Cause, read_turn
from loopr_lab.longrun.result import read_cycles
from tests.longrun.real_agents.model_server import CACHED, FRESH, OUTPUT
from tests.longrun.real_agents.sealed import Sealed, what_is_missing

MISSING = what_is_missing()
pytestmark = pytest.mark.skipif(bool(MISSING), reason=MISSING)
each_agent = pytest.mark.parametrize("agent", ["codex", "claude"])

LOOPR = (sys.executable, "-m", "loopr_lab")
TEST = "python3 -c 'print(6 * 7)' && python3 -m pytest -q 2>&1"
SOLUTION = "def count_words(text):\n    return len(text.split())\n"
WORK = [{"write": ["counting.py", SOLUTION]}, {"shell": TEST}, {"say": "Done."}]
LIMIT = {
    "status": 429,
    "error": {"type": "rate_limit_error", "message": "Slow down"},
    "headers": {"x-should-retry": "false"},
}
# As the manual gives them.
PROPOSERS = {
    "codex": "codex exec --skip-git-repo-check --sandbox read-only --disable shell_tool -",
    "claude": 'claude -p --tools ""',
}


@pytest.fixture
def sealed(tmp_path):
    sealed = Sealed(tmp_path / "sealed")
    sealed.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    return sealed


@pytest.fixture
def project(tmp_path, agent):
    files = {"words.py": "from counting import count_words\n"}
    tests = {"QUICK_TEST": TEST, "FINAL_TEST": TEST}
    return Practice(tmp_path, files, AGENT=agent, PERMITTED="counting.py", MEM="4G", **tests)


def turn(sealed, agent, replies, **options):
    folder = sealed.folder / "home"
    args = ["--skip-git-repo-check"] if agent == "codex" else []
    argv = command_line(agent, args=args, cwd=folder, env=sealed.env, **options)
    return read_turn(sealed.run(replies, *argv, cwd=folder, stdin="Work."))


@each_agent
def test_a_429_then_an_edit_a_test_run_and_the_token_counts(sealed, project, agent):
    run = sealed.run([LIMIT, *WORK], *LOOPR, "run", project.run_folder)
    assert run.code == 0, run.output
    assert run.output.count("trying again in 2s") == 1
    assert (project.project / "counting.py").read_text() == SOLUTION
    assert "3 passed" in json.dumps(sealed.requests[-1])
    (cycle,) = read_cycles(project.run_folder)
    counts = cycle.input_tokens, cycle.cached_tokens, cycle.output_tokens
    assert counts == (3 * FRESH, 3 * CACHED, 3 * OUTPUT)
    assert bool(cycle.cost) == (agent == "claude")


@each_agent
def test_a_bad_flag_is_exit_4_in_the_agents_words(sealed, project):
    project.configure(AGENT_ARGS="--no-such-flag")
    run = sealed.run(WORK, *LOOPR, "run", project.run_folder)
    assert (run.code, "'--no-such-flag'" in run.output, sealed.requests) == (4, True, [])
    assert "trying again" not in run.output


@each_agent
def test_an_expired_login_needs_a_person(sealed, agent):
    sealed.env["CLAUDE_CODE_MAX_RETRIES"] = "1"
    with (sealed.folder / "codex/config.toml").open("a") as config:
        config.write("stream_max_retries = 1\n")
    expired = {"status": 401, "error": {"type": "authentication_error", "message": "Too old"}}
    failure = turn(sealed, agent, [expired]).failure
    assert (failure.cause, "401" in failure.words) == (Cause.PERMANENT, True)


@pytest.mark.parametrize("hours", [2, 100])
def test_codex_reports_when_its_usage_limit_resets(sealed, hours):
    moment = int(time.time()) + hours * 3600
    limit = {"status": 429, "error": {"type": "usage_limit_reached", "resets_at": moment}}
    assert turn(sealed, "codex", [limit]).failure.resets_at == pytest.approx(moment, abs=60)


def test_claude_may_run_the_test_commands_and_reports_what_else_it_was_denied(sealed):
    tests = ["A=1 python3 -V > out.txt; sh -c 'a=(1)' | python3 -m this", "python3 -V tests/*.py"]
    replies = [{"shell": command} for command in [*tests, "python3 -VV"]]
    assert turn(sealed, "claude", [*replies, WORK[-1]], tests=tests).denied == ("python3 -VV",)


@each_agent
def test_as_the_proposer_of_loopr_learn(sealed, tmp_path, agent):
    project = Practice(tmp_path, MEMORY_DIR=tmp_path / "memory")
    project.run(HONEST, show=False)
    note = {"action": "add", "content": "str.split handles runs of spaces."}
    answer = [{"target": "memory", "op": note, "rationale": "It passed.", "score": 0.9}]
    learn = ("learn", project.run_folder, "--proposer", PROPOSERS[agent])
    run = sealed.run([{"say": json.dumps(answer)}], *LOOPR, *learn, cwd=project.project)
    assert run.code == 0, run.output
    assert (tmp_path / "memory/MEMORY.md").read_text() == note["content"]
    assert "count_words" in json.dumps(sealed.requests)
