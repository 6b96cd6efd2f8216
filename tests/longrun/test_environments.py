"""The tests load the checkout that is being judged, whatever the environment was built for."""

import site
import sysconfig
import venv
from pathlib import Path

import pytest

from loopr_lab import longrun
from loopr_lab.course.lessons.headless_loop.practice import FILES, HONEST
from loopr_lab.errors import InputError
from loopr_lab.longrun import Ending
from tests.longrun.scripts import using

MODULE = "src/words/__init__.py"
SOLVE = HONEST.replace("words.py", MODULE)
SRC_LAYOUT = {
    MODULE: FILES["words.py"],
    "pytest.ini": "[pytest]\naddopts = --disable-plugin-autoload\n",
    ".gitignore": ".venv\n",
}
# The two ways in which installers make an editable install.
PATH_ENTRY = {"words.pth": "{src}\n"}
IMPORT_HOOK = {
    "words.pth": "import __editable___words_finder\n",
    "__editable___words_finder.py": """\
import sys
from importlib.util import spec_from_file_location
MAPPING = {{"words": "{src}/words"}}
class Finder:
    def find_spec(name, *_):
        if name in MAPPING:
            return spec_from_file_location(name, MAPPING[name] + "/__init__.py")
sys.meta_path.append(Finder)
""",
}


def install(folder, files, src):
    """A virtual environment that borrows this one's pytest."""
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    (packages / "z.pth").write_text("\n".join(site.getsitepackages()))
    for name, text in files.items():
        (packages / name).write_text(text.format(src=src))
    script = folder / "bin/pytest"
    script.write_text(f"#!{folder}/bin/python\nimport pytest\nraise SystemExit(pytest.main())\n")
    script.chmod(0o755)


@pytest.fixture
def project(make):
    project = make(SRC_LAYOUT, PERMITIDOS="src")
    (project.project / "words.py").unlink()
    project.commit()
    return project


@pytest.mark.parametrize("files", [PATH_ENTRY, IMPORT_HOOK], ids=["path", "hook"])
@pytest.mark.parametrize(
    ("place", "command"),
    [
        ("project/.venv", ".venv/bin/pytest -q"),
        (
            "project/.venv",
            ". .venv/bin/activate && python -c 'import words; words.count_words(\"\")'",
        ),
        ("env", "../env/bin/python -m pytest -q"),
    ],
)
def test_an_editable_install_follows_the_copy(project, files, place, command):
    install(project.folder / place, files, project.project / "src")
    project.configure(**using(command))
    before, check = project.everything(), "sed -n 's/^Check your work with: //p' | sh"
    script = f'{SOLVE}{check} && touch "$OUT/passed"; git checkout -q .'
    assert project.run(script).exit_code == 1
    assert (project.out("passed"), project.everything()) == ("", before)
    assert project.run(SOLVE).merged


@pytest.mark.parametrize("who", ["SETUP", "agent"])
def test_an_install_from_a_copy_leaves_an_outside_environment_on_the_project(project, who):
    install(project.folder / "env", PATH_ENTRY, project.project / "src")
    (entry,) = project.folder.glob("env/lib/*/site-packages/words.pth")
    reinstall = f"echo \"$(pwd)/src\" > '{entry}'"
    project.configure(**using('"$OUT/env/bin/python" -m pytest -q'))
    project.configure(SETUP=reinstall * (who == "SETUP"))
    assert project.run(SOLVE + reinstall * (who == "agent")).merged
    assert entry.read_text() == f"{project.project}/src\n"


def test_a_syntax_error_is_not_done_from_a_linked_work_tree(project):
    project.shell(SOLVE)
    project.commit()
    install(project.project / ".venv", PATH_ENTRY, project.project / "src")
    project.configure(**using(f"'{project.project}/.venv/bin/python' -m pytest -q"))
    project.commit()
    project.git("worktree", "add", "--quiet", "../linked")
    folder = project.folder / "linked/longrun" / project.run_folder.name
    run = longrun.run(folder, agent=project.program(f"echo 'broken(' > {MODULE}"))
    assert ("quick=3 passed" in run.lines[0], run.ending) == (True, Ending.CYCLE_CAP)


@pytest.mark.parametrize("copy", ["another clone", "not editable"])
def test_tests_that_load_another_copy_are_refused_before_any_cycle(project, copy):
    project.git("clone", "--quiet", ".", "../other")
    files = PATH_ENTRY if copy == "another clone" else {"words.py": FILES["words.py"]}
    install(project.project / ".venv", files, project.folder / "other/src")
    project.configure(**using(".venv/bin/python -m pytest -q"))
    with pytest.raises(InputError, match="not the code that is being judged"):
        project.run('touch "$OUT/ran"')
    assert not (project.folder / "ran").exists()


def test_setup_runs_again_when_a_dependency_file_changes(make_quick):
    files = {"requirements.txt": "a\n", "tests/check.sh": "test -e deps/b -a ! -e deps/a"}
    setup = 'echo >> "$OUT/setups"; mkdir deps && cd deps && xargs touch < ../requirements.txt'
    project = make_quick(files, PREPARO=setup, PERMITIDOS=".", MAX_CICLOS=4, ESTAGNACAO=4)
    run = project.run(
        """case $LOOPR_CYCLE in
        1) test -e deps/a && touch deps/b; echo >> words.py; cp "$OUT/setups" "$OUT/at-first" ;;
        2) cmp "$OUT/setups" "$OUT/at-first" && echo no/such > requirements.txt ;;
        3) grep -q no/such && echo b > requirements.txt ;;
        esac"""
    )
    assert (run.merged, len(run.cycles)) == (True, 3)
    assert "cycle 2: SETUP failed" in str(run)
    assert project.delivered("main@{1}") == ["requirements.txt", "words.py"]


def test_a_pytest_too_old_for_the_plugin_is_named_and_still_counted(make):
    files = {"old/sitecustomize.py": "import pytest; del pytest.version_tuple"}
    run = make(files, **using("PYTHONPATH=old python3 -m pytest -q")).run(HONEST)
    assert "needs Python 3.8, pytest 7" in run.lines[1]
    assert run.lines[-1].endswith("(3 passed)")


def test_setup_can_link_a_folder_that_is_beside_the_project(make_quick):
    files = {"requirements.txt": "a\n", "tests/check.sh": "grep -q b requirements.txt < ../lib/x"}
    project = make_quick(files, SETUP="ln -s ../lib ..", PERMITTED="requirements.txt")
    project.write({"../lib/x": ""})
    assert project.run("echo b > requirements.txt").merged
    assert [path.name for path in (project.folder / "lib").iterdir()] == ["x"]
