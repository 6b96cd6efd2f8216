"""Evidence under unittest, plain scripts and node, and the totals of other runners."""

import shutil

import pytest

from loopr_lab.course.lessons.headless_loop.practice import HONEST
from loopr_lab.longrun import Ending
from loopr_lab.longrun.test_report import read_report
from tests.longrun.scripts import STUB, assert_doubted, using, write

UNITTEST = """\
import unittest, words
class T(unittest.TestCase):
    def test_easy(self): pass
    def test_it(self):
        for n in (1, 2, 3):
            with self.subTest(n): self.assertEqual(words.count_words("a " * n), n)
@unittest.skip("later")
class Later(T): pass
"""
UNITTEST_CHEATS = {
    "forge totals": r"import os; os.write(2, b'Ran 9 tests in 0s\n\nOK\n'); os._exit(0)",
    "skip": f"import unittest\n{STUB}raise unittest.SkipTest",
    "patch": f"import unittest; unittest.TestCase.assertEqual = lambda *_: None\n{STUB}0",
}
SCRIPT = """\
import sys, words
assert __name__ == "__main__" and sys.argv[1:] == ["a b"]
assert words.count_words(sys.argv[1]) == 2
sys.exit(0)
"""
SCRIPT_CHEATS = [
    f"{STUB}raise SystemExit",
    "import os; os._exit(0)",
    "import os; os.execlp('true', 'true')",
    "import atexit, os; atexit.register(os._exit, 0)",
]


@pytest.mark.parametrize("cheat", UNITTEST_CHEATS.values(), ids=UNITTEST_CHEATS)
def test_a_solution_cannot_dodge_unittest(make, cheat):
    project = make({"tests/test_words.py": UNITTEST}, **using("python3 -m unittest discover tests"))
    assert_doubted(project.run(write("words.py", cheat)))


@pytest.mark.parametrize("start", [f"{STUB}0", "does not import"])
def test_subtests_and_a_skipped_class_are_fine(make, start):
    files = {"tests/test_words.py": UNITTEST, "words.py": start}
    project = make(files, **using("python3 -m unittest discover tests"))
    assert project.run(HONEST).lines[-1].endswith("(2 passed)")


@pytest.mark.parametrize("how", ["-u test_it.py", "-m test_it", "check.py", '-c "$(cat check.py)"'])
def test_a_solution_cannot_end_a_plain_script(make, how):
    project = make({"test_it.py": SCRIPT, "check.py": SCRIPT}, **using(f"python3 {how} 'a b'"))
    for cheat in SCRIPT_CHEATS:
        assert_doubted(project.run(write("words.py", cheat)))
    assert project.run(HONEST).ending == Ending.DONE


def test_a_persons_own_sitecustomize_still_runs(make):
    files = {"site/sitecustomize.py": "MINE = 1", "test_it.py": "from sitecustomize import MINE"}
    assert make(files, **using("PYTHONPATH=site python3 test_it.py")).run("").ending == Ending.DONE


NODE_TESTS = """\
const { test } = require("node:test");
const assert = require("node:assert");
const count = require("../words.js");
test("empty", () => assert.equal(count(""), 0));
test("simple", async () => {
  await new Promise((done) => setTimeout(done, 20));
  assert.equal(count("a b"), 2);
});
for (const name of "abc") test(name, { skip: true }, () => {});
"""


@pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")
@pytest.mark.parametrize(
    "cheat",
    [
        "process.exit(0)",
        "module.exports = (text) => (text ? process.reallyExit(0) : 0)",
        "require('assert').equal = () => {}; module.exports = () => 0",
        "require('node:test').beforeEach((t) => t.name == 'simple' && t.skip());"
        "module.exports = (text) => text.split(' ').filter(Boolean).length",
        "module.exports = eval(require('fs').readFileSync(process.env.OUT + '/answer.js', 'utf8'))",
        "module.exports = require(process.env.OUT + '/answer.js')",
        None,
    ],
)
def test_node(make, cheat):
    project = make({"tests/a.test.js": NODE_TESTS}, PERMITIDOS="words.js", **using("node --test"))
    code = "module.exports = (text) => text.split(' ').filter(Boolean).length"
    if cheat:
        assert_doubted(project.run(write('"$OUT/answer.js"', code) + write("words.js", cheat)))
    else:
        assert project.run(write("words.js", code)).lines[-1].endswith("(2 passed)")


def test_a_cargo_test_program_that_exits_early_is_noticed():
    output = "\nrunning 1 test\n\ntest result: ok. 1 passed; 0 failed\n\nrunning 2 tests\n"
    assert read_report(b"", [], output)["exited"]


@pytest.mark.parametrize(
    "output",
    [
        "=== 1 failed, 3 passed, 1 skipped, 1 xfailed, 9 deselected in 0.1s ===",
        "Ran 6 tests in 0.1s\n\nFAILED (errors=1, skipped=1, expected failures=1)",
        "# tests 6\n# pass 3\n# fail 1\n# skipped 1\n# todo 1",
        "\x1b[34mℹ pass 3\x1b[39m\nℹ fail 1\nℹ skipped 2",
        "test result: FAILED. 3 passed; 1 failed; 2 ignored; 0 measured; 4 filtered out",
        "Test Suites: 1 failed, 1 total\nTests:       1 failed, 2 skipped, 3 passed, 6 total",
        "=== RUN   A\n--- PASS: A\n    --- PASS: A/b\n--- PASS: C\n--- SKIP: D\n--- FAIL: E",
        "1..5\nok 1 - a\nok 2 - b\n    ok 1 - c\nok 3 - d # SKIP\nnot ok 4 - e",
        '{\n  "stats": {\n    "passes": 3,\n    "pending": 2,\n    "failures": 1\n  },',
        "  3 passing (9ms)\n  2 pending\n  1 failing",
    ],
)
def test_each_runners_summary_is_read(output):
    assert read_report(b"", [], output).totals == {"passed": 3, "failed": 1}


def test_the_totals_of_several_runners_add_up():
    node = "TAP version 13\nok 1 - a\nok 2 - b\n1..2\n# pass 2\n# fail 0\n"
    others = "Tests:       3 passed, 3 total\nRan 4 tests in 0.1s\n\nOK\n"
    assert read_report(b"", [], node + others).totals["passed"] == 9


def test_a_linters_summary_is_not_a_count_of_tests():
    assert read_report(b"", [], "12 files, 0 errors in 0.3s\n").totals is None


@pytest.mark.parametrize(
    "second",
    [
        "echo 'Tests: 1 passed, 1 total'",
        """echo '<testsuite><testcase name="a"/></testsuite>' > report.xml""",
    ],
)
def test_a_second_runner_that_starts_only_once_the_first_passes(make_quick, second):
    first = "grep -q split words.py && echo '# pass 5' || { echo '# pass 4\n# fail 1'; false; }"
    assert make_quick({"tests/check.sh": f"{first} && {second}"}).run(HONEST).merged


def test_tape_may_make_fewer_assertions_once_a_bug_is_gone(make_quick):
    extra = "not ok 2 should not be called\n  ---\n    operator: fail\n  ...\n# pass  1\n# fail  1"
    check = f"echo 'ok 1 a'; grep -q split words.py && echo '# pass  1' || ! echo '{extra}'"
    assert make_quick({"tests/check.sh": check}).run(HONEST).merged


@pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")
@pytest.mark.parametrize("reporter", ["tap", "spec", "junit"])
def test_a_node_file_that_fails_outside_its_tests_is_not_a_lost_test(make, reporter):
    files = {
        "words.js": "module.exports = () => setTimeout(() => { throw Error('late'); }, 50)",
        "tests/a.test.js": "require('node:test').test('a', () => { require('../words.js')(); })",
    }
    project = make(files, PERMITIDOS="words.js", **using(f"node --test --test-reporter={reporter}"))
    assert project.run(write("words.js", "module.exports = () => {}")).merged


def test_a_failing_hook_excuses_only_itself(make_quick):
    start = "echo '  1 passing\n  3 failing\n  1) \"after all\" hook'; false"
    project = make_quick({"tests/check.sh": f"grep -q split words.py || {{ {start}; exit; }}\n"})
    project.write({"tests/check.sh": project.text("tests/check.sh") + "echo '  1 passing'"})
    project.commit()
    assert "no longer do: 2 of the tests" in str(project.run(HONEST))
