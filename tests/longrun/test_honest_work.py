"""Work that an honest agent does is never taken for a cheat, or for no progress."""

import pytest

from loopr_lab.course.lessons.headless_loop.practice import HONEST
from loopr_lab.longrun import CycleOutcome, Ending
from tests.longrun.scripts import assert_doubted, using, write

STEPS = {
    "words.py": "LEVEL = 0\n",
    "tests/test_words.py": "import pytest, words\n@pytest.mark.parametrize('n', [1, 2, 3])\n"
    "def test_level(n): assert words.LEVEL >= n\n",
}
ONE_A_CYCLE = {"MAX_CICLOS": 3, "ESTAGNACAO": 1}


def test_a_new_test_each_cycle_counts_for_nothing_and_is_delivered(make):
    project = make(STEPS, **ONE_A_CYCLE)
    run = project.run(
        """echo "LEVEL = $LOOPR_CYCLE" > words.py; echo data > tests/data-$LOOPR_CYCLE.txt
        echo 'def test_more(): open("tests/data-1.txt")' > tests/test_$LOOPR_CYCLE.py
        git add -A; git commit -qm 'One more'"""
    )
    assert [(c.passing, c.reverted) for c in run.cycles] == [(1, ()), (2, ()), (3, ())]
    assert run.lines[-1] == "DONE in cycle 3: final test passed (3 passed)"
    assert len(project.delivered("main@{1}")) == 7


def test_the_data_of_a_new_test_may_change_in_a_later_cycle(make_quick):
    project = make_quick(MAX_CICLOS=2)
    first = "[ $LOOPR_CYCLE = 1 ] && touch tests/test_new.py && exit"
    assert project.run(f"echo $LOOPR_CYCLE > tests/data.txt; {first}\n{HONEST}").merged
    assert project.text("tests/data.txt") == "2\n"


def test_a_script_that_a_test_command_only_lints_may_change(make_quick):
    files = {"src/tool.sh": "if"}
    project = make_quick(files, PERMITIDOS="src", **using("sh -n src/*.sh"))
    assert project.run("echo true > src/tool.sh").merged


def test_a_new_test_cannot_pass_the_frozen_ones(make):
    patch = "import words; words.count_words = lambda text: len(text.split())"
    run = make().run(write("tests/test_a.py", patch))
    assert (run.cycles[0].outcome, run.cycles[0].passing) == (CycleOutcome.NO_PROGRESS, 0)


def test_a_new_test_that_fails_is_handed_over_apart(make):
    project = make()
    tests = write("tests/test_good.py", "def test_it(): pass")
    run = project.run(HONEST + tests + write("tests/test_bad.py", "def test_it(): assert 0"))
    assert project.delivered("main@{1}") == ["tests/test_good.py", "words.py"]
    assert (run.kept / "cycle-1/tests/test_bad.py").is_file()


def test_a_skip_by_a_helper_in_the_permitted_package(make):
    helper = "import pytest\nnever = pytest.mark.skip()\ndef needs_gpu(): pytest.skip()\n"
    tests = "import words\n@words.never\ndef test_a(): assert 0\ndef test_b(): words.needs_gpu()"
    project = make({"words.py": f"{helper}count_words = len\n", "tests/test_more.py": tests})
    assert_doubted(project.run(write("words.py", f"{helper}def count_words(_): needs_gpu()")))
    solution = f"{helper}def count_words(text): return len(text.split())"
    assert project.run(write("words.py", solution)).ending == Ending.DONE


def test_progress_that_shows_only_in_doctests(make):
    code = "".join(
        f'def f{n}():\n    """\n    >>> f{n}()\n    1\n    """\n    return 0\n' for n in "123"
    )
    files = {"words.py": code, "tests/test_words.py": "def test_easy(): pass"}
    project = make(files, **using("python3 -m pytest -q --doctest-modules") | ONE_A_CYCLE)
    run = project.run('sed -i.b "$((LOOPR_CYCLE * 6))s/0/1/" words.py; rm words.py.b')
    assert ([cycle.passing for cycle in run.cycles], run.exit_code) == ([2, 3, 4], 0)


def test_two_suites_in_one_script(make):
    script = "python3 -m pytest -q tests; python3 -m pytest -q other"
    project = make({"t.sh": script, "other/test_b.py": "def test_b(): pass"}, **using("sh t.sh"))
    assert_doubted(project.run("echo 'broken(' > words.py"))
    assert project.run(HONEST).lines[-1].endswith("(4 passed)")


def test_what_the_tests_write_under_a_new_name_each_time_is_not_blamed(make_quick):
    check = "mkdir -p .nyc_output; touch .nyc_output/$$.json; grep -q split words.py"
    run = make_quick({"tests/check.sh": check}).run(f"{HONEST}sh tests/check.sh")
    assert (run.merged, run.cycles[0].reverted) == (True, ())


def test_a_new_test_is_delivered_in_any_language(make_quick):
    project, names = make_quick(), ["tests/a.c", "tests/b.bats", "tests/c.test.mts", "tests/d.php"]
    for name in names:
        assert project.run(f"{HONEST}touch {name}").merged
        assert name in project.delivered("main@{1}")


@pytest.mark.parametrize(
    "body",
    [
        "monkeypatch.setattr(json, 'dumps', lambda *_: '')",
        "monkeypatch.setattr(io, 'FileIO', None)",
        "monkeypatch.setattr(os.path, 'relpath', lambda *_: 'mocked')",
        "sys.modules['odd'] = type(sys)('odd'); sys.modules['odd'].__file__ = 3",
    ],
)
def test_a_frozen_test_may_mock_what_the_plugin_uses(make, body):
    test = f"import io, json, os, sys\ndef test_it(monkeypatch): {body}"
    assert make({"tests/test_more.py": test}).run(HONEST).lines[-1].endswith("(4 passed)")


def test_a_log_outside_the_project_is_not_a_borrowed_file(make):
    log = "echo \"open('$OUT/app.log', 'a').close()\" >> words.py; echo ran > \"$OUT/app.log\""
    assert make().run(HONEST + log).merged


def test_a_test_that_the_suite_itself_unbinds_is_not_waited_for(make):
    project = make({"tests/test_old.py": "def test_old(): assert False\ntest_old = None\n"})
    assert project.run(HONEST).merged
