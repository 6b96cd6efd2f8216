import os
import re
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from loopr_lab.errors import InputError
from loopr_lab.files import decode, write_atomically
from loopr_lab.git import Git, GitError

ROOT = Path(__file__).parents[1]
WORDS = st.sampled_from(
    ["não", "§", "\n", "São João", "“a”", "€", "1,5", "Ã ", "<meta charset=big5>"]
)


@given(st.lists(WORDS), st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
def test_text_survives_the_usual_encodings(words, encoding):
    text = " ".join(words)
    assert decode(text.encode(encoding), "file") == text


@pytest.mark.parametrize("raw", [b"\x89PNG\r\n\x1a\n\0\0", b"\x81\x8d\x8f"])
def test_bytes_that_are_not_text_are_refused(raw):
    with pytest.raises(InputError, match="photo is not readable text"):
        decode(raw, "photo")


def test_a_rewrite_keeps_the_link_and_the_permissions(tmp_path):
    file, link = tmp_path / "file", tmp_path / "link"
    file.touch(0o600)
    link.symlink_to(file)
    write_atomically(link, "new")
    assert (file.read_text(), file.stat().st_mode & 0o777) == ("new", 0o600)
    assert sorted(tmp_path.iterdir()) == [file, link]


def test_a_failed_write_leaves_the_old_content(tmp_path, monkeypatch):
    file = tmp_path / "file"
    file.write_text("old")
    monkeypatch.setattr(os, "fsync", lambda _: os.close(-1))
    with pytest.raises(OSError, match="Bad file descriptor"):
        write_atomically(file, "new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_git_works_in_its_own_folder_whatever_the_environment_says(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "elsewhere"))
    Git(tmp_path)("init")
    assert [path.name for path in tmp_path.iterdir()] == [".git"]
    monkeypatch.setenv("PATH", "")
    with pytest.raises(GitError, match="not installed"):
        Git(tmp_path)("status")


def test_usage(loopr):
    assert "veredito" in loopr().stdout
    assert loopr("verdikt").returncode == 2
    assert loopr("run", "--no-such-flag").returncode == 4


def test_the_lock_file_and_the_conda_file_follow_pyproject():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    lock = (ROOT / "requirements.lock").read_text()
    conda = (ROOT / "environment.yml").read_text().replace("-base", "")
    for requirement in project["dependencies"]:
        assert f"\n{re.split('[>=<]', requirement)[0]}==" in lock
        assert f"- {requirement}\n" in conda or requirement.startswith(("polars", "python-cal"))
