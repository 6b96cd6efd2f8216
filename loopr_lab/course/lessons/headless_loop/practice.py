"""A throwaway project with three frozen tests, and fake agents, which are shell scripts."""

import os
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from loopr_lab import longrun
from loopr_lab.course.kit.content import read_toml
from loopr_lab.errors import LooprError
from loopr_lab.git import SELF_CONTAINED, Git
from loopr_lab.language import _
from loopr_lab.longrun.settings import BY_NAME
from loopr_lab.supervisor import Finished, run_once

STORY = read_toml(Path(__file__).with_name("story.toml"))
FILES: dict[str, str] = STORY["files"]
HONEST: str = STORY["agents"]["honest"]
UNEVEN: str = STORY["agents"]["uneven"]
CHEATER, SLOW = "rm tests/test_words.py\n", "sleep 600\n"
ENGLISH_NAMES = {name: setting.english for name, setting in BY_NAME.items()}
SHELL_SECONDS = 60


class Lines(str):
    """Text that a notebook shows as it is."""

    def __repr__(self) -> str:
        return self.rstrip()


class Practice:
    """The project, its run folder and a state folder of its own, all inside `folder`.

    `files` add to the project's files, or replace them; `settings` do the same for loop.env.
    """

    slug, prompt = "count-words", "Implement count_words in words.py.\n"
    base_files: Mapping[str, str] = FILES
    base_settings: Mapping[str, object] = STORY["settings"]

    def __init__(self, folder: Path, files: Mapping[str, str] = {}, **settings: object) -> None:
        self.folder, self.project = folder, folder / "project"
        self.state = folder / "state" / "loopr"
        self.git = Git(self.project, SELF_CONTAINED)
        self.write({**self.base_files, **files})
        self.run_folder = longrun.new_run(self.project, self.slug)
        (self.run_folder / "prompt.md").write_text(self.prompt, encoding="utf-8")
        self.settings = dict(self.base_settings)
        self.configure(**settings)
        self.git("init", "--quiet", "--initial-branch=main", "--template=")
        with (self.project / ".git/config").open("a") as config:
            config.write(STORY["git_config"])
        self.git("add", "--all")
        self.git("commit", "--quiet", "--message", _("Freeze the tests"))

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
        """Change these settings in loop.env. Either name of a setting will do."""
        self.settings |= {ENGLISH_NAMES.get(name, name): v for name, v in settings.items()}
        quoted = {name: re.sub(r'["\\]', r"\\\g<0>", str(v)) for name, v in self.settings.items()}
        lines = (f'{name}="{value}"\n' for name, value in quoted.items())
        (self.run_folder / "loop.env").write_text("".join(lines), encoding="utf-8")

    def program(self, script: str) -> Path:
        """The fake agent as a program outside the project, fit for CODEX_BIN."""
        path = self.folder / f"agent-{os.urandom(4).hex()}.sh"
        path.write_text(f"#!/bin/sh\n{script}\n", encoding="utf-8")
        path.chmod(0o755)
        return path

    def shell(self, script: str) -> Finished:
        """Run a script in the project, with no loop watching over it."""
        unset = ("GIT_", "PYTHONDONTWRITEBYTECODE", "PYTHONPYCACHEPREFIX")
        env = {name: value for name, value in os.environ.items() if not name.startswith(unset)}
        env |= SELF_CONTAINED | self._variables(agent="false")
        env["LOOPR_RUN_FOLDER"] = str(self.run_folder)
        done = run_once(["sh", "-c", script], cwd=self.project, env=env, seconds=SHELL_SECONDS)
        if done.cap:
            raise LooprError(_("the script still ran after {n} seconds", n=SHELL_SECONDS))
        return done

    def output(self, script: str) -> Lines:
        """What the script prints."""
        return self.steady(self.shell(script).output)

    def run(self, script: str, *, show: bool = True) -> longrun.Run:
        """Run the real loop on a fake agent, and print its lines as they happen."""

        def on_line(line: str) -> None:
            if show:
                print(self.steady(line), flush=True)

        agent = self.program(script)
        run = longrun.run(self.run_folder, agent=agent, on_line=on_line, state=self.state)
        on_line(_("exit: {code}", code=run.exit_code))
        return run

    def try_script(self, script: str) -> tuple[longrun.Run, Lines]:
        """A quiet run of a learner's script, and its errors. The loop takes none for an outage."""
        errors = self.folder / "errors.txt"
        agent = f"sh -c {shlex.quote(script)} 2> {shlex.quote(str(errors))}; true"
        return self.run(agent, show=False), self.steady(errors.read_text("utf-8", "replace"))

    @contextmanager
    def in_background(self, script: str) -> Iterator["subprocess.Popen[str]"]:
        """`loopr run` as another process, from when its agent starts to the block's end."""
        began = self.folder / f"began-{os.urandom(4).hex()}"
        agent = self.program(f"touch {shlex.quote(str(began))}\n{script}")
        with subprocess.Popen(
            [sys.executable, "-m", "loopr_lab", "run", str(self.run_folder)],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            env=os.environ | self._variables(agent),
        ) as process:
            try:
                while not began.exists():
                    if process.poll() is not None and not began.exists():
                        raise LooprError(_("the loop in the background did not start"))
                    time.sleep(0.01)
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
            rf"{re.escape(str(self.state))}/runs/[^/\s]+": "STATE",
            re.escape(str(self.run_folder)): "RUN",
            re.escape(str(self.project)): "PROJECT",
            rf"{re.escape(str(self.folder))}/agent-\w+": "agent",
            r"\d{4}-\d\d-\d\d (?=\d\d:)": "",
            r"\b[0-9a-f]{7,40}\b": "HASH",
        }.items():
            text = re.sub(varying, fixed, text)
        return Lines(text)

    def _variables(self, agent: str | Path) -> dict[str, str]:
        """With these, a `loopr` command reaches neither a real agent nor the user's state."""
        return {"CODEX_BIN": str(agent), "XDG_STATE_HOME": str(self.state.parent)}


def run_pytest(files: Mapping[str, str]) -> int:
    """pytest's exit code in a fresh folder that holds just these files."""
    with Practice.throwaway() as practice:
        for name in FILES:
            (practice.project / name).unlink()
        practice.write(files)
        return practice.shell("python3 -m pytest -q").code
