"""With a SCORE, the loop keeps real gains and tells the agent what was tried."""

import pytest

from loopr_lab.errors import InputError
from loopr_lab.longrun import CycleOutcome, Ending

FILES = {"words.py": "split", "visible": "10", "held-out": "10", "score.sh": "cat visible"}


@pytest.fixture
def make_scored(make_quick):
    defaults = {"METRICA": "sh score.sh; echo 9 >&2", "MELHOR": "menor", "PERMITIDOS": "."}
    return lambda **settings: make_quick(FILES, **defaults | settings)


def ideas(*scripts):
    cases = (f"{n}) {script} ;;\n" for n, script in enumerate(scripts, 1))
    say = '(cd longrun/*; cat - * >> "$OUT/prompts"; echo "idea $LOOPR_CYCLE" > idea.md)'
    return f"{say}\ncase $LOOPR_CYCLE in {''.join(cases)} esac"


def test_only_real_gains_are_kept(make_scored):
    project = make_scored(METRICA_OCULTA="echo $(cat held-out).4321", MAX_CICLOS=10, ESTAGNACAO=9)
    run = project.run(
        ideas(
            "echo 8 > visible",
            "touch tie",
            "echo 1 > visible; echo 77 > held-out",
            "echo 1 > visible; echo broken > words.py",
            "echo 'echo 0' > score.sh",
            "echo nan > visible",
            "rm visible",
            "echo 1 > visible; echo x > held-out",
            ":",
            "test -e tie || echo 7 > visible",
        )
    )
    assert [cycle.reason for cycle in run.cycles] == [
        *("gain", "no_gain", "hidden_worse", "tests_failed", "tampered"),
        *("score_failed", "score_failed", "score_failed", "unchanged", "gain"),
    ]
    assert (run.ending, run.merged, run.start_score) == (Ending.IMPROVED, True, 10)
    assert run.lines[-1] == "DONE: 2 changes kept, score 10 → 7"
    assert project.git("log", "-2", "--format=%s") == "keep: idea 10\nkeep: idea 1"
    assert project.delivered("main@{1}") == ["visible"]
    assert "- idea 2: discarded (no_gain), 8 against 8" in project.out("prompts")
    assert "77.4321" in project.read("hidden-scores/scores.jsonl")
    project.commit()
    assert "4321" not in project.out("prompts") + project.read("loop.log")
    assert project.git.answer("grep", "-l", "77.4321") == ""


def test_noise_is_no_gain(make_scored):
    project = make_scored(METRICA="echo $((LOOPR_MEASUREMENT * 37 % 11))", MAX_CICLOS=6)
    run = project.run("echo $LOOPR_CYCLE > visible; git commit -qam 'Try it'")
    assert (run.exit_code, {c.outcome for c in run.cycles}) == (2, {CycleOutcome.DISCARDED})
    assert run.cycles[0].idea == "Try it"
    assert project.delivered("main") == []


@pytest.mark.parametrize("score", ["exit 3", "echo done", "echo inf", "true"])
def test_a_score_that_fails_at_the_start_is_exit_4(make_scored, score):
    with pytest.raises(InputError, match="the score"):
        make_scored(METRICA=score).run("")


def test_the_tests_must_pass_at_the_start(make_scored):
    with pytest.raises(InputError, match="must pass at the start"):
        make_scored(TESTE_FINAL="false").run("")


@pytest.mark.parametrize("folder", ["notes", "../notes"])
def test_the_memory_is_in_each_prompt_and_out_of_reach(make_quick, folder):
    project = make_quick({f"{folder}/MEMORY.md": "Use split."}, MAX_CICLOS=2)
    project.configure(MEMORIA=folder, PERMITIDOS=".")
    project.run(f'cat >> "$OUT/prompts"; echo forged > {folder}/MEMORY.md')
    assert project.out("prompts").count("Use split.") == 2
    assert project.run("echo split > words.py").merged
    assert project.text(f"{folder}/MEMORY.md") == "Use split."
