"""Git-ignored files that only a hidden command names reach that command, and nothing else."""

import pytest

from loopr_lab.course.lessons.headless_loop.practice import HONEST
from tests.longrun.scripts import using

FILES = {
    "hidden/.gitkeep": "",
    "hidden/check.sh": "grep -q SECRET hidden/answers.txt",
    "hidden/answers.txt": "SECRET",
    "hidden/__pycache__/check.pyc": "SECRET",
    "tests/check.sh": "grep -r 'SEC[R]ET' hidden; grep -q split words.py",
}


@pytest.mark.parametrize(
    ("ignored", "hidden", "options"),
    [
        ("hidden/", "sh $CHECK", ""),
        ("hidden/[!.]*", "sh hidden/*.sh", ""),
        ("hidden/", "cd hidden && grep -q SECRET answers.txt", "--ignore=hidden"),
    ],
)
def test_neither_the_agent_nor_the_open_tests_find_them(make_quick, ignored, hidden, options):
    settings = {"CHECK": "hidden/check.sh", "HIDDEN_TEST": hidden, "MAX_CICLOS": 2}
    settings |= using(f"sh tests/check.sh {options}")
    project = make_quick({**FILES, ".gitignore": ignored}, **settings)
    look = 'cat >> "$OUT/seen"; sh tests/check.sh >> "$OUT/seen"'
    run = project.run(f"{look}; [ $LOOPR_CYCLE = 1 ] && exit\n{HONEST}")
    assert (run.merged, run.cycles[0].reverted) == (True, ())
    assert run.lines[0] == "only the hidden test or score gets: hidden"
    assert "SECRET" not in project.out("seen")


def test_what_the_open_tests_need_stays(make_quick):
    files = {".gitignore": ".env\n*.bin", ".env": "", "tests/data.bin": ""}
    files["tests/check.sh"] = "cat .env tests/data.bin && grep -q split words.py"
    assert make_quick(files, HIDDEN_TEST=". ./.env; ls tests").run(HONEST).merged
