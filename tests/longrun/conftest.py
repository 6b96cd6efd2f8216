import os
import time

import psutil
import pytest

from loopr_lab.course.lessons.headless_loop.practice import Practice
from tests.longrun.scripts import CHECK, using


class Project(Practice):
    """The practice project, for one cycle unless a test says otherwise. $OUT is its parent."""

    def run(self, script):
        return super().run(f"{script}\ntrue", show=False)

    @property
    def branch(self):
        return f"loopr/{self.run_folder.name}"

    def text(self, name):
        return (self.project / name).read_text()

    def out(self, name):
        return (self.folder / name).read_text()

    def on_branch(self, name):
        return self.git("show", f"{self.branch}:{name}")

    def delivered(self, since):
        return self.git.paths("diff", "--name-only", "-z", since, self.branch)

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message=A person's work")

    def clone(self):
        self.git("clone", "--quiet", "--branch", self.branch, ".", self.folder / "clone")
        return self.folder / "clone"

    def everything(self):
        """All that is the person's: files, index, config, hooks and refs."""
        ours = (".git/objects/", ".git/logs/refs/heads/loopr/", ".git/refs/heads/loopr/")
        logs = ("loop.log", "failures.md", "cycles.jsonl", "events.jsonl", "words/.gitignore")
        paths = {str(path.relative_to(self.project)): path for path in self.project.rglob("*")}
        return {
            name: (path.lstat().st_mode, path.lstat().st_ctime_ns, path.read_bytes())
            for name, path in paths.items()
            if path.is_file() and not name.startswith(ours) and not name.endswith(logs)
        }

    def wait_for(self, name):
        """Block until the agent has made this file in $OUT."""
        deadline = time.monotonic() + 120
        while not (self.folder / name).exists():
            assert time.monotonic() < deadline, f"{name} never appeared"
            time.sleep(0.01)

    def is_alive(self, pid_file):
        try:
            return psutil.Process(int(self.out(pid_file))).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False


@pytest.fixture
def make(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "my work" / "state"))
    monkeypatch.setenv("OUT", str(tmp_path / "my work"))
    return lambda files={}, **settings: Project(
        tmp_path / "my work", files, **{"MAX_CICLOS": 1} | settings
    )


@pytest.fixture
def make_quick(make):
    """A project whose test is a line of shell, for what does not depend on the runner."""
    return lambda files={}, **settings: make(
        {"tests/check.sh": CHECK, **files}, **using("sh tests/check.sh") | settings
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
