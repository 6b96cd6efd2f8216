"""Each block that a lesson says to paste, in JupyterLab's own terminal."""

import re

import nbformat
import pytest

PASTE = """async ([cwd, text]) => {
    const terminal = await window.jupyterapp.serviceManager.terminals.startNew({cwd});
    const closed = new Promise(resolve => terminal.disposed.connect(resolve));
    let shown = "";
    terminal.messageReceived.connect((_, message) => shown += (message.content ?? []).join(""));
    terminal.send({type: "stdin", content: [text]});
    await closed;
    return shown;
}"""


@pytest.mark.parametrize(
    ("lesson", "folder", "shows"),
    [
        ("02_promote_and_roll_back", "", "ROLLBACK: versoes/atual → v1"),
        ("02_promote_and_roll_back", "notebooks", "ROLLBACK: versoes/atual → v1"),
        ("05_headless_loop", "notebooks", "exit: 0"),
        ("07_unattended", "notebooks", "OnCalendar"),
    ],
)
def test_a_block_works_as_pasted(lab, tmp_path, lesson, folder, shows):
    cells = nbformat.read(lab.folder / f"notebooks/{lesson}.ipynb", as_version=4).cells
    (text,) = (cell.source for cell in cells if "New → Terminal" in cell.source)
    (block,) = re.findall(r"```sh\n(.*?)```", text, re.DOTALL)
    lab.open(lesson)
    # In braces the shell reads it all before any of it runs, as it does with a paste.
    typed = f"{{ export HOME='{tmp_path}' TMPDIR='{tmp_path}'\n{block}exit; }}\n"
    assert shows in lab.page.evaluate(PASTE, [folder, typed])
