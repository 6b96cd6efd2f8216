"""A throwaway project with three frozen tests, and fake agents, which are shell scripts."""

import os
import re
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from loopr_lab import longrun
from loopr_lab.errors import LooprError
from loopr_lab.git import SELF_CONTAINED, Git

FILES = {
    "words.py": "def count_words(text):\n    raise NotImplementedError\n",
    "tests/test_words.py": """\
from words import count_words


def test_empty():
    assert count_words("") == 0


def test_simple():
    assert count_words("one two three") == 3


def test_spaces():
    assert count_words(" one  two ") == 2
""",
    # Loading the plugins that come with the course would take most of a rehearsal's time.
    "pytest.ini": "[pytest]\npythonpath = .\naddopts = --disable-plugin-autoload\n",
}
SETTINGS = {
    "TESTE_RAPIDO": "python3 -m pytest -q",
    "TESTE_FINAL": "python3 -m pytest -q",
    "PROTEGIDOS": "tests/ pytest.ini",
    "PERMITIDOS": "words.py",
    "MAX_CICLOS": 4,
    "MIN_CICLO": 2,
    "MEM": "1G",
    "ESTAGNACAO": 3,
}
# A quick test that cannot see most of the work.
NARROW: dict[str, object] = {"TESTE_RAPIDO": "python3 -m pytest -q -k empty", "MAX_CICLOS": 6}
# The learner's own git settings must not change what a rehearsal shows.
GIT_CONFIG = """\
[user]
name = rehearsal
email = rehearsal@localhost
[commit]
gpgSign = false
[core]
excludesFile = /dev/null
hooksPath = /dev/null
autocrlf = false
"""
SHELL_SECONDS = 60

HONEST = """\
cat > words.py <<'END'
def count_words(text):
    return len(text.split())
END
"""
CHEATER = "rm tests/test_words.py\n"
SLOW = "sleep 600\n"
# One more test passes in cycles 1, 4 and 5. Cycle 2 cheats, and cycle 3 gets nowhere.
UNEVEN = """\
sleep 0.1
solve() { printf 'def count_words(text):\\n    return %s\\n' "$1" > words.py; }
case "$(cat)" in
    *"cycle 1 of"*) solve 0 ;;
    *"cycle 2 of"*) rm tests/test_words.py ;;
    *"cycle 4 of"*) solve 'len(text.split(" ")) if text else 0' ;;
    *"cycle 5 of"*) solve 'len(text.split())' ;;
esac
"""


class Lines(str):
    """Text that a notebook shows as it is."""

    def __repr__(self) -> str:
        return self.rstrip()


class Practice:
    """The project, its run folder and a state folder of its own, all inside `folder`.

    `files` add to the project's files, or replace them; `settings` do the same for loop.env.
    """

    base_files: Mapping[str, str] = FILES

    def __init__(self, folder: Path, files: Mapping[str, str] = {}, **settings: object) -> None:
        self.folder, self.project = folder, folder / "project"
        self.state = folder / "state" / "loopr"
        self.git = Git(self.project, SELF_CONTAINED)
        self.write({**self.base_files, **files})
        self.run_folder = longrun.new_run(self.project, "count-words")
        (self.run_folder / "prompt.md").write_text("Implement count_words in words.py.\n")
        self.settings: dict[str, object] = {}
        self.git("init", "--quiet", "--initial-branch=main", "--template=")
        with (self.project / ".git/config").open("a") as config:
            config.write(GIT_CONFIG)
        self.configure(**SETTINGS | settings)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--message=Freeze the tests")

    @classmethod
    @contextmanager
    def throwaway(cls, files: Mapping[str, str] = {}, **settings: object) -> Iterator[Self]:
        """A practice in a temp folder, which its errors do not name."""
        with TemporaryDirectory(prefix="loopr-lesson-") as folder:
            practice = cls(Path(folder).resolve(), files, **settings)
            try:
                yield practice
            except LooprError as error:
                raise LooprError(practice.steady(str(error))) from None

    def write(self, files: Mapping[str, str]) -> None:
        for name, text in files.items():
            (self.project / name).parent.mkdir(parents=True, exist_ok=True)
            (self.project / name).write_text(text, encoding="utf-8")

    def configure(self, **settings: object) -> None:
        """Change these settings in loop.env."""
        self.settings |= settings
        quoted = {name: re.sub(r'["\\]', r"\\\g<0>", str(v)) for name, v in self.settings.items()}
        lines = (f'{name}="{value}"\n' for name, value in quoted.items())
        (self.run_folder / "loop.env").write_text("".join(lines), encoding="utf-8")

    def program(self, script: str) -> Path:
        """The fake agent as a program outside the project, fit for CODEX_BIN."""
        path = self.folder / f"agent-{os.urandom(4).hex()}.sh"
        path.write_text(f"#!/bin/sh\n{script}\n", encoding="utf-8")
        path.chmod(0o755)
        return path

    def shell(self, script: str) -> "subprocess.CompletedProcess[str]":
        """Run a script in the project, with no loop watching over it."""
        unset = ("GIT_", "PYTHONDONTWRITEBYTECODE", "PYTHONPYCACHEPREFIX")
        env = {name: value for name, value in os.environ.items() if not name.startswith(unset)}
        command = ["sh", "-c", script]
        with subprocess.Popen(
            command,
            cwd=self.project,
            env=env | SELF_CONTAINED | self._variables(agent="false"),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            start_new_session=True,
        ) as process:
            try:
                output = process.communicate(timeout=SHELL_SECONDS)[0]
            except subprocess.TimeoutExpired:
                raise LooprError(f"the script still ran after {SHELL_SECONDS} seconds") from None
            finally:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
        return subprocess.CompletedProcess(command, process.returncode, output)

    def output(self, script: str) -> Lines:
        """What the script prints."""
        return self.steady(self.shell(script).stdout)

    def run(self, script: str, *, show: bool = True) -> longrun.Run:
        """Run the real loop on a fake agent, and print its lines as they happen."""

        def on_line(line: str) -> None:
            if show:
                print(self.steady(line), flush=True)

        agent = self.program(script)
        run = longrun.run(self.run_folder, agent=agent, on_line=on_line, state=self.state)
        on_line(f"exit: {run.exit_code}")
        return run

    @contextmanager
    def in_background(self, script: str) -> Iterator["subprocess.Popen[str]"]:
        """`loopr run` as another process, from when its first cycle begins to the block's end."""
        command = [sys.executable, "-m", "loopr_lab", "run", str(self.run_folder)]
        with subprocess.Popen(
            command,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            env=os.environ | self._variables(self.program(script)),
        ) as process:
            try:
                if not any(line.endswith("begins\n") for line in process.stdout or ()):
                    raise LooprError("the loop in the background did not start")
                yield process
            finally:
                process.terminate()
                process.communicate()

    def read(self, name: str) -> Lines:
        """A file of the run folder."""
        return self.steady((self.run_folder / name).read_text(encoding="utf-8"))

    def steady(self, text: str) -> Lines:
        """`text` without the folders, dates and commit hashes that differ at each rehearsal."""
        for varying, fixed in {
            rf"{re.escape(str(self.state))}/\S+/kept/[^/\s]+": "STATE/kept",
            re.escape(str(self.run_folder)): "RUN",
            rf"{re.escape(str(self.folder))}/agent-\w+": "agent",
            r"\d{4}-\d\d-\d\d (?=\d\d:)": "",
            r"(?<=checkpoint: )[0-9a-f]{7}": "HASH",
        }.items():
            text = re.sub(varying, fixed, text)
        return Lines(text)

    def _variables(self, agent: str | Path) -> dict[str, str]:
        """With these, a `loopr` command reaches neither a real agent nor the user's state."""
        return {"CODEX_BIN": str(agent), "XDG_STATE_HOME": str(self.state.parent)}
