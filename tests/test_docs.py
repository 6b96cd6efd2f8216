"""The manual's examples run."""

import doctest
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from loopr_lab.cli import COMMANDS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def pages_with(language):
    chosen = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", chosen, ids=lambda page: page.name)


@pytest.fixture
def _beside_the_data(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)


@pages_with("pycon")
@pytest.mark.usefixtures("_beside_the_data")
def test_python_examples(page):
    test = doctest.DocTestParser().get_doctest(
        "\n".join(blocks(page, "pycon")), {}, page.name, None, 0
    )
    result = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test)
    assert result.attempted
    assert not result.failed


@pages_with("console")
@pytest.mark.usefixtures("_beside_the_data")
def test_terminal_examples(page):
    _, *parts = re.split(r"^\$ ((?:.*\\\n)*.*)\n", "".join(blocks(page, "console")), flags=re.M)
    assert parts
    for command, shown in zip(parts[::2], parts[1::2], strict=True):
        done = subprocess.run(command, shell=True, capture_output=True, text=True)
        assert not done.stderr
        assert doctest.OutputChecker().check_output(shown, done.stdout, doctest.ELLIPSIS), command


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.name)
def test_every_flag_is_in_the_manual(command, loopr):
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    flags = set(re.findall(r"(?<= )--[a-z][\w-]*", loopr(command.name, "--help").stdout))
    assert "--help" in flags
    assert f"loopr {command.name}" in manual
    assert not [flag for flag in flags - {"--help"} if not re.search(rf"{flag}\b", manual)]
