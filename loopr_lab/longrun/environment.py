"""What a project needs beside its commit, such as .venv and .env, and where a copy must point."""

import os
import re
import shlex
import stat
from collections.abc import Iterator
from glob import glob
from pathlib import Path

from loopr_lab.files import typed_path, write_atomically
from loopr_lab.longrun.folders import is_plain_file, remove, scan
from loopr_lab.longrun.repository import SUBMODULE, Repository
from loopr_lab.longrun.scaffold import RUN_FILES
from loopr_lab.longrun.scope import CACHE, CODE, Scope
from loopr_lab.longrun.settings import Settings
from loopr_lab.supervisor import Supervisor

Entries = dict[str, dict[str, os.stat_result]]  # A file or folder, with all that it holds.
LARGEST_COPY = 2 * 2**30
# The files of an environment that hold the project's absolute path.
NAMES_THE_PROJECT = re.compile(
    r"(^|/)(\.?bin/[^/]+|site-packages/[^/]+\.(pth|py|egg-link)|pyvenv\.cfg|\.env[^/]*)$"
)
EDITABLE_INSTALL = re.compile(r"\.(pth|egg-link)$|^_.*\.py$")
# Unlike `#!/path/python`, this works with spaces and at any length.
SHEBANG = "#!/bin/sh\n'''exec' {} \"$0\" \"$@\"\n' '''"


class Environment:
    """The ignored files and the submodules. Each checkout gets copies, and never links."""

    def __init__(self, repository: Repository, scope: Scope, settings: Settings) -> None:
        self.top, self.project = repository.top, repository.top / scope.project
        self._top = re.compile(rf"(?<![\w./-]){re.escape(str(self.top))}(?![\w.-])")
        self.files: Entries = {}
        self.too_large: list[str] = []
        paths = [path for path in repository.ignored() if not scope.is_the_loops(path)]
        if scope.run_folder != ".":
            notes = scan(self.top, scope.run_folder).keys() - repository.modes.keys()
            own = tuple(f"{scope.run_folder}/{name}" for name in RUN_FILES)
            paths += [p for p in notes if not p.startswith(own) and (self.top / p).is_file()]
        for path in [*paths, *repository.with_mode(SUBMODULE)]:
            if CACHE.search(path) or not (self.top / path).exists():
                continue
            found = {path: (self.top / path).stat()} | scan(self.top, path)
            size = sum(status.st_size for status in found.values())
            if size > LARGEST_COPY and not self._is_installed(path):
                self.too_large.append(path)
            else:
                self.files[path] = found
        self.held_out = self._held_out(scope, [*repository.modes, *scope.used_openly])
        self._site_packages = set(_site_packages_of(settings))

    def _held_out(self, scope: Scope, open_paths: list[str]) -> Entries:
        """What only a hidden command names, and no commit holds. A script takes its folder too."""

        def is_private(folder: str) -> bool:
            inside = (path for path in open_paths if path.startswith(f"{folder}/"))
            return all(Path(path).name.startswith(".") for path in inside)  # Such as .gitkeep.

        named = {p for p in scope.used_in_hiding - scope.used_openly if Path(p).name != ".env"}
        folders = {str(Path(path).parent) for path in named if path.endswith(CODE)}
        named |= {f"{folder}/__pycache__" for folder in folders}
        named |= folders - {".", scope.run_folder, *open_paths}
        entries: Entries = {}
        for entry, found in self.files.items() if named else ():
            for path, status in () if self._is_installed(entry) else found.items():
                for top in (top for top in named if f"{path}/".startswith(f"{top}/")):
                    entries.setdefault(top, {})[path] = status
        tops = {top for top in entries if is_private(top)}
        return {top: entries[top] for top in tops if tops.isdisjoint(map(str, Path(top).parents))}

    def _is_installed(self, path: str) -> bool:
        """Whether a folder holds installed packages or build output, and not data."""
        signs = (self.top / path / sign for sign in ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"))
        return path.endswith("node_modules") or any(map(os.path.exists, signs))

    def copy(self, entries: Entries, root: Path) -> str:
        """Copy them to the checkout at `root`. Returns what `cp` could not copy."""
        by_folder: dict[Path, list[Path]] = {}
        for path in entries:
            by_folder.setdefault((root / path).parent, []).append(self.top / path)
        complaints = ""
        with Supervisor() as supervisor:
            for folder, sources in by_folder.items():
                folder.mkdir(parents=True, exist_ok=True)
                complaints += supervisor.run(["cp", "-RpH", *sources, folder]).output
        for path, status in (item for found in entries.values() for item in found.items()):
            if path.endswith("/.git") and stat.S_ISREG(status.st_mode):
                remove(root / path)  # It would lead git back to the person's repository.
            elif stat.S_ISLNK(status.st_mode):
                self._relink(path, root)
            elif NAMES_THE_PROJECT.search(path) and status.st_size < 2**20:
                self._rewrite(root / path, root)
        return complaints

    def turn_installs_back(self, root: Path) -> None:
        """`pip install -e .` in a copy must not leave the person's environment pointing there."""
        for folder in self._site_packages:
            for name in filter(EDITABLE_INSTALL.search, glob("*", root_dir=folder)):  # noqa: PTH207
                file = folder / name
                if is_plain_file(file) and bytes(root) in (text := file.read_bytes()):
                    write_atomically(file, text.replace(bytes(root), bytes(self.top)))

    def relocate(self, text: str, root: Path) -> str:
        """`text`, naming the checkout wherever it named the person's repository."""
        return self._top.sub(lambda _match: str(root), text)

    def relocate_shell(self, script: str, root: Path) -> str:
        def replace(match: re.Match[str]) -> str:
            return self.relocate(match[0], root) if match[1] else shlex.quote(str(root))

        return re.sub(rf"""('[^'\n]*'|"[^"\n]*")|{self._top.pattern}""", replace, script)

    def relocate_command(self, command: str, root: Path) -> str:
        """As above, and `../x` stays the folder beside the person's repository."""

        def anchor(match: re.Match[str]) -> str:
            place, before = (self.project / match[0]).resolve(), command[: match.start()]
            if place.is_relative_to(self.top) or re.search(r"\bcd .*[;&]", before):
                return match[0]
            is_quoted = before.count('"') % 2 or before.count("'") % 2
            return str(place) if is_quoted else shlex.quote(str(place))

        anchored = re.sub(r"""(?<![^\s=:'"<>])(\.\./)+[\w.-]*""", anchor, command)
        return self.relocate_shell(anchored, root)

    def _relink(self, path: str, root: Path) -> None:
        link = root / path
        if not link.is_symlink():
            return
        target = Path(os.path.normpath(self.top / path / ".." / link.readlink()))
        if link.readlink().is_absolute() == target.is_relative_to(self.top):
            remove(link)  # Absolute and into the project, or relative and out of it.
            link.symlink_to(self.relocate(str(target), root))

    def _rewrite(self, file: Path, root: Path) -> None:
        text = os.fsdecode(file.read_bytes()) if is_plain_file(file) else ""
        if "\0" in text or not self._top.search(text):
            return
        if first := re.match(r"#!(/.*python[\d.]*)((?: -\w+)*)$", text, re.MULTILINE):
            text = SHEBANG.format(f'"{first[1]}"{first[2]}') + text[first.end() :]
        relocate = self.relocate_shell if file.parent.name == "bin" else self.relocate
        file.chmod(file.stat().st_mode | stat.S_IWUSR)
        file.write_bytes(os.fsencode(relocate(text, root)))


def _site_packages_of(settings: Settings) -> Iterator[Path]:
    """Those of each environment that PATH or a command names."""
    commands = " ".join([settings.setup, settings.quick_test, settings.final_test])
    named = (os.path.expandvars(path) for path in re.findall(r"[^\s:'\"=]+/bin\b", commands))
    for folder in (*os.get_exec_path(os.environ | settings.variables), *named, "~/.local/bin"):
        prefix = (settings.project / typed_path(folder)).parent
        yield from prefix.glob("lib/python*/site-packages")
