import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from loopr_lab.files import write_atomically

KILLED_WRITE = """
import os, pathlib, sys
import pytest

from loopr_lab.files import write_atomically
os.fsync = lambda _: os.kill(os.getpid(), 9)
write_atomically(pathlib.Path(sys.argv[1]), "new")
"""


def test_the_next_write_in_a_folder_clears_what_a_killed_one_left(tmp_path):
    user, memory = tmp_path / "USER.md", tmp_path / "MEMORY.md"
    user.write_text("old")
    assert subprocess.run([sys.executable, "-c", KILLED_WRITE, user]).returncode == -signal.SIGKILL
    assert len(list(tmp_path.iterdir())) == 2
    (tmp_path / ".MEMORY.md.0123abcd.tmp").touch()  # as release 0.1.0 left them
    (not_ours := tmp_path / ".thesis.0123abcd.tmp").touch()
    write_atomically(memory, "note")
    assert set(tmp_path.iterdir()) == {user, memory, not_ours}
    assert user.read_text() == "old"


def test_writers_that_share_a_folder_all_finish(tmp_path):
    paths = [tmp_path / (str(n) * 120) for n in range(60)]
    with ThreadPoolExecutor(6) as threads:
        list(threads.map(lambda path: write_atomically(path, path.name), paths))
    assert {path: path.read_text() for path in tmp_path.iterdir()} == {p: p.name for p in paths}


def test_a_missing_folder_is_named_in_place_of_the_draft(tmp_path):
    with pytest.raises(FileNotFoundError) as error:
        write_atomically(tmp_path / "missing/plot.svg", "")
    assert error.value.filename == str(tmp_path / "missing")


@pytest.mark.parametrize(
    "command",
    ["run ~$a", "status ~$a", "new-run ~$a b", "watch --root ~$a", "learn ~$a --proposer true"],
)
def test_a_tilde_that_names_no_user_is_part_of_the_name(loopr, tmp_path, command):
    done = loopr(*command.split(), cwd=tmp_path)
    assert (done.returncode in (2, 4), "~$a" in done.stdout + done.stderr) == (True, True)
