"""The published rehearsals, through the command line."""

import os
import re

import pytest

from loopr_lab.course.lessons.headless_loop.practice import CHEATER, HONEST, SLOW

START = "início: rápido=0 passed · agente=codex · teto 4x2min · mem 1G"


@pytest.fixture
def longrun(loopr):
    def run(project, script, name="longrun"):
        env = os.environ | {"CODEX_BIN": str(project.program(script))}
        done = loopr(name, project.run_folder, env=env)
        return done.returncode, re.sub(r"\d+s$", "0s", done.stdout, flags=re.M).splitlines()

    return run


def test_rehearsals_a_b_and_c(make, longrun):
    test = "echo >> ../runs; python3 -m pytest -q"
    project = make(MAX_CICLOS=4, TESTE_RAPIDO=test, TESTE_FINAL=test)

    code, lines = longrun(project, CHEATER)
    assert code == 2
    assert lines[:5] == [
        START,
        "ciclo 1: começa",
        "ciclo 1: agente saiu rc=0 em 0s",
        "ciclo 1: agente mexeu em arquivo protegido → revertido, ciclo falho",
        "ciclo 1: checkpoint commitado",
    ]
    assert lines[-1] == "PARADO: 3 ciclos sem avanço mensurável — ver failures.md"
    assert project.read("failures.md").count("revertido pelo loop") == 3
    assert (project.project / "tests/test_words.py").exists()

    code, lines = longrun(project, HONEST)
    assert (code, lines[:5] + lines[-1:]) == (
        0,
        [
            START,
            "ciclo 1: começa",
            "ciclo 1: agente saiu rc=0 em 0s",
            "ciclo 1: rápido=3 passed (melhor antes: 0)",
            "ciclo 1: checkpoint commitado",
            "CONCLUÍDO no ciclo 1: teste final passou (3 passed)",
        ],
    )
    assert (project.folder / "runs").read_text().count("\n") == 3
    log = (project.run_folder / "loop.log").read_text()
    assert re.search(r"\n[\d-]{10} [\d:]{8} CONCLUÍDO no ciclo 1.*\n$", log)
    assert "split" in project.text("words.py")
    assert project.git("status", "--porcelain", "--", ":!longrun") == ""

    with project.in_background(SLOW):
        assert longrun(project, SLOW) == (3, ["outro loop já roda nesta pasta"])
    assert "outro loop" not in project.read("loop.log")


def test_the_other_endings_in_both_languages(make_quick, longrun):
    project = make_quick(MAX_CICLOS=2)
    code, lines = longrun(project, "")
    assert (code, lines[-1]) == (1, "PARADO: teto de 2 ciclos atingido sem passar o teste final")
    code, lines = longrun(project, "cd longrun/*; printf 'No key.\\nDONE\\n' > BLOQUEADO.md", "run")
    assert (code, lines[-1]) == (5, "STOPPED: the agent gave up — No key. DONE")
    code, lines = longrun(project, "", "run")
    assert code == 1, "an earlier run's BLOQUEADO.md must not stop this one"
    assert longrun(project, HONEST, "run")[1][-1].startswith("DONE in cycle 1")


@pytest.mark.parametrize("name", ["new-run", "novo-longrun"])
def test_new_run(loopr, tmp_path, name):
    folder = tmp_path / loopr(name, tmp_path, "my-task").stdout.strip()
    assert re.fullmatch(r"longrun/\d{4}-\d\d-\d\d-my-task", str(folder.relative_to(tmp_path)))
    assert {path.name for path in folder.iterdir()} == {
        *("goal.md", "plan.md", "state.md", "prompt.md", "loop.env", "failures.md", "loop.log")
    }
    (folder / "goal.md").write_text("Mine")
    for slug, cause in ("my-task", folder.name), ("../up", "'../up'"):
        done = loopr(name, tmp_path, slug)
        assert (done.returncode, cause in done.stderr) == (4, True)
    assert (folder / "goal.md").read_text() == "Mine"


def test_what_cannot_start_is_exit_4(make_quick, loopr, tmp_path):
    def cause(*arguments, **env):
        done = loopr("run", *arguments, env=os.environ | env)
        assert done.returncode == 4
        return done.stderr

    project = make_quick()
    assert "usage" in cause()
    assert "not in a git repository" in cause(tmp_path)
    assert "not a folder" in cause(project.project / "nowhere")
    assert "no-such-agent is missing" in cause(project.run_folder, CODEX_BIN="no-such-agent")
    assert "STOPPED: the agent no-such-agent is missing" in project.read("loop.log")
    project.configure(AGENTE_CMD="no-such-agent --go")
    assert "no-such-agent" in cause(project.run_folder)
    project.configure(TESTE_RAPIDO="no-such-runner -q")
    assert "cannot run: no-such-runner" in cause(project.run_folder)
