"""The manual's examples run, and the site built from it has no dead link or widget."""

import doctest
import re
import shutil
import subprocess
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

from loopr_lab.cli import COMMANDS
from loopr_lab.course.kit.content import lesson_names
from tools.build_site import build_site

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


class Links(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.targets, self.images = [], []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.targets += [value for name, value in attrs if name in ("href", "src")]
        if tag == "img":
            self.images.append(dict(attrs))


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


def test_the_site(tmp_path):
    assert build_site(tmp_path) == 0
    for page in tmp_path.rglob("*.html"):
        html = page.read_text("utf-8")
        links = Links(html)
        local = [url.path for url in map(urlsplit, links.targets) if not url.scheme and url.path]
        assert not [path for path in local if not (page.parent / unquote(path)).exists()], page
        assert all(len(image["alt"]) > 20 and " " in image["alt"] for image in links.images), page
        assert "widget-view" not in html
        assert not re.search(r'src="https?:', html)
    for name in lesson_names():
        assert "Question 1." in (tmp_path / f"notebooks/{name}.html").read_text("utf-8")
