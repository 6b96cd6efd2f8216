"""A lesson's notebook in another language, made from the English one."""

import copy
import re
from pathlib import Path

from nbformat import NotebookNode

from loopr_lab.course.kit.notebooks import notebook_name
from loopr_lab.course.kit.translating import Translate, translate_code
from loopr_lab.language import Language, _, speaking

NOTEBOOKS = Path(__file__).parents[1] / "notebooks"
PARTS = re.compile(
    r"(?P<fenced>^```[\s\S]*?^```)"
    r"|^(?P<marks>#+ )(?P<heading>.+)"
    r"|(?P<paragraph>^.+(?:\n(?!```).+)*)",
    re.MULTILINE,
)


def translate_notebook(english: NotebookNode, translate: Translate) -> NotebookNode:
    """Each heading and paragraph is one text. Code is written once, and keeps all but its prose."""

    def part(found: re.Match[str]) -> str:
        if found["fenced"]:
            return translate_code(found["fenced"], translate)
        return (found["marks"] or "") + translate(found["heading"] or found["paragraph"])

    notebook = copy.deepcopy(english)
    for cell in notebook.cells:
        is_code = cell.cell_type == "code"
        cell.source = (
            translate_code(cell.source, translate) if is_code else PARTS.sub(part, cell.source)
        )
    return notebook


def edition(english: NotebookNode, language: Language) -> NotebookNode:
    """The notebook in `language`: it speaks that language, and links to lessons in it."""
    with speaking(language):
        notebook = translate_notebook(english, _)
    for cell in notebook.cells:
        source = re.sub(r'Lesson\(("\w+")\)', rf'Lesson(\1, language="{language}")', cell.source)
        cell.source = re.sub(
            r"\b(\d\d_\w+)\.ipynb", lambda m: notebook_name(m[1], language), source
        )
    return notebook
