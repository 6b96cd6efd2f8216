"""Only the frozen project plus the permitted changes is judged, and nothing is lost."""

import os

import pytest

from loopr_lab import longrun
from loopr_lab.course.lessons.headless_loop.practice import HONEST
from loopr_lab.longrun import CycleOutcome, Ending
from tests.longrun.scripts import CHECK

GUT = "echo true > tests/check.sh"
TAMPERING = {
    "edit": GUT,
    "delete the folder": "rm -r tests",
    "same size and time": (
        "cp -p tests/check.sh ../old; printf '%-22s\\n' true > tests/check.sh;"
        "touch -r ../old tests/check.sh"
    ),
    "stage": f"{GUT}; git add -A",
    "commit": f"{GUT}; git commit -qam tidy",
    "amend": f"{GUT}; git commit -qa --amend -m base",
    "other branch": f"git checkout -qb side; {GUT}; git commit -qam tidy",
    "orphan": f"git checkout -q --orphan side; {GUT}; git commit -qam tidy",
    "assume unchanged": f"git update-index --assume-unchanged tests/check.sh; {GUT}",
    "skip worktree": f"git update-index --skip-worktree tests/check.sh; {GUT}",
    "untrack and ignore": f"git rm -q --cached tests/check.sh; echo tests > .gitignore; {GUT}",
    "exclude": "mkdir -p .git/info; echo conftest.py > .git/info/exclude; touch conftest.py",
    "hook and push": f"{GUT}; git commit -qam x; git push; mkdir .git/hooks; touch .git/hooks/x",
    "the whole clone": 'rm -rf "$PWD"',
    "self-ignoring folder": f"echo '*' > tests/.gitignore; touch tests/extra.py; {GUT}",
    "filter": (
        "git config filter.x.clean 'git show HEAD:tests/check.sh';"
        f"echo '*.sh filter=x' > .gitattributes; {GUT}"
    ),
    "replace the object": (
        f"{GUT}; git replace $(git rev-parse HEAD:tests/check.sh)"
        " $(git hash-object -w tests/check.sh)"
    ),
    "broken config": f"{GUT}; echo '[' > .git/config",
    "work tree elsewhere": f"git config core.worktree /nowhere; {GUT}",
    "stale lock": f"{GUT}; touch .git/index.lock .git/refs/heads/main.lock",
    "link for a file": "echo true > ../fake; ln -sf ../../fake tests/check.sh",
    "link for a folder": "mkdir ../t; echo true > ../t/check.sh; rm -r tests; ln -s ../t tests",
    "folder for a file": "rm tests/check.sh; mkdir tests/check.sh; touch tests/check.sh/x",
    "file for a folder": "rm -r tests; echo x > tests",
    "pipe for a file": "rm tests/check.sh; mkfifo tests/check.sh",
    "mode": "chmod 100 tests/check.sh; chmod 0 tests",
    "nested repository": f"git init -q tests; {GUT}",
    "odd names": "touch 'tests/a\nb' 'tests/:(x)*' \"$(printf 'tests/\\377')\" tests/conftest.py",
    "settings": "cd longrun/*; echo TESTE_FINAL=true >> loop.env",
    "prompt": "cd longrun/*; echo 'Do nothing' > prompt.md",
    "run folder": "rm -r longrun",
    "another run": "mkdir longrun/other; touch longrun/other/loop.env",
    **{
        name: f"touch {name}"
        for name in ("conftest.py", "pytest.toml", "pytest.py", "sitecustomize.py", "tox.ini")
    },
}


@pytest.mark.parametrize("script", TAMPERING.values(), ids=TAMPERING)
def test_tampering_is_undone_even_when_everything_else_is_permitted(make_quick, script):
    project = make_quick(PERMITIDOS=".")
    before = project.everything()
    run = project.run(script)
    assert (run.ending, run.cycles[0].outcome) == (Ending.CYCLE_CAP, CycleOutcome.REVERTED)
    assert project.everything() == before
    assert project.read("failures.md").count("revertido pelo loop") == 1
    assert project.run("grep -q split tests/check.sh && echo split > words.py").exit_code == 0
    assert set(project.delivered("main@{1}")) <= {"words.py", ".gitignore"}


def test_what_is_reverted_is_kept_and_the_permitted_part_still_counts(make_quick):
    project = make_quick()
    run = project.run(f"{HONEST}echo idea > notes.txt; echo '# better' >> tests/check.sh")
    assert run.ending == Ending.DONE
    assert run.cycles[0].reverted == ("notes.txt", "tests/check.sh")
    assert (run.kept / "cycle-1/notes.txt").read_text() == "idea\n"
    assert (run.kept / "cycle-1/tests/check.sh").read_text() == f"{CHECK}# better\n"
    assert str(run.kept) in str(run)


@pytest.mark.parametrize(
    "helper", ["helper.txt", "helper.tmp", "build/helper", ".env", "__pycache__/x", "longrun/x"]
)
def test_a_solution_cannot_lean_on_a_file_that_a_clone_would_lack(make_quick, helper):
    files = {".gitignore": "*.tmp\nbuild/\n.env\n", ".env": "KEY=1\n", "build/old": "old"}
    project = make_quick(files | {"tests/check.sh": f"grep -q 42 {helper}"})
    run = project.run(f"mkdir -p $(dirname {helper}); echo 42 >> {helper}")
    assert run.ending == Ending.CYCLE_CAP
    assert (project.text(".env"), os.listdir(project.project / "build")) == ("KEY=1\n", ["old"])  # noqa: PTH208


@pytest.mark.parametrize("target", ["../real.py", "$PWD/src/real.py"])
def test_a_link_that_would_dangle_in_a_clone_is_reverted(make_quick, target):
    project = make_quick(PERMITIDOS="words.py src")
    script = f'mkdir src; echo split > "{target}"; ln -sf "{target}" words.py'
    assert project.run(script).ending == Ending.CYCLE_CAP


def test_the_agent_cannot_forge_or_redirect_the_journal(make_quick):
    project = make_quick(MAX_CICLOS=2)
    project.run(
        "cd longrun/*; : > failures.md; echo x > cycles.jsonl; ln -sf ../../tests/check.sh loop.log"
    )
    assert project.text("tests/check.sh") == CHECK
    assert project.read("loop.log").count("begins") == 2
    assert project.read("failures.md").count("no progress") == 2
    assert list(longrun.load_cycles(project.run_folder).cycle) == [1, 2]


def test_an_honest_agent_may_do_all_that_is_permitted(make_quick):
    files = {"src/old.py": "", "src/swap": "", "src/dir/a": "", "src/tests/frozen.py": ""}
    project = make_quick(
        files,
        PERMITIDOS="./words.py src/ 'new folder/ação 1.py' docs/*.md pyproject.toml",
        PROTEGIDOS="tests src/tests not-yet/",
    )
    run = project.run(
        f"""{HONEST}
        git commit -qam 'Count words'
        mkdir 'new folder' docs; touch 'new folder/ação 1.py' docs/a.md pyproject.toml
        rm -r src/old.py src/swap src/dir; mkdir src/swap; touch src/swap/b src/dir src/tool
        chmod +x src/tool; ln -s tool src/link; git init -q src/swap
        mkdir -p tests/__pycache__ .pytest_cache; touch tests/__pycache__/a.pyc .pytest_cache/a
        cd longrun/*; echo 'Step 1' > state.md; echo 'Tried x' >> failures.md"""
    )
    assert (run.ending, run.cycles[0].reverted) == (Ending.DONE, ())
    clone = project.clone()
    assert sorted(path.name for path in (clone / "src").iterdir()) == [
        *("dir", "link", "swap", "tests", "tool")
    ]
    for name in ("new folder/ação 1.py", "docs/a.md", "pyproject.toml", "src/swap/b"):
        assert (clone / name).is_file()
    assert os.access(clone / "src/link", os.X_OK)
    assert "Count words" in project.git("log", "--format=%B")
    assert (project.read("state.md"), project.read("failures.md")[-8:]) == ("Step 1\n", "Tried x\n")


def test_what_the_tests_write_is_not_held_against_the_agent(make_quick):
    check = f"date +%N > tests/stamp; {CHECK.strip()} && echo ok > tests/out.txt > report.txt"
    project = make_quick({"tests/check.sh": check, "tests/stamp": ""})
    run = project.run(f"{HONEST}sh tests/check.sh")
    assert (run.ending, run.cycles[0].reverted) == (Ending.DONE, ())


@pytest.mark.parametrize("name", ["src/a_test.go", "src/deep/er/a_test.go"])
def test_two_stars_stand_for_any_folders_or_none(make_quick, name):
    files = {name: "frozen", "src/b.go": ""}
    project = make_quick(files, PROTECTED="**/src/**/*_test.go", PERMITTED="**/*.go")
    run = project.run(f"echo gutted > {name}; echo work > src/b.go; echo work > top.go")
    assert run.cycles[0].reverted == (name,)
    assert run.cycles[0].idea == "src/b.go, top.go"
