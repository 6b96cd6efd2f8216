import os
import shutil
import subprocess
import sys
import zipfile

import nbformat
import pytest

from loopr_lab.cli.course import jupyter_command
from loopr_lab.course import install
from loopr_lab.course.install import MATERIAL, copy_course
from loopr_lab.course.kit.content import lesson_names, load_content
from loopr_lab.course.kit.notebooks import code_cells, exercise_cells, notebook_name

FIRST, SECOND = "notebooks/00_start_here.ipynb", "notebooks/01_verdicts.ipynb"


def files(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_copying_again_keeps_edits_and_progress_and_restores_what_is_missing(tmp_path, loopr):
    folder = tmp_path / "my course"
    assert loopr("lab", folder, "--no-launch").returncode == 0
    (folder / FIRST).write_text("edited")
    (folder / "notebooks/progress.json").write_text("progress")
    before = files(folder)
    (folder / SECOND).unlink()
    assert f"Kept your {FIRST}" in loopr("lab", folder, "--no-launch").stdout
    assert files(folder) == before


def test_a_new_release_updates_only_what_the_learner_left_alone(tmp_path, monkeypatch):
    release, folder = tmp_path / "release", tmp_path / "course"
    copy_course(release, with_outputs=True)
    copy_course(folder)
    (folder / FIRST).write_text("edited")
    for name in (FIRST, SECOND):
        (release / name).write_text('{"cells": [], "edition": "new"}')
    monkeypatch.setattr(install, "MATERIAL", release)
    beside = "notebooks/00_start_here-new.ipynb"
    assert copy_course(folder) == install.Copied([SECOND], [FIRST], [beside])
    assert (folder / FIRST).read_text() == "edited"
    assert all('"new"' in (folder / name).read_text() for name in (beside, SECOND))
    assert copy_course(folder) == install.Copied(kept=[FIRST])

    (folder / beside).write_text("edited too")
    (release / FIRST).write_text('{"cells": [], "edition": "newer"}')
    (third,) = copy_course(folder).new_editions
    assert '"newer"' in (folder / third).read_text()
    assert (folder / beside).read_text() == "edited too"


def test_a_release_that_changes_only_outputs_is_no_new_edition(tmp_path, monkeypatch):
    release, folder = tmp_path / "release", tmp_path / "course"
    copy_course(release, with_outputs=True)
    copy_course(folder)
    (folder / SECOND).write_text("edited")
    saved = (release / SECOND).read_text(encoding="utf-8")
    (release / SECOND).write_text(saved.replace("○ Not", "○ Never"), encoding="utf-8")
    assert "○ Not" in saved
    monkeypatch.setattr(install, "MATERIAL", release)
    assert copy_course(folder) == install.Copied(kept=[SECOND])


def test_the_notebooks_folder_stands_for_its_copy(tmp_path, loopr):
    copy_course(tmp_path)
    before = files(tmp_path)
    assert "Files copied: 0" in loopr("lab", tmp_path / "notebooks", "--no-launch").stdout
    assert files(tmp_path) == before
    assert "not started" in loopr("progress", tmp_path / "notebooks").stdout


def test_lessons_come_unrun_unless_their_outputs_are_asked_for(tmp_path, loopr):
    loopr("lab", tmp_path, "--no-launch")
    for path in tmp_path.glob("notebooks/*.ipynb"):
        assert not any(cell.outputs for cell in code_cells(nbformat.read(path, as_version=4)))
    loopr("lab", tmp_path, "--no-launch", "--with-outputs")
    assert (tmp_path / SECOND).read_bytes() == (MATERIAL / SECOND).read_bytes()


@pytest.mark.parametrize(
    ("kernel", "redirects"), [("6.1.0-amd64", True), ("6.6-microsoft-standard-WSL2", False)]
)
def test_jupyter_opens_no_redirect_file_under_wsl(monkeypatch, kernel, redirects):
    monkeypatch.setattr("platform.release", lambda: kernel)
    assert f"--ServerApp.use_redirect_file={redirects}" in jupyter_command("en")


def test_the_wheel_carries_the_whole_course(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=MATERIAL, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    lab = [sys.executable, "-m", "loopr_lab", "lab", "../from-wheel", "--no-launch"]
    subprocess.run(lab, cwd=tmp_path / "site", check=True, capture_output=True)
    copy_course(tmp_path / "from-checkout")
    assert files(tmp_path / "from-wheel") == files(tmp_path / "from-checkout")
    assert len(list(tmp_path.glob("site/loopr_lab/course/lessons/*/lesson.toml"))) == len(
        lesson_names()
    )
    assert (tmp_path / "site/loopr_lab/material" / FIRST).exists()
    assert (tmp_path / "site/loopr_lab/locale/pt/course.mo").exists()


@pytest.mark.parametrize("language", ["en", "pt"])
def test_the_solved_copy_passes_every_exercise(tmp_path, loopr, language):
    done = loopr("solve", tmp_path / "solved", "--language", language, timeout=900)
    assert done.returncode == 0, done.stderr
    for name in lesson_names():
        notebook = nbformat.read(tmp_path / "solved/notebooks" / notebook_name(name, language), 4)
        marks = [cell.outputs[-1].data["text/plain"][0] for _, cell in exercise_cells(notebook)]
        assert marks == ["✓"] * len(load_content(name).exercises)
    assert not list(tmp_path.rglob("progress.json"))
    assert "not empty" in loopr("solve", tmp_path / "solved").stderr
    solved = files(tmp_path / "solved")
    copy_course(tmp_path / "solved", language)
    assert files(tmp_path / "solved") == solved


@pytest.mark.parametrize("replies_changed", [False, True])
def test_nbval_passes_a_copy_and_fails_when_a_published_number_changes(tmp_path, replies_changed):
    copy_course(tmp_path, with_outputs=True)
    if replies_changed:
        data = tmp_path / "data/execucoes.csv"
        rows = data.read_text(encoding="utf-8")
        data.write_text(rows.replace(",B,medio,sim,", ",B,medio,não,", 1), encoding="utf-8")
    env = {key: value for key, value in os.environ.items() if key != "LOOPR_PROGRESS"}
    command = [shutil.which("pytest"), "--nbval", SECOND]
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == replies_changed, done.stdout
    assert ("Cell outputs differ" in done.stdout) == replies_changed
    assert not list(tmp_path.rglob("progress.json"))
