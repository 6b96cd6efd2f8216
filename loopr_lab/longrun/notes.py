"""The run folder's files, handed to the agent before its turn and taken back after it."""

import os
from pathlib import Path

from loopr_lab.errors import InputError
from loopr_lab.files import write_atomically
from loopr_lab.language import _
from loopr_lab.longrun.clone import Clone
from loopr_lab.longrun.folders import read_plain_file, remove
from loopr_lab.longrun.journal import Journal
from loopr_lab.longrun.scaffold import BLOCKED, FAILURES, IDEA, LOG, NOTES, ORDERS, RECORDS

HANDED_IN = ("prompt.md", "goal.md", *NOTES, FAILURES, LOG)
SENTENCE_CHARACTERS = 500


class Notes:
    def __init__(self, journal: Journal, clone: Clone) -> None:
        self.journal, self.clone = journal, clone
        self.real, self.copy = journal.folder, clone.run_folder
        self._known: dict[str, bytes] = {}  # A stash or a switch may take the real ones away.
        self._handed_in = clone.checkpoints.path / "notes"  # On disk, to outlast a kill.

    def hand_in(self) -> None:
        real = (self.real / name for name in HANDED_IN)
        self._known |= {path.name: path.read_bytes() for path in real if path.is_file()}
        self.copy.mkdir(parents=True, exist_ok=True)
        for name in (*HANDED_IN, *RECORDS, IDEA):
            remove(self.copy / name)
        if self.clone.settings.hidden_test or self.clone.settings.hidden_score:
            remove(self.copy / "loop.env")
        relocate = self.clone.environment.relocate
        for name, text in self._known.items():
            if name in ORDERS:  # A path to the person's project would invite the agent there.
                text = os.fsencode(relocate(os.fsdecode(text), self.clone.root))
            (self.copy / name).write_bytes(text)
        self._handed_in.mkdir(exist_ok=True)
        for name, content in _read(self.copy).items():
            if content is not None:
                (self._handed_in / name).write_bytes(content)

    def changed(self) -> dict[str, bytes | None]:
        return dict(_read(self.copy).items() - _read(self._handed_in).items())

    def take_back(self) -> set[str]:
        """Bring the agent's notes home, and return the person's files that it changed."""
        if not self._handed_in.exists():
            return set()
        if not self.clone.repository.git_dir.exists():
            raise InputError(_("the project was moved; run the loop again in its new place"))
        changed, handed_in = self.changed(), _read(self._handed_in)
        remove(self._handed_in)
        self.real.mkdir(parents=True, exist_ok=True)
        for name in NOTES:
            if (text := changed.get(name)) is not None:
                # If the person edited or stashed it meanwhile, the agent's goes beside theirs.
                is_as_left = read_plain_file(self.real / name) == handed_in[name]
                write_atomically(self.real / (name if is_as_left else f"agent-{name}"), text)
                self._known[name] = text
        before, after = handed_in[FAILURES] or b"", changed.get(FAILURES) or b""
        if after.startswith(before) and (added := after[len(before) :].strip()):
            self.journal.append(FAILURES, added.decode(errors="replace"))
        folder = os.path.relpath(self.copy, self.clone.root)
        touched = {os.path.normpath(f"{folder}/{n}"): changed[n] for n in ORDERS if n in changed}
        # An honest `git clean -x` deletes those that are not committed.
        committed = self.clone.repository.modes
        return {path for path, text in touched.items() if text is not None or path in committed}

    def idea(self) -> str:
        return _sentence(read_plain_file(self.copy / IDEA) or b"")

    def reason_to_give_up(self) -> str:
        text = read_plain_file(self.real / BLOCKED)
        return "" if text is None else _sentence(text) or BLOCKED


def _read(folder: Path) -> dict[str, bytes | None]:
    return {name: read_plain_file(folder / name) for name in (*ORDERS, *NOTES, FAILURES)}


def _sentence(text: bytes) -> str:
    return " ".join(text.decode(errors="replace").split())[:SENTENCE_CHARACTERS]
