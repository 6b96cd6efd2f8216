"""A private copy of the project: one commit's files, its environment and a .git of its own."""

import json
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from loopr_lab.git import Git
from loopr_lab.longrun.checkpoints import Checkpoints
from loopr_lab.longrun.environment import Environment
from loopr_lab.longrun.folders import remove
from loopr_lab.longrun.scope import covering
from loopr_lab.longrun.settings import Settings
from loopr_lab.supervisor import Finished, Supervisor

INJECTED = Path(__file__).with_name("injected")
# The loop adds to these lists, and does not replace them.
SEPARATORS = {"PYTEST_PLUGINS": ",", "PYTEST_ADDOPTS": " ", "NODE_OPTIONS": " "}
OWN_PYTHONPATH = re.compile(r"(?<![^\s;&(])PYTHONPATH=")
# The loop's git reads neither the copy's own .git nor settings that would hide a change.
EXACT = ("core.ignoreStat=false", "core.splitIndex=false", "core.sparseCheckout=false")


@dataclass(frozen=True)
class Workbench:
    """What the agent's clone and the tests' checkout share."""

    settings: Settings
    checkpoints: Checkpoints
    environment: Environment
    supervisor: Supervisor


class Checkout:
    def __init__(self, bench: Workbench, root: Path) -> None:
        self.settings, self.checkpoints = bench.settings, bench.checkpoints
        self.environment, self.supervisor = bench.environment, bench.supervisor
        self.scope, self.repository = self.checkpoints.scope, self.checkpoints.repository
        self.root, self.index = root, self.checkpoints.path / f"{type(self).__name__}.index"
        places = {"GIT_WORK_TREE": str(root), "GIT_INDEX_FILE": str(self.index)}
        self.git = Git(root, self.checkpoints.env | places, EXACT)
        self.set_environment(made=[])
        self.repository.copies.append(str(root))
        self.is_filled = False
        self._set_up_for: dict[str, str] | None = None

    def set_environment(self, made: list[str]) -> None:
        """The paths that no commit may hold: the person's ignored files, and what SETUP `made`."""
        self.environment_paths = [*self.environment.files, *map(os.path.normpath, made)]
        self.is_environment = covering(self.environment_paths).match

    def fill(self, commit: str) -> str:
        """Start from nothing. The sources come last, so that a build tool sees them as new."""
        remove(self.root.parent)  # SETUP or the agent may have put something beside the copy.
        self.index.unlink(missing_ok=True)
        self.root.parent.mkdir(parents=True, mode=0o700)
        self.root.mkdir()
        complaints = self.environment.copy(self.environment.files, self.root)
        self.remove_held_out()
        self.git("read-tree", "--reset", "-u", commit)
        self.is_filled, self._set_up_for = True, None
        return complaints

    def remove_held_out(self) -> None:
        for path in self.environment.held_out:
            remove(self.root / path)

    def switch(self, commit: str) -> Finished | None:
        """Hold `commit`, set up for its dependency files. Returns SETUP's run if that failed."""
        changes = self.checkpoints.changes(commit) if self.settings.setup else {}
        needs = {path: changes[path] for path in changes if self.scope.is_dependency_file(path)}
        if not self.is_filled or self._set_up_for not in (None, needs):
            self.fill(commit)
        self._check_out(commit)
        if self.settings.setup and self._set_up_for is None:
            setup = self.run(self.settings.setup, {})
            self._check_out(commit)
            self.set_environment(self.git.paths("ls-files", "-z", "--others", "--directory"))
            self._set_up_for = needs
            if setup.code or setup.cap:
                self.is_filled = False
                return setup
        return None

    def run(self, command: str | list[str], env: dict[str, str], **options: Any) -> Finished:
        """Run a command in this copy of the project, under the caps."""
        settings, relocate = self.settings, self.environment.relocate
        inherited = {"UV_LINK_MODE": "copy"} | os.environ | settings.variables
        variables = {name: relocate(text, self.root) for name, text in inherited.items()}
        # Python reads these two as it starts, and turns an editable install towards this copy.
        variables["LOOPR_COPY"] = json.dumps([str(self.root), *self.repository.copies])
        variables["PYTHONPATH"] = f"{INJECTED}:{variables.get('PYTHONPATH', '')}".rstrip(":")
        variables["LOOPR_INJECTED"] = str(INJECTED)
        if isinstance(command, str):
            command = self.environment.relocate_command(command, self.root)
            command = OWN_PYTHONPATH.sub(r'\g<0>"$LOOPR_INJECTED":', command)
        for name, text in env.items():
            earlier = variables.get(name) if name in SEPARATORS else ""
            variables[name] = f"{earlier}{SEPARATORS[name]}{text}" if earlier else text
        caps: dict[str, Any] = {"seconds": settings.minutes * 60, "memory": settings.memory_bytes}
        cwd = self.root / self.scope.project
        try:
            return self.supervisor.run(command, cwd=cwd, env=variables, **caps, **options)
        finally:
            self.environment.turn_installs_back(self.root)

    def _check_out(self, commit: str) -> None:
        """The .git is made afresh, so nothing that was done to the last one lasts."""
        self.git("read-tree", "--reset", "-u", commit)
        store, own = self.checkpoints.path, self.root / ".git"
        remove(own)
        shutil.copytree(store, own, ignore=shutil.ignore_patterns("objects", "*.index", "notes"))
        shutil.copy2(self.index, own / "index")
        branch = self.repository.checked_out or f"refs/heads/{self.repository.branch}"
        for name, text in {
            "objects/info/alternates": f"{store}/objects\n{self.repository.git_dir}/objects\n",
            "config": (store / "config").read_text("utf-8") + "[core]\nbare = false\n",
            "HEAD": f"ref: {branch}\n",
            branch: f"{commit}\n",
        }.items():
            (own / name).parent.mkdir(parents=True, exist_ok=True)
            (own / name).write_bytes(os.fsencode(text))
