"""Build the lessons and the manual as a static site: `python -m tools.build_site FOLDER`.

No kernel runs: pages show the saved outputs. A broken link fails the build.
"""

import re
import shutil
import sys
import tempfile
from pathlib import Path

import nbformat
from sphinx.cmd.build import build_main

from loopr_lab.course.install import MATERIAL, copy_course
from loopr_lab.course.kit.notebooks import code_cells

SETTINGS = Path(__file__).with_name("site")
CONTENTS = """
```{toctree}
:caption: Lessons
:glob:
:hidden:
notebooks/*
```

```{toctree}
:caption: Manual
:hidden:
PAGES
data/README
```
"""


def move_alt_text(path: Path) -> None:
    """Jupyter keeps a figure's alt text in its output, and MyST-NB looks for it in the cell."""
    notebook = nbformat.read(path, as_version=4)
    for cell in code_cells(notebook):
        for output in cell.outputs:
            if image := output.get("metadata", {}).get("image/png"):
                cell.metadata["mystnb"] = {"image": {"alt": image["alt"]}}
    nbformat.write(notebook, path)


def build_site(destination: Path) -> int:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder)
        copy_course(source)
        for notebook in source.glob("notebooks/*.ipynb"):
            move_alt_text(notebook)
        shutil.copy(MATERIAL / "LICENSE", source)
        readme = (MATERIAL / "README.md").read_text(encoding="utf-8")
        manual = re.findall(r"\((docs/[\w-]+)\.md\)", readme.partition("## Manual")[2])
        index = readme + CONTENTS.replace("PAGES", "\n".join(manual))
        (source / "index.md").write_text(index, encoding="utf-8")
        options = ["--fail-on-warning", "--quiet", "--fresh-env", "--conf-dir", str(SETTINGS)]
        return build_main([*options, folder, str(destination)])


if __name__ == "__main__":
    sys.exit(build_site(Path(sys.argv[1])))
