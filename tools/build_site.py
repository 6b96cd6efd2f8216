"""Build the lessons and the manual as a static site: `python -m tools.build_site FOLDER`.

No kernel runs: pages show the saved outputs. Portuguese goes in FOLDER/pt, under the same page
names. A broken link fails the build.
"""

import re
import shutil
import sys
import tempfile
from pathlib import Path

import nbformat
from sphinx.cmd.build import build_main

from loopr_lab.course.install import MATERIAL, copy_course
from loopr_lab.course.kit.content import lesson_names
from loopr_lab.course.kit.notebooks import code_cells, notebook_name
from loopr_lab.language import Language, _, speaking

SETTINGS = Path(__file__).with_name("site")
# Each language's folder in the site, its README, and its name in Sphinx.
EDITIONS = {"en": ("", "README.md", "en"), "pt": ("pt", "README.pt.md", "pt_BR")}
CONTENTS = """
```{{toctree}}
:caption: {lessons}
:glob:
:hidden:
notebooks/*
```

```{{toctree}}
:caption: {manual}
:hidden:
{pages}
data/README
```
"""


def build_site(destination: Path) -> int:
    return max(build_edition(destination, language) for language in EDITIONS)


def build_edition(destination: Path, language: Language) -> int:
    subfolder, readme, locale = EDITIONS[language]
    with tempfile.TemporaryDirectory() as folder, speaking(language):
        source = Path(folder)
        copy_course(source, language, with_outputs=True)
        for lesson in lesson_names():
            prepare_notebook(source / "notebooks" / notebook_name(lesson, language), lesson)
        shutil.copy(MATERIAL / "LICENSE", source)
        (source / "index.md").write_text(front_page(readme), encoding="utf-8")
        options = ["--fail-on-warning", "--quiet", "--fresh-env", "--conf-dir", str(SETTINGS)]
        options += ["--define", f"language={locale}", "--doctree-dir", f"{folder}/.doctrees"]
        return build_main([*options, folder, str(destination / subfolder)])


def prepare_notebook(path: Path, lesson: str) -> None:
    notebook = nbformat.read(path, as_version=4)
    for cell in notebook.cells:
        cell.source = with_plain_names(cell.source)
    for cell in code_cells(notebook):
        # Jupyter keeps a figure's alt text in its output, and MyST-NB looks for it in the cell.
        for output in cell.outputs:
            if image := output.get("metadata", {}).get("image/png"):
                cell.metadata["mystnb"] = {"image": {"alt": image["alt"]}}
    path.unlink()
    nbformat.write(notebook, path.with_name(f"{lesson}.ipynb"))


def front_page(readme: str) -> str:
    """The README, and a table of contents with the manual in the English README's order."""
    manual = (MATERIAL / "README.md").read_text(encoding="utf-8").partition("## Manual")[2]
    listed = re.findall(r"\((docs/[\w-]+)\.md\)", manual)
    present = sorted(f"docs/{path.stem}" for path in MATERIAL.glob("docs/*.md"))
    pages = "\n".join(dict.fromkeys([*listed, *present]))
    text = with_plain_names((MATERIAL / readme).read_text(encoding="utf-8"))
    text = re.sub(r"\[([^]]+)\]\(README\.pt\.md\)", r'<a href="pt/index.html">\1</a>', text)
    text = re.sub(r"\[([^]]+)\]\(README\.md[^)]*\)", r'<a href="../index.html">\1</a>', text)
    return text + CONTENTS.format(lessons=_("Lessons"), manual=_("The manual"), pages=pages)


def with_plain_names(text: str) -> str:
    return text.replace(".pt.ipynb)", ".ipynb)")


if __name__ == "__main__":
    sys.exit(build_site(Path(sys.argv[1])))
