"""Settings, command lines, prompts and tokens, with fake programs."""

import json
import shlex

import pytest

from loopr_lab import longrun
from loopr_lab.course.lessons.headless_loop.practice import HONEST
from loopr_lab.errors import InputError
from loopr_lab.longrun.agents import tokens_used
from loopr_lab.longrun.settings import read_settings

CODEX = {"type": "turn.completed", "usage": {"input_tokens": 100, "output_tokens": 20}}
CLAUDE = {
    "usage": {"input_tokens": 1},
    "modelUsage": {
        "large": {"inputTokens": 70, "outputTokens": 20, "cacheReadInputTokens": 5},
        "small": {"inputTokens": 20, "outputTokens": 5},
    },
}


@pytest.mark.parametrize(
    ("agent", "report", "expected"),
    [
        ("codex", CODEX, "exec --sandbox workspace-write --json -C {} --model m -c 'a b' -"),
        (
            "claude",
            CLAUDE,
            "-p --output-format json --max-turns 60 --permission-mode acceptEdits "
            "--allowedTools 'Bash(sh tests/check.sh *)' --model m -c 'a b'",
        ),
    ],
)
def test_command_lines_and_tokens(make_quick, no_real_agent, agent, report, expected):
    project = make_quick(AGENTE=agent, MODELO="m", CODEX_ARGS="-c 'a b'")
    script = f"printf '%s\\n' \"$@\" > ../argv; cat > ../prompt; echo '{json.dumps(report)}'"
    project.program(script).replace(no_real_agent / agent)
    assert longrun.run(project.run_folder).cycles[0].tokens == 120
    arguments = shlex.split(expected.format(shlex.quote(str(project.project))))
    assert (project.folder / "argv").read_text().splitlines() == arguments
    assert (project.folder / "prompt").read_text().startswith("Implement count_words")


def test_any_other_command_and_its_stand_in(make_quick):
    project = make_quick(AGENTE_CMD="grep Implement | sed s/Implement/split/ > words.py")
    assert project.run("").exit_code == 1
    run = longrun.run(project.run_folder)
    assert (run.exit_code, run.cycles[0].tokens) == (0, None)


@pytest.mark.parametrize("command", ["no-such-agent", "python3 gone.py", "sh gone.sh"])
def test_an_agent_command_that_cannot_start_is_not_stagnation(make_quick, command):
    with pytest.raises(InputError, match="the agent could not start"):
        longrun.run(make_quick(AGENTE_CMD=command).run_folder)


@pytest.mark.parametrize("command", ["pytset -q", ".venv/bin/pytest", "A=1 python3 -Sm pytest"])
def test_a_final_test_that_cannot_run_stops_the_run(make_quick, command):
    with pytest.raises(InputError, match="cannot run"):
        make_quick(TESTE_FINAL=command).run(HONEST)


def test_a_persons_own_variables_reach_the_agent_and_the_tests(make_quick):
    project = make_quick(
        MODEL="split",
        TARGET="$PWD/words.py",
        AGENTE_CMD="echo $MODEL > words.py",
        TESTE_FINAL="printenv TARGET | xargs -I@ grep -qx split @",
    )
    assert longrun.run(project.run_folder).exit_code == 0


def test_a_stand_in_named_in_the_settings_replaces_the_real_agent(make_quick):
    project = make_quick(CODEX_BIN="../stand-in")
    project.program(HONEST).replace(project.folder / "stand-in")
    assert longrun.run(project.run_folder).exit_code == 0


def test_tokens_among_other_output():
    noise = 'warning\n{"type": "turn.completed"}\n{"a": \n[1]\n'
    assert tokens_used(noise) is None
    assert tokens_used(f"{noise}{json.dumps(CODEX)}\n{json.dumps(CODEX)}") == 240
    assert tokens_used(noise + json.dumps(CLAUDE, indent=2)) == 120


def test_each_cycle_hears_what_went_wrong_in_the_last(make_quick):
    project = make_quick({"tests/check.sh": "echo expected 3; false"}, MAX_CICLOS=2)
    project.run("cat > ../prompt; rm tests/test_words.py; touch stray.txt")
    prompt = (project.folder / "prompt").read_text()
    for part in ("cycle 2 of 2", "BLOQUEADO.md", "tests/test_words.py", "stray.txt", "expected 3"):
        assert part in prompt


def test_the_final_test_decides(make_quick):
    run = make_quick(TESTE_FINAL="false").run(HONEST)
    assert run.lines[-1] == "STOPPED: reached the cap of 1 cycle without passing the final test"


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ({"TESTE_FINAL": " "}, "must set TESTE_FINAL"),
        ({"TESTE_OCULT": "x"}, "sets TESTE_OCULT; did you mean TESTE_OCULTO"),
        ({"MAX_CYCLES": 2}, "did you mean MAX_CICLOS"),
        ({"MAX_CICLOS": 0}, "MAX_CICLOS .* above 0"),
        ({"ESTAGNACAO": 1.5}, "ESTAGNACAO .* whole"),
        ({"MIN_CICLO": "nan"}, "MIN_CICLO"),
        ({"MEM": 8}, "MEM .* such as"),
        ({"MEM": "$(touch ran)"}, "MEM"),
        ({"AGENTE": "other"}, "codex or claude"),
        ({"PERMITIDOS": "'open"}, "closed quotes"),
        ({"PERMITIDOS": "../up"}, "outside"),
        ({"PERMITIDOS": "tests/a.py"}, "PROTEGIDOS freezes"),
        ({"PERMITIDOS": "out.tmp"}, "git ignores it"),
        ({"touch ran; A": 1}, "is data"),
    ],
)
def test_bad_settings_name_their_cause(make_quick, setting, cause):
    project = make_quick({".gitignore": "*.tmp"}, **setting)
    with pytest.raises(InputError, match=cause):
        project.run(HONEST)
    assert project.git("status", "--porcelain") == ""


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_settings_as_people_type_them(tmp_path, encoding):
    (tmp_path / "ação 1.py").touch()
    text = """export TESTE_RAPIDO = "pytest -m 'not real'"  # quick
    teste_final="$TESTE_RAPIDO $HOME"

    PROTEGIDOS=tests/\N{NO-BREAK SPACE}pytest.ini
    PERMITIDOS="ação 1.py"
    MEM=1,5 gb"""
    (tmp_path / "loop.env").write_text(text, encoding=encoding, newline="\r\n")
    settings = read_settings(tmp_path, tmp_path)
    assert settings.final_test == "pytest -m 'not real' $HOME"
    assert (settings.protected, settings.permitted) == (("tests/", "pytest.ini"), ("ação 1.py",))
    assert (settings.memory_bytes, settings.max_cycles, settings.minutes) == (3 * 2**29, 6, 20)
