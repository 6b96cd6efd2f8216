"""The person's repository. The loop reads it, moves loopr/RUN, and fast-forwards on success."""

import re
from collections.abc import Collection
from pathlib import Path

from loopr_lab.errors import InputError
from loopr_lab.git import Git
from loopr_lab.language import _
from loopr_lab.longrun.journal import listing
from loopr_lab.longrun.scope import CACHE, Scope, covering
from loopr_lab.longrun.settings import find_top

SUBMODULE, LINK = "160000", "120000"


class Repository:
    def __init__(self, run_folder: Path) -> None:
        self.top = find_top(run_folder)
        if not (self.top / ".git").exists():
            raise InputError(
                _("{folder} is not in a git repository; run `git init` and commit", folder=self.top)
            )
        env = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_REPLACE_OBJECTS": "1"}
        # Protocol 2 can fetch a commit that no ref names.
        self.git = Git(self.top, env, ("core.fsync=committed,reference", "protocol.version=2"))
        self.git_dir = (self.top / self.git("rev-parse", "--git-common-dir")).resolve()
        self.branch = "loopr/" + re.sub(r"[^\w.-]|^\.|\.(?=\.|lock$|$)", "-", run_folder.name)
        self.checked_out = self.git.answer("symbolic-ref", "--quiet", "HEAD")
        self.base = self.git.answer("rev-parse", "--quiet", "--verify", "HEAD")
        if not self.base:
            raise InputError(_("{folder} has no commit yet; commit the project", folder=self.top))
        rows = (row.split("\t", 1) for row in self.git.paths("ls-tree", "-r", "-z", self.base))
        self.modes = {path: about[:6] for about, path in rows}
        # An editable install may point at any of these. Each Checkout adds itself.
        self._work_trees = self.git("worktree", "list", "--porcelain")
        self.copies = [str(self.top), *re.findall(r"^worktree (.*)", self._work_trees, re.M)]

    def check_ready(self, scope: Scope) -> None:
        if work := [path for path in self.uncommitted() if not scope.is_the_loops(path)]:
            raise InputError(
                _("commit or stash the uncommitted work first: {paths}", paths=listing(work, 50))
            )
        if f"branch refs/heads/{self.branch}" in self._work_trees.splitlines():
            raise InputError(_("{branch} is checked out; switch back first", branch=self.branch))
        submodules = tuple(f"{path}/" for path in self.with_mode(SUBMODULE))
        for path in scope.permitted:
            if f"{path}/".startswith(submodules) or self.git.answer(
                "check-ignore", "--", f"./{path}"
            ):
                raise InputError(
                    _("the permitted path {path} is ignored by git, or in a submodule", path=path)
                )
        for path in self.with_mode(LINK):
            if (self.top / path).is_symlink() and (self.top / path).readlink().is_relative_to(
                self.top
            ):
                raise InputError(
                    _("the link {path} would lead out of a clone; make it relative", path=path)
                )

    def unmatched(self, patterns: list[str]) -> list[str]:
        absent = (pattern for pattern in patterns if not (self.top / pattern).exists())
        return [p for p in absent if not any(map(covering([p]).match, self.modes))]

    def with_mode(self, mode: str) -> list[str]:
        return [path for path, found in self.modes.items() if found == mode]

    def uncommitted(self) -> list[str]:
        rows = self.git.paths("status", "--porcelain", "-z", "-uall", "--no-renames")
        return [row[3:] for row in rows if not CACHE.search(row[3:])]

    def ignored(self) -> list[str]:
        rows = self.git.paths("status", "--porcelain", "-z", "-unormal", "--ignored=matching")
        return [row[3:].rstrip("/") for row in rows if row.startswith("!! ")]

    def tip(self) -> str:
        return self.git.answer("rev-parse", "--quiet", "--verify", f"refs/heads/{self.branch}")

    def fetch(self, store: Path, commit: str, branch: str) -> None:
        """Git refuses to move a branch that is checked out, or to drop a person's commit."""
        quietly = ("--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-prune")
        self.git("fetch", *quietly, store, f"{commit}:refs/heads/{branch}")

    def fast_forward(self, commit: str, paths: Collection[str]) -> bool:
        """Only if the person is where they were, and has not edited any of `paths`."""
        where = self.git.answer("rev-parse", "HEAD", "--symbolic-full-name", "HEAD")
        if where.split() != [self.base, self.checked_out] or {*self.uncommitted()} & {*paths}:
            return False
        carefully = ("--ff-only", "--no-overwrite-ignore", "--no-autostash", "--no-squash")
        return not self.git.attempt("merge", *carefully, commit).returncode
