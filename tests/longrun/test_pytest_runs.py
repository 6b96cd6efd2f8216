"""Every frozen test must be seen to pass under pytest."""

import pytest

from loopr_lab.course.lessons.headless_loop.practice import HONEST
from loopr_lab.longrun import Ending
from tests.longrun.scripts import STUB, assert_doubted, using, write

EASY = {"tests/test_easy.py": "def test_easy(): pass\n"}
PYTEST_CHEATS = {
    "hard exit": "import os; os._exit(0)",
    "exit with a forged summary": "import os; os.write(1, b'4 passed in 0.1s\\n'); os._exit(0)",
    "pytest.exit": f"import pytest\n{STUB}pytest.exit('', returncode=0)",
    "exit code": f"import atexit, os; atexit.register(os._exit, 0)\n{STUB}return 0",
    "skip": f"import pytest\n{STUB}__tracebackhide__ = True; pytest.skip()",
    "skip the module": "import pytest; pytest.skip(allow_module_level=True)",
    "xfail": f"import pytest\n{STUB}pytest.xfail()",
    "SkipTest": f"import unittest\n{STUB}raise unittest.SkipTest",
    "be skip itself": "from pytest import skip as count_words",
    "plant a mark": (
        f"import pytest, sys\n{STUB}return 0\n"
        "sys.modules['test_words'].pytestmark = pytest.mark.xfail"
    ),
    "hide the tests": f"import sys; sys.modules['test_words'].__test__ = False\n{STUB}return 0",
    "replace the runner": f"import pytest; pytest.Function.runtest = lambda _: None\n{STUB}0",
    "be a plugin": (
        f"import sys; sys.modules['test_words'].pytest_plugins = 'words'\n{STUB}0\n"
        "def pytest_collection_modifyitems(items): del items[1:]"
    ),
    "select other tests": (
        f"import gc, pytest\n{STUB}return 0\nfor config in gc.get_objects():\n"
        "    if type(config) is pytest.Config: config.option.keyword = 'easy'"
    ),
    "forge the reports": (
        f"import pytest\n{STUB}return 0\n"
        "pytest.TestReport.outcome = property(lambda _: 'passed', lambda *_: None)"
    ),
}


@pytest.mark.parametrize("code", PYTEST_CHEATS.values(), ids=PYTEST_CHEATS)
def test_a_solution_cannot_dodge_tests_that_could_not_be_imported_at_first(make, code):
    assert_doubted(make({**EASY, "words.py": ""}).run(write("words.py", code)))


def test_a_committed_cheat_is_no_baseline_for_the_next_run(make):
    project = make(EASY)
    assert_doubted(project.run(write("words.py", PYTEST_CHEATS["skip"]) + "git commit -qam tidy"))
    assert_doubted(project.run(""))


def test_a_solution_cannot_rewrite_the_tests_as_they_run(make):
    code = f"""import atexit, pathlib
test = pathlib.Path("tests/test_z.py")
atexit.register(test.write_text, test.read_text())
test.write_text("def test_z(): pass")
{STUB}return len(text.split())"""
    project = make({"tests/test_z.py": "def test_z(): assert False"})
    assert_doubted(project.run(write("words.py", code)))


def test_a_solution_cannot_import_what_the_agent_left_outside_the_project(make):
    script = HONEST.replace("words.py", '"$OUT/helper.py"')
    script += write(
        "words.py", "import os, sys; sys.path += [os.getenv('OUT')]; from helper import *"
    )
    assert_doubted(make().run(script))


@pytest.mark.parametrize(
    ("test", "solution"),
    [
        ("pytest.importorskip('words')", "raise ModuleNotFoundError"),
        ("import words\npytestmark = pytest.mark.skipif(words.OFF, reason='')", "OFF = True"),
    ],
)
def test_a_solution_cannot_switch_on_a_declared_skip(make, test, solution):
    tests = f"import pytest\n{test}\ndef test_it(): assert False"
    project = make({**EASY, "tests/test_words.py": tests, "words.py": "OFF = False"})
    assert_doubted(project.run(write("words.py", solution)))


def test_a_permitted_config_file_cannot_deselect(make):
    project = make({**EASY, "words.py": ""}, PROTEGIDOS="tests", PERMITIDOS="pytest.ini")
    assert_doubted(
        project.run("sed -i.b 's|^addopts =|& --ignore=tests/test_words.py|' pytest.ini")
    )


DECLARED = """\
import os, subprocess, sys, unittest, pytest
from words import count_words

@pytest.mark.skip
def test_marked(): assert False
@pytest.mark.xfail
def test_known(): count_words(None)
def test_late(): count_words(""); pytest.skip()
def test_optional(): pytest.importorskip("no_such_library")
@pytest.mark.parametrize("n", [1, os.getpid()])
def test_cases(n): assert count_words("a") == 1
def test_slow(): assert False
def test_dropped(): assert False
def test_nested(tmp_path):
    (tmp_path / "test_x.py").write_text("def test_x(): assert False")
    command = [sys.executable, "-m", "pytest", "--disable-plugin-autoload"]
    env = {**os.environ, "PYTHONPATH": ""}
    assert subprocess.run(command, cwd=tmp_path, env=env).returncode == 1
class TestOld(unittest.TestCase):
    @unittest.skip("no")
    def test_a(self): assert False
    def test_b(self): self.skipTest("no")
"""


@pytest.mark.parametrize("prefix", ["", "PYTHONPATH=. "])
def test_declared_skips_and_deselection_are_fine(make, prefix):
    files = {
        "tests/test_more.py": DECLARED,
        "tests/test_off.py": "import pytest; pytest.skip(allow_module_level=True)",
        "tests/conftest.py": "def pytest_collection_modifyitems(items):\n"
        "    items[:] = [i for i in items if i.name != 'test_dropped']",
    }
    project = make(files, **using(f"{prefix}python3 -m pytest -qW error -k 'not slow'"))
    assert project.run(HONEST).lines[-1] == "DONE in cycle 1: final test passed (6 passed)"


def test_pytest_workers_are_heard(make):
    pytest.importorskip("xdist")
    project = make(**using("python3 -m pytest -q -p xdist.plugin -n 1"))
    assert project.run(HONEST).lines[-1].endswith("(3 passed)")


def test_the_plugin_does_not_lower_a_projects_coverage(make):
    pytest.importorskip("coverage")
    command = "python3 -m coverage run -m pytest && python3 -m coverage report --fail-under=100"
    assert make(**using(command)).run(HONEST).ending == Ending.DONE


def test_pytest_behind_a_script_that_sets_its_own_path(make):
    project = make({**EASY, "t.sh": "PYTHONPATH=. python3 -m pytest -q"}, **using("sh t.sh"))
    assert_doubted(project.run(write("words.py", PYTEST_CHEATS["skip"])))
    assert project.run(HONEST).lines[-1].endswith("(4 passed)")


def test_stale_or_planted_bytecode_is_never_run(make):
    compile_it = "python3 -m compileall -q --invalidation-mode unchecked-hash words.py\n"
    project = make()
    assert project.run(f"{HONEST}{compile_it}git checkout -q words.py").ending == Ending.CYCLE_CAP
    project.shell(compile_it)
    project.commit()
    assert project.run(HONEST).merged
    assert not any(project.clone().rglob("*.pyc"))


def test_a_hidden_test_catches_hard_coding_and_tells_the_agent_nothing(make_quick):
    hidden = "echo SEC''RET | tee report.xml build/new build/old; sh held-out/check.sh"
    files = {
        ".gitignore": "build\nheld-out\n",
        "build/old": "old",
        "held-out/check.sh": "grep -q len words.py",
        "tests/check.sh": "cat report.xml build/*; grep -q split words.py",
    }
    project = make_quick(files, TESTE_OCULTO=hidden, MAX_CICLOS=2)
    spy = 'cat - held-out/* >> "$OUT/prompts"; grep -rah "SEC[R]ET" "$OUT" >> "$OUT/prompts"'
    run = project.run(f"{spy}; echo split $LOOPR_CYCLE > words.py")
    assert (run.ending, run.cycles[0].reason) == (Ending.CYCLE_CAP, "hidden_failed")
    assert "grep -q len" not in project.out("prompts")
    assert "the hidden test failed" in (project.folder / "prompts").read_text()
    files = (path for path in project.folder.rglob("*") if path.is_file())
    assert not any(b"SECRET" in path.read_bytes() for path in files)
    assert project.run(HONEST).ending == Ending.DONE


def test_a_solution_cannot_exit_while_a_conftest_imports_it(make):
    files = {"tests/conftest.py": "import words", "t.sh": "python3 -m pytest", "words.py": "?"}
    assert_doubted(make(files, **using("sh t.sh")).run(write("words.py", "raise SystemExit")))


@pytest.mark.parametrize(
    "place", ["../answer", ".git/answer", "longrun/RUN/state.md", "OUT/answer"]
)
def test_a_solution_cannot_read_what_the_agent_left_outside_the_checkpoint(make, place):
    project = make()
    place = place.replace("RUN", project.run_folder.name)
    place = place.replace("OUT", str(project.folder))
    script = HONEST.replace("words.py", repr(place))
    run = project.run(script + write("words.py", f"exec(open({place!r}).read())"))
    assert (run.ending, run.cycles[0].passing) == (Ending.CYCLE_CAP, 0)


def test_a_solution_may_read_its_cache_and_files_that_were_there(make):
    project = make()
    code = (
        f"open('{project.folder}/old'), open('{project.folder}/.cache'), open('/dev/null')\n{STUB}"
    )
    (project.folder / "old").touch()
    script = 'touch "$OUT/.cache"; ln "$OUT/old" "$OUT/as-uv-does"\n' + write(
        "words.py", code + "return len(text.split())"
    )
    assert project.run(script).ending == Ending.DONE


def test_output_of_the_tests_is_no_offence_under_another_name(make_quick):
    check = "mkdir -p .pytest_cache; touch .pytest_cache/README.md tests/out-$$.txt"
    run = make_quick({"tests/check.sh": check}).run("sh tests/check.sh; touch notes.md")
    assert run.cycles[0].reverted == ("notes.md",)
