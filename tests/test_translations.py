"""The Portuguese edition is whole, up to date, and made from the English one."""

import gettext
import io
import re
from datetime import date

import nbformat
import pytest

from loopr_lab.cli import COMMANDS
from loopr_lab.course.kit.content import lesson_names
from loopr_lab.course.kit.translating import translate_code
from loopr_lab.language import _, localized, speaking
from tools import translations
from tools.editions import NOTEBOOKS, edition, translate_notebook

each_catalogue = pytest.mark.parametrize("name", translations.catalogue_names())


def entries(compiled):
    return {k: v for k, v in gettext.GNUTranslations(io.BytesIO(compiled))._catalog.items() if k}


@each_catalogue
def test_no_translation_is_missing_or_stale(name):
    saved = translations.saved(name)
    current = translations.updated(name, translations.translations(saved))
    assert list(translations.problems(current)) == []
    assert {message.id for message in saved} == {message.id for message in current}
    on_disk = (translations.FOLDER / f"{name}.mo").read_bytes()
    assert entries(on_disk) == entries(translations.compiled(saved)), "run `make notebooks`"


def test_a_text_has_one_translation():
    said = {}
    for name in translations.catalogue_names():
        for text, translation in translations.translations(translations.saved(name)).items():
            said.setdefault(text, set()).add(translation)
    assert {text: each for text, each in said.items() if len(each) > 1} == {}


def test_a_gap_or_a_lost_field_is_a_problem():
    catalogue = translations.updated("00_start_here", {"Missing: {names}.": "Faltam: {nomes}."})
    found = "\n".join(translations.problems(catalogue))
    assert "not translated: 'Start here'" in found
    assert "differ from the English: 'Faltam: {nomes}.'" in found


@pytest.mark.parametrize("name", lesson_names())
def test_the_portuguese_notebook_is_the_english_one_translated(name):
    made = edition(nbformat.read(NOTEBOOKS / f"{name}.ipynb", as_version=4), "pt")
    saved = nbformat.read(NOTEBOOKS / f"{name}.pt.ipynb", as_version=4)
    assert [cell.source for cell in saved.cells] == [cell.source for cell in made.cells]


def test_only_the_prose_in_code_is_translated():
    code = 'def f():\n    """%s."""\n    run("name", \'%s\', """\na b\n""")  # %s\n'
    prose = ("Say it", "two words # here", "why")
    assert translate_code(code % prose, str.upper) == code % tuple(map(str.upper, prose))


def test_headings_and_paragraphs_are_translated_and_fenced_commands_are_not():
    cell = nbformat.v4.new_markdown_cell("## A head\n\nOne\ntwo\n```sh\nls -l\n\nls  # here\n```")
    notebook = translate_notebook(nbformat.v4.new_notebook(cells=[cell]), str.upper)
    assert notebook.cells[0].source == "## A HEAD\n\nONE\nTWO\n```sh\nls -l\n\nls  # HERE\n```"


def test_numbers_and_days_are_written_as_in_brazil():
    with speaking("pt"):
        assert _("{a:,.1f} {b:.1%} {c}", a=1234.5, b=0.193, c="0.5") == "1.234,5 19,3% 0.5"
        assert localized(date(2026, 5, 4)) == "04/05/2026"
    assert localized(date(2026, 5, 4)) == "2026-05-04"


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.name)
def test_help_and_usage_errors_are_in_portuguese(command, loopr, monkeypatch):
    if not command.published_name:
        monkeypatch.setenv("LOOPR_LANGUAGE", "pt")
    name = command.published_name or command.name
    said = loopr(name, "--help").stdout + loopr(name, "--no-such-flag").stderr
    assert said.count(f"uso: loopr {name}") == 2
    assert not re.findall(r"(?<![\w-])(?:the|of|is|and|with|default)(?![\w-])", said)


def test_a_portuguese_copy_stays_portuguese_and_shares_its_progress(tmp_path, loopr, monkeypatch):
    monkeypatch.delenv("LOOPR_PROGRESS")
    assert "O curso está em" in loopr("lab", tmp_path, "--no-launch", "--language", "pt").stdout
    loopr("lab", tmp_path, "--no-launch")
    names = sorted(path.name for path in tmp_path.glob("notebooks/*.ipynb"))
    assert names == [f"{name}.pt.ipynb" for name in lesson_names()]

    done = '{"format": 1, "lessons": {"00_start_here": {"solved": ["reply_rate"]}}}'
    (tmp_path / "notebooks/progress.json").write_text(done)
    assert "exercícios 1/1" in loopr("progress", tmp_path).stdout
    loopr("lab", tmp_path, "--no-launch", "--language", "en")
    assert "exercises 1/1" in loopr("progress", tmp_path).stdout


def test_a_plural_has_two_forms():
    catalogue = translations.updated("course", {})
    catalogue.add(("row", "rows"), ("linha", "linhas"))
    compiled = gettext.GNUTranslations(io.BytesIO(translations.compiled(catalogue)))
    assert [compiled.ngettext("row", "rows", n) for n in range(3)] == ["linhas", "linha", "linhas"]
