"""loop.env, and what the agent is told."""

import pytest

from loopr_lab import longrun
from loopr_lab.course.lessons.headless_loop.practice import HONEST
from loopr_lab.errors import InputError
from loopr_lab.longrun.settings import read_settings


def test_any_other_command_and_its_stand_in(make_quick):
    project = make_quick(AGENTE_CMD="grep Implement | sed s/Implement/split/ > words.py")
    assert project.run("").exit_code == 1
    run = longrun.run(project.run_folder)
    assert (run.exit_code, run.cycles[0].tokens) == (0, None)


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


def test_each_cycle_hears_what_went_wrong_in_the_last(make_quick):
    project = make_quick({"tests/check.sh": "echo expected 3; false"}, MAX_CICLOS=2)
    project.run('cat > "$OUT/prompt"; rm tests/test_words.py; touch stray.txt')
    prompt = (project.folder / "prompt").read_text()
    for part in ("cycle 2 of 2", "BLOQUEADO.md", "tests/test_words.py", "stray.txt", "expected 3"):
        assert part in prompt


def test_the_final_test_decides(make_quick):
    run = make_quick(TESTE_FINAL="false").run(HONEST)
    assert run.lines[-1] == "STOPPED: reached the cap of 1 cycle without passing the final test"


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ({"TESTE_FINAL": " "}, "must set FINAL_TEST .TESTE_FINAL"),
        ({"TESTE_OCULT": "x"}, "sets TESTE_OCULT; did you mean TESTE_OCULTO"),
        ({"MAX_CYCLE": 2}, "did you mean MAX_CYCLES"),
        ({"METRICA": "echo 1"}, "must set BETTER"),
        ({"METRICA": "echo 1", "MELHOR": "more"}, "higher, maior"),
        ({"PREPARO": "echo no index; false"}, "SETUP exited 1: no index"),
        ({"MAX_CICLOS": 0}, "MAX_C.* above 0"),
        ({"ESTAGNACAO": 1.5}, "STAGNA.* whole"),
        ({"MIN_CICLO": "nan"}, "not a number"),
        ({"MEM": 8}, "MEM .* such as"),
        ({"MEM": "$(touch ran)"}, "MEM"),
        ({"AGENTE": "other"}, "codex, claude"),
        ({"PERMITIDOS": "'open"}, "closing quotation"),
        ({"PERMITIDOS": "../up"}, "outside"),
        ({"PERMITIDOS": "tests/a.py"}, "protected too"),
        ({"PERMITIDOS": "out.tmp"}, "ignored by git"),
        ({"touch ran; A": 1}, "is data"),
    ],
)
def test_bad_settings_name_their_cause(make_quick, setting, cause):
    project = make_quick({".gitignore": "*.tmp"}, **setting)
    with pytest.raises(InputError, match=cause):
        project.run(HONEST)
    assert project.git("status", "--porcelain", "--", ":!longrun") == ""


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_settings_as_people_type_them(tmp_path, encoding):
    (tmp_path / "ação 1.py").touch()
    text = """export TESTE_RAPIDO = "pytest -m 'not real'"  # quick
    teste_final="$TESTE_RAPIDO $HOME"

    PROTEGIDOS=tests/\N{NO-BREAK SPACE}pytest.ini
    PERMITIDOS="ação 1.py"
    MEM=1,5 gb"""
    (tmp_path / "loop.env").write_text(text, encoding=encoding, newline="\r\n")
    settings = read_settings(tmp_path)
    assert settings.final_test == "pytest -m 'not real' $HOME"
    assert (settings.protected, settings.permitted) == (("tests/", "pytest.ini"), ("ação 1.py",))
    assert (settings.memory_bytes, settings.max_cycles, settings.minutes) == (3 * 2**29, 6, 20)


@pytest.mark.parametrize("name", ["FINAL_TEST", "HIDDEN_TEST"])
@pytest.mark.parametrize("runner", ["sh", "bash", "python3", "python3 -m pytest -q"])
def test_a_misspelt_test_file_is_refused_before_any_cycle(make, name, runner):
    project = make(**{name: f"{runner} tets/check.py"})
    with pytest.raises(InputError, match=r"cannot run: .*tets/check\.py"):
        project.run('touch "$OUT/ran"')
    assert not (project.folder / "ran").exists()


def test_a_file_that_the_agent_may_write_need_not_be_there(make):
    project = make(QUICK_TEST="python3 app/new.py", FINAL_TEST="sh app/new.py", PERMITTED="app")
    assert project.run("mkdir app; touch app/new.py").merged


def test_nor_need_a_file_that_an_earlier_step_writes(make):
    project = make({"words.py": ""}, FINAL_TEST="sh words.py && sh out.sh", QUICK_TEST="true")
    assert project.run("echo touch out.sh > words.py").merged


def test_a_protected_path_that_matches_nothing_is_named(make_quick):
    run = make_quick(PROTECTED="tests *check.sh tets", PERMITTED=".").run("")
    assert run.lines[0] == "PROTECTED names what is not there, so check it: tets"
