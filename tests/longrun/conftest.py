import os
import time

import psutil
import pytest

from loopr_lab.course.lessons.headless_loop.practice import Practice


class Project(Practice):
    """The practice project, for one cycle unless a test says otherwise."""

    def run(self, script):
        return super().run(script, show=False)

    def text(self, name):
        return (self.project / name).read_text()

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message=A person's work")

    def kept(self):
        """The contents of everything that was set aside."""
        files = self.state.glob("projects/*/kept/**/*")
        return [path.read_text(errors="replace") for path in files if path.is_file()]

    def clone(self):
        self.git("clone", "--quiet", ".", self.folder / "clone")
        return self.folder / "clone"

    def wait_for(self, name):
        """Block until the agent has made this file beside the project."""
        deadline = time.monotonic() + 60
        while not (self.folder / name).exists():
            assert time.monotonic() < deadline, f"{name} never appeared"
            time.sleep(0.01)

    def is_alive(self, pid_file):
        try:
            process = psutil.Process(int((self.folder / pid_file).read_text()))
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False


@pytest.fixture
def make(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "my work" / "state"))
    return lambda files={}, **settings: Project(
        tmp_path / "my work", files, **{"MAX_CICLOS": 1} | settings
    )


@pytest.fixture
def make_quick(make):
    """A project whose test is a line of shell, for what does not depend on the runner."""
    test = "sh tests/check.sh"
    return lambda files={}, **settings: make(
        {"tests/check.sh": "grep -q split words.py\n", **files},
        **{"TESTE_RAPIDO": test, "TESTE_FINAL": test} | settings,
    )


@pytest.fixture(autouse=True)
def no_real_agent(tmp_path_factory, monkeypatch):
    """A `codex` and a `claude` that only fail come first on PATH."""
    folder = tmp_path_factory.mktemp("bin")
    for name in ("codex", "claude"):
        (folder / name).write_text("#!/bin/sh\nexit 99\n")
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
    monkeypatch.delenv("CODEX_BIN", raising=False)
    return folder
