"""A small memory that never evicts: when it is full it says so, and someone consolidates."""

from dataclasses import dataclass
from pathlib import Path

from loopr_lab.errors import InputError
from loopr_lab.files import typed_path
from loopr_lab.language import _
from loopr_lab.learning.entries import edit, join, parse
from loopr_lab.learning.fs import DiskFs, Fs
from loopr_lab.learning.proposal import Op, Target, flaw_in_target, flaw_in_write
from loopr_lab.learning.result import Err, Ok, Result

FILES: dict[Target, str] = {"memory": "MEMORY.md", "user": "USER.md"}


@dataclass(frozen=True)
class Usage:
    """How much of a file's budget is spent, in characters."""

    used: int
    limit: int

    def __str__(self) -> str:
        return _("{used}/{limit} characters", used=self.used, limit=self.limit)


class MemoryStore:
    """The agent's notes (`memory`) and what it knows of its user (`user`), as files in `root`."""

    def __init__(
        self, fs: Fs, root: str | Path, memory_char_limit: int = 2200, user_char_limit: int = 1375
    ) -> None:
        if not (memory_char_limit >= 0 and user_char_limit >= 0):
            raise InputError(_("a character limit must be 0 or more"))
        self._fs = fs
        self._root = typed_path(root).absolute()
        self._limits = {"memory": memory_char_limit, "user": user_char_limit}
        self._entries: dict[Target, list[str]] = {target: [] for target in FILES}
        self._snapshots = dict.fromkeys(FILES, "")

    def load(self) -> Result[None]:
        """Read both files and freeze their snapshots. An unreadable one spares the other."""
        problems = []
        for target in FILES:
            try:
                entries = self._read(target)
            except (InputError, OSError) as error:
                problems.append(str(error))
                continue
            heading = f"{FILES[target]} ({self.usage(target)})"
            self._snapshots[target] = f"{heading}\n{join(entries)}" if entries else ""
        return Err("; ".join(problems)) if problems else Ok(None)

    def entries(self, target: Target) -> list[str]:
        """The entries as of the last `load` or `apply`."""
        return list(self._entries[_known(target)])

    def usage(self, target: Target) -> Usage:
        return Usage(len(join(self.entries(target))), self._limits[target])

    def render_snapshot(self, target: Target) -> str:
        """The text for an agent's prompt, as of the last `load`: writes do not change it."""
        return self._snapshots[_known(target)]

    def apply(self, target: Target, op: Op) -> Result[Usage]:
        """Make one change, or say why not and leave the file as it is."""
        if flaw := flaw_in_write(target, op):
            return Err(flaw)
        path = self._root / FILES[target]
        try:
            with self._fs.lock(path):
                # Read again: a person or another process may have written since the last look.
                before = self._read(target)
                after = edit(before, op, self._limits[target])
                self._require_room(target, len(join(after)))
                if after != before:
                    self._fs.write(path, join(after).encode())
                self._entries[target] = after
                return Ok(self.usage(target))
        except (InputError, OSError) as error:
            return Err(str(error))

    def _read(self, target: Target) -> list[str]:
        path = self._root / FILES[target]
        try:
            self._entries[target] = parse(self._fs.read(path), str(path))
        except FileNotFoundError:
            self._entries[target] = []
        return self._entries[target]

    def _require_room(self, target: Target, size: int) -> None:
        usage = self.usage(target)
        # A file that a hand edit took past its limit may still shrink, step by step.
        if size > max(usage.limit, usage.used):
            raise InputError(
                _(
                    "{name} holds {usage}, and this write would exceed the limit by {excess}: "
                    "shorten it, or first Replace or Remove other entries",
                    name=FILES[target],
                    usage=usage,
                    excess=size - usage.limit,
                )
            )


def snapshot_of(folder: str | Path) -> str:
    """Both files of the memory in `folder`, as text for a prompt."""
    store = MemoryStore(DiskFs(), folder)
    if isinstance(loaded := store.load(), Err):
        raise InputError(loaded.error)
    return "\n\n".join(filter(None, map(store.render_snapshot, FILES)))


def _known(target: Target) -> Target:
    if flaw := flaw_in_target(target):
        raise InputError(flaw)
    return target
