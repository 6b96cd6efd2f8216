"""The agent's clone. After a turn, the permitted changes become a tree and the rest is reverted."""

import glob
import os
import re
import shutil
from collections.abc import Set
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from loopr_lab.git import Git, GitError
from loopr_lab.longrun.checkout import Checkout, Workbench
from loopr_lab.longrun.folders import is_plain_file, read_plain_file, remove, unlock
from loopr_lab.longrun.scaffold import RUN_FILES
from loopr_lab.longrun.scope import CACHE, CODE, covering


@dataclass(frozen=True)
class AgentChanges:
    tree: str
    accepted: set[str]
    protected: set[str]
    outside: set[str]
    subjects: list[str]  # Of the agent's own commits, which may hold anything and are not kept.

    @property
    def reverted(self) -> set[str]:
        return self.protected | self.outside

    def excusing(self, paths: set[str]) -> "AgentChanges":
        """Without `paths`, and without what is below them."""
        gone = {p for p in self.reverted if not paths.isdisjoint([p, *map(str, Path(p).parents)])}
        return replace(self, protected=self.protected - gone, outside=self.outside - gone)


class Clone(Checkout):
    def __init__(self, bench: Workbench, root: Path) -> None:
        super().__init__(bench, root)
        self.run_folder = root / self.scope.run_folder
        self.turn_marker = self.checkpoints.path / "turn"  # The clone may hold unsaved work.
        self._run_files = [os.path.normpath(f"{self.scope.run_folder}/{n}") for n in RUN_FILES]
        self._is_run_file = covering(self._run_files).match
        self._given: list[str] = []  # What the environment had as the last turn began.

    def begin_turn(self, commit: str) -> None:
        self.turn_marker.unlink(missing_ok=True)
        self._restore_the_environment()
        self.switch(commit)  # If SETUP fails, it did for the tests too, and the agent is told.
        self._given = [path for path in self.environment_paths if (self.root / path).exists()]
        # The agent's `git diff`, `stash` and `clean` must neither show nor undo the run's files.
        if tracked := [path for path in self._run_files if path in self.repository.modes]:
            Git(self.root)("update-index", "--skip-worktree", "--", *tracked)
        with (self.root / ".git/info/exclude").open("ab") as file:
            file.writelines(os.fsencode(f"\n/{glob.escape(path)}") for path in self._run_files)
        self.turn_marker.write_bytes(os.fsencode("\0".join([self.root.name, *self._given])))

    def adopt_a_killed_turn(self) -> None:
        """Its clone has the project's name of that time, and holds what SETUP made then."""
        with suppress(OSError, ValueError):
            name, *given = os.fsdecode(self.turn_marker.read_bytes()).split("\0")
            self.root.with_name(name).rename(self.root)
            self.set_environment(given)

    def _restore_the_environment(self) -> None:
        """What the last turn deleted, as `git clean -x` does, is copied or set up again."""
        files = self.environment.files
        if gone := {path for path in self._given if not os.path.lexists(self.root / path)}:
            self.environment.copy({path: files[path] for path in gone & files.keys()}, self.root)
            self.remove_held_out()
        if gone - files.keys():
            self.is_filled = False

    def save_unfinished_turn(self) -> None:
        """After an interrupt or a kill, the next run starts from the permitted work."""
        if self.turn_marker.exists() and self.root.is_dir() and not self.settings.score:
            with suppress(GitError):  # A power cut may have torn the index.
                tree = self.collect(self.root / ".git/reverted").tree
                last = self.checkpoints.read("last")
                last = self.checkpoints.commit(tree, last, "loop-r: unfinished turn")
                self.checkpoints.write(last=last)
        self.turn_marker.unlink(missing_ok=True)

    def changed(self) -> set[str]:
        """The paths that differ from the last checkpoint, by the loop's own index."""
        self.root.mkdir(parents=True, exist_ok=True)
        unlock(self.root)
        listed = self.git.paths("ls-files", "-z", "--modified", "--others", "--exclude-standard")
        paths = {
            path
            for path in listed
            if not (CACHE.search(path) or self.is_environment(path) or self._is_run_file(path))
        }
        # Git lists a repository that the agent made as a folder, and would commit it empty.
        folders = (self.root / path for path in paths if os.path.lexists(self.root / path / ".git"))
        if nested := [folder / ".git" for folder in folders if not folder.is_symlink()]:
            for folder in nested:
                remove(folder)
            return self.changed()
        return paths

    def collect(self, kept: Path) -> AgentChanges:
        """Stage what may stay. Move the rest to `kept`; the next `switch` restores it."""
        scope, changed = self.scope, self.changed()
        new = changed - self.repository.modes.keys()
        tests = set(filter(scope.is_extra_test, new))
        wanted = {path for path in changed if scope.is_permitted(path)}
        # Without a test among them, new files there are what a test run left behind.
        if any(path.endswith(CODE) for path in tests):
            wanted |= tests
        elif tests:
            wanted |= tests & self.checkpoints.extra_tests(self.checkpoints.read("last"))
        # A file cannot stand where a frozen file's folder was, nor a folder where such a file was.
        frozen = changed - wanted - new
        wanted -= {str(folder) for path in frozen for folder in PurePosixPath(path).parents}
        inside_frozen = tuple(f"{path}/" for path in frozen)
        accepted = {p for p in wanted if self._fits_a_commit(p) and not p.startswith(inside_frozen)}

        self.set_aside(changed - accepted, kept)
        self._stage("--force-remove", accepted | self._remove_stale_bytecode(accepted))
        self._stage("--add", {path for path in accepted if self._is_there(path)})
        blamed = changed - accepted - tests
        protected = set(filter(scope.is_protected, blamed))
        reflog = (read_plain_file(self.root / ".git/logs/HEAD") or b"").decode(errors="replace")
        subjects = re.findall(r"\tcommit(?: \(\w+\))?: (.+)", reflog)
        tree = self.git("write-tree")
        return AgentChanges(tree, accepted, protected, blamed - protected, subjects)

    def _remove_stale_bytecode(self, sources: set[str]) -> set[str]:
        """A committed .pyc of the unchecked kind would run in every clone, whatever its source."""
        stale = set()
        for source in (self.root / path for path in sources if path.endswith(".py")):
            for file in source.parent.glob(f"__pycache__/{glob.escape(source.stem)}.*.pyc"):
                path = str(file.relative_to(self.root))
                if path in self.repository.modes and (read_plain_file(file) or b"")[4:5] == b"\1":
                    stale.add(path)
                    remove(file)
        return stale

    def _fits_a_commit(self, path: str) -> bool:
        """A deletion, a plain file, or a link that leads to the same place in any clone."""
        file = self.root / path
        if not self._is_there(path):
            return True
        if file.is_symlink():
            target = Path(os.path.realpath(file))
            return not file.readlink().is_absolute() and target.is_relative_to(self.root)
        return is_plain_file(file)

    def _is_there(self, path: str) -> bool:
        """Whether `path` is a file or a link, and is not reached through a link."""
        file = self.root / path
        is_direct = os.path.realpath(file.parent) == str(file.parent)
        return is_direct and os.path.lexists(file) and (file.is_symlink() or not file.is_dir())

    def set_aside(self, paths: set[str], kept: Path) -> None:
        for path in sorted(paths):
            for folder in reversed(PurePosixPath(path).parents):
                unlock(self.root / folder)
            if self._is_there(path):
                with suppress(OSError):
                    (kept / path).parent.mkdir(parents=True, exist_ok=True)
                    shutil.move(self.root / path, kept / path)
                remove(self.root / path)

    def _stage(self, action: str, paths: Set[str]) -> None:
        if paths:
            listed = b"".join(os.fsencode(path) + b"\0" for path in sorted(paths))
            self.git("update-index", action, "--replace", "-z", "--stdin", stdin=listed)
