"""Update and compile the Portuguese catalogues: `python -m tools.translations [CATALOGUE...]`.

New English text gets an empty entry to fill in, and an entry whose English is gone is dropped.
"""

import ast
import io
import re
import sys
import tomllib
from collections.abc import Iterator
from datetime import UTC, datetime
from fnmatch import fnmatch
from pathlib import Path

import nbformat
from babel.messages.catalog import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

from loopr_lab.course.kit.content import LESSONS, lesson_names, topic
from loopr_lab.course.kit.translating import translate_data
from loopr_lab.language import CATALOGUES
from tools.editions import NOTEBOOKS, translate_notebook

PACKAGE = CATALOGUES.parent
FOLDER = CATALOGUES / "pt"
SITE = [Path(__file__).parent / name for name in ("build_site.py", "site/pages.py")]
# A file of the package belongs to the first catalogue that has a pattern for it.
ENGINES = {
    "reading": [
        "verdict/reading/*",
        "verdict/columns.py",
        "verdict/counts.py",
        "verdict/judging.py",
    ],
    "verdict": ["verdict/*", "numbers.py", "cli/verdict.py", "cli/plan.py"],
    "promotion": ["promotion/*", "cli/promotion.py", "cli/status.py"],
    "agents": [
        "supervisor*",
        "longrun/agent*",
        "longrun/watchdog*",
        "longrun/schedule*",
        "longrun/summary*",
        "longrun/turns*",
        "cli/unattended.py",
    ],
    "learning": ["learning/*", "longrun/learn.py", "cli/learn.py", "files.py"],
    "longrun": ["longrun/*", "cli/longrun.py", "git.py"],
    "site": [],
    "course": ["*"],
}
KEYWORDS = {"_": 1, "N_": 1, "ngettext": 2}  # how many of the arguments are texts
FIELD = re.compile(r"(?<![{}\w^])\{\w[^{}]*\}")  # not the braces of LaTeX
NO_DATE = datetime(2026, 1, 1, tzinfo=UTC)  # so that an update with no news changes no byte


def catalogue_names() -> list[str]:
    return [*ENGINES, *lesson_names()]


def english_texts(name: str) -> Iterator[str | tuple[str, str]]:
    """Every text of one catalogue, in reading order. A pair is a singular and its plural."""
    if name not in ENGINES:
        found: list[str] = []

        def collect(text: str) -> str:
            found.append(text)
            return text

        translate_notebook(nbformat.read(NOTEBOOKS / f"{name}.ipynb", as_version=4), collect)
        for path in sorted((LESSONS / topic(name)).glob("*.toml")):
            translate_data(tomllib.loads(path.read_text(encoding="utf-8")), collect)
        yield from found
    for path in sorted([*PACKAGE.rglob("*.py"), *SITE]):
        if _catalogue_of(path) == name:
            yield from _marked_texts(path)


def saved(name: str) -> Catalog:
    path = FOLDER / f"{name}.po"
    return read_po(io.BytesIO(path.read_bytes() if path.exists() else b""), abort_invalid=True)


def updated(name: str, known: dict) -> Catalog:
    """The catalogue for today's English, with the `known` translations."""
    catalogue = Catalog(
        locale="pt",
        project="loopr-lab",
        header_comment=f"# Brazilian Portuguese for {name}. Model-written.",
        creation_date=NO_DATE,
        revision_date=NO_DATE,
        fuzzy=False,
    )
    catalogue.mime_headers = [("Plural-Forms", "nplurals=2; plural=(n != 1);")]  # Babel's has three
    for text in filter(None, english_texts(name)):
        blank = "" if isinstance(text, str) else ("", "")
        catalogue.add(text, known.get(text, blank)).flags.clear()
    return catalogue


def translations(catalogue: Catalog) -> dict:
    return {m.id: m.string for m in catalogue if m.id and all(_forms(m.string)) and not m.fuzzy}


def problems(catalogue: Catalog) -> Iterator[str]:
    for message in filter(lambda message: message.id, catalogue):
        if not all(_forms(message.string)):
            yield f"not translated: {message.id!r:.80}"
        elif _fields(message.id) != _fields(message.string):
            yield f"its fields differ from the English: {message.string!r:.80}"


def compiled(catalogue: Catalog) -> bytes:
    file = io.BytesIO()
    write_mo(file, catalogue)
    return file.getvalue()


def save(name: str, catalogue: Catalog) -> None:
    with (FOLDER / f"{name}.po").open("wb") as file:
        write_po(file, catalogue, width=100, no_location=True)
    (FOLDER / f"{name}.mo").write_bytes(compiled(catalogue))


def known_translations(name: str) -> dict:
    """A text has one translation, so one from another catalogue fills a gap in this one."""
    in_order = [*(other for other in catalogue_names() if other != name), name]
    return {text: said for each in in_order for text, said in translations(saved(each)).items()}


def _marked_texts(path: Path) -> Iterator[str | tuple[str, str]]:
    """Babel's own extractor misses the calls inside f-strings."""
    nodes = ast.walk(ast.parse(path.read_text(encoding="utf-8")))
    calls = [n for n in nodes if isinstance(n, ast.Call) and ast.unparse(n.func) in KEYWORDS]
    for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
        texts = call.args[: KEYWORDS[ast.unparse(call.func)]]
        if any(isinstance(text, ast.JoinedStr) for text in texts):
            raise ValueError(f"{path}:{call.lineno}: an f-string cannot be translated")
        if all(isinstance(text, ast.Constant) for text in texts):
            yield texts[0].value if len(texts) == 1 else (texts[0].value, texts[1].value)


def _catalogue_of(path: Path) -> str:
    for lesson in lesson_names():
        if path.is_relative_to(LESSONS / topic(lesson)):
            return lesson
    if path in SITE:
        return "site"
    name = path.relative_to(PACKAGE).as_posix()
    return next(key for key, globs in ENGINES.items() if any(fnmatch(name, g) for g in globs))


def _forms(text: str | tuple[str, ...]) -> tuple[str, ...]:
    return (text,) if isinstance(text, str) else tuple(text)


def _fields(text: str | tuple[str, ...]) -> set[str]:
    return set(FIELD.findall(_forms(text)[-1]))


def main(names: list[str]) -> int:
    found = []
    for name in names or catalogue_names():
        save(name, catalogue := updated(name, known_translations(name)))
        found += [f"{name}.po: {problem}" for problem in problems(catalogue)]
    print(*found, sep="\n")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
