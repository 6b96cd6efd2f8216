"""The loop's commits, in a bare repository of its own that borrows the person's objects.

Its refs are `base` (the person's commit), `best` (what loopr/RUN holds) and `last`.
"""

import os
import shutil
from contextlib import suppress
from functools import cache
from pathlib import Path

from loopr_lab.errors import InputError
from loopr_lab.git import IDENTITY, Git, GitError
from loopr_lab.language import _
from loopr_lab.longrun.folders import remove
from loopr_lab.longrun.repository import Repository
from loopr_lab.longrun.scope import CACHE, Scope

# The rest of the person's own git settings would not be in a fresh clone either.
SHARED_SETTINGS = r"^(user\.|filter\.|lfs\.url|core\.excludesfile)"


class Checkpoints:
    def __init__(self, repository: Repository, scope: Scope, path: Path) -> None:
        self.repository, self.scope, self.path = repository, scope, path
        self.base, self.branch = repository.base, repository.branch
        self.changes = cache(self._changes)
        lfs = repository.git.answer("config", "lfs.storage") or "lfs"
        self.env = IDENTITY | {
            "GIT_DIR": str(path),
            # Large files come from the person's LFS store, and go where their branch needs them.
            "GIT_CONFIG_COUNT": "1",
            "GIT_CONFIG_KEY_0": "lfs.storage",
            "GIT_CONFIG_VALUE_0": str(repository.git_dir / lfs),
        }
        self.git = Git(path, self.env)
        self._follow_the_repository()
        tip = repository.tip()
        is_whole = tip and self.read("base") and self.read("last")  # A power cut may tear a ref.
        self._is_resumed = bool(is_whole) and self.read("best") == tip
        # With the branch deleted, moved or made elsewhere, what was stored here is out of date.
        if not self._is_resumed and (path / "refs/loopr").exists():
            remove(path)
            self._follow_the_repository()

    def read(self, name: str) -> str:
        return self.git.answer("rev-parse", "--quiet", "--verify", f"refs/loopr/{name}^{{commit}}")

    def write(self, **commits: str) -> None:
        updates = (f"update refs/loopr/{name} {commit}\n" for name, commit in commits.items())
        self.git("update-ref", "--stdin", stdin="".join(updates).encode())

    def commit(self, tree: str, parent: str, message: str) -> str:
        """A commit of `tree`, or `parent` if that is what it holds."""
        if tree == self.git("rev-parse", f"{parent}^{{tree}}"):
            return parent
        text = message.replace("\0", "").encode(errors="replace")
        return self.git("commit-tree", "--no-gpg-sign", "-p", parent, tree, stdin=text)

    def publish(self, commit: str) -> str:
        """Make `commit` the tip of loopr/RUN, or of a branch beside it if the person has that."""
        usual = self.repository.branch
        for branch in (usual, self.branch):
            with suppress(GitError):
                self.repository.fetch(self.path, commit, branch)
                if branch == usual:
                    self.write(best=commit)
                return branch
        self.repository.fetch(self.path, commit, f"{usual}-{commit:.7}")
        return f"{usual}-{commit:.7}"

    def resume(self) -> tuple[str, str]:
        """The best and the last work of earlier runs, on top of the person's present commit."""
        best = last = self.base
        if tip := self.repository.tip():
            fork = self.git.answer("merge-base", self.base, tip)
            # The recorded base still holds after the person has rebased or amended their branch.
            base = self.read("base") if self._is_resumed and fork != tip else fork
            best = self._replay(base or self.base, tip, onto=self.base)
            if not best:
                raise InputError(
                    _(
                        "{branch} has work that conflicts with your branch, or is not permitted; "
                        "merge it, or discard it with `git branch -D {branch}`",
                        branch=self.repository.branch,
                    )
                )
            last = self._replay(tip, self.read("last") or tip, onto=best) or best
        self.repository.fetch(self.path, f"+{best}", self.branch)
        self.write(best=best, base=self.base, last=last)
        return best, last

    def extra_tests(self, commit: str) -> set[str]:
        new = self.changes(commit).keys() - self.repository.modes.keys()
        return set(filter(self.scope.is_extra_test, new))

    def solution(self, commit: str, *, whole: bool = False) -> frozenset[tuple[str, str]]:
        """What is judged of a commit, in a form that is equal for equal files."""
        left_out = () if whole else self.extra_tests(commit)
        return frozenset(item for item in self.changes(commit).items() if item[0] not in left_out)

    def without(self, commit: str, paths: set[str]) -> str:
        """The tree of `commit`, less `paths`."""
        git = self._index_of(commit)
        removals = b"".join(
            b"0 " + b"0" * len(commit) + b"\t" + os.fsencode(p) + b"\0" for p in paths
        )
        git("update-index", "-z", "--index-info", stdin=removals)
        return git("write-tree")

    def _changes(self, commit: str, since: str = "") -> dict[str, str]:
        """Each path that differs from the person's commit, with its modes and contents' hashes."""
        rows = self.git.paths("diff-tree", "-r", "-z", since or self.base, commit)
        return dict(zip(rows[1::2], rows[::2], strict=True))

    def _replay(self, since: str, commit: str, *, onto: str) -> str:
        """The work from `since` to `commit`, on top of `onto`. Nothing if it does not fit."""
        if not self.changes(commit, since):
            return onto
        if since != onto:
            git = self._index_of(onto)
            patch = git.output("diff-tree", "--binary", since, commit)
            apply = ("apply", "--cached", "--3way", "--whitespace=nowarn")
            if git.attempt(*apply, stdin=patch).returncode:
                return ""
            commit = self.commit(git("write-tree"), onto, "loop-r: work of an earlier run")
        others = self.changes(commit).keys() - self.extra_tests(commit)
        is_allowed = all(self.scope.is_permitted(path) or CACHE.search(path) for path in others)
        return commit if is_allowed else ""

    def _index_of(self, commit: str) -> Git:
        git = Git(self.path, self.env | {"GIT_INDEX_FILE": str(self.path / "scratch.index")})
        git("read-tree", commit)
        return git

    def _follow_the_repository(self) -> None:
        """Take the person's refs, settings and place as they are now, and keep our own work."""
        source, fresh = self.repository, self.path.with_name("fresh")
        remove(fresh)
        rows = source.git.answer("config", "-z", "--local", "--get-regexp", SHARED_SETTINGS)
        shared = ["--config=" + row.replace("\n", "=", 1) for row in rows.split("\0")[:-1]]
        git = Git(
            source.top, {"GIT_DEFAULT_REF_FORMAT": "files"}, ("clone.defaultRemoteName=origin",)
        )
        git("clone", "--bare", "--shared", "--template=", *shared, source.top, fresh)
        ignore = shutil.ignore_patterns("pack")
        shutil.copytree(fresh, self.path, ignore=ignore, dirs_exist_ok=True)
        remove(fresh)
        for stale_lock in [*self.path.glob("*.lock"), *self.path.glob("refs/loopr/*.lock")]:
            stale_lock.unlink()
        # A clone of a shallow repository borrows nothing by itself.
        (self.path / "objects/info/alternates").write_bytes(bytes(source.git_dir / "objects"))
        # With no remote, an agent's `git push` has nowhere to go.
        self.git("config", "--remove-section", "remote.origin")
        (self.path / "info").mkdir(exist_ok=True)
        with suppress(FileNotFoundError):
            shutil.copy(source.git_dir / "info/exclude", self.path / "info")
