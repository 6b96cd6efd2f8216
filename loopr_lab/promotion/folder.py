"""The loop folder on disk.

A change happens at the moment its row enters the ledger. The prompts, the link, the two notes and
the commit follow from that row, so if a kill cuts them short the next command finishes them.
"""

import hashlib
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from textwrap import indent
from typing import TypeVar

from filelock import FileLock

from loopr_lab.errors import InputError
from loopr_lab.files import write_atomically
from loopr_lab.git import SELF_CONTAINED, Git, GitError
from loopr_lab.language import _
from loopr_lab.promotion import ledger
from loopr_lab.promotion.entries import CandidateSet, Entry, Promoted, RolledBack, Started
from loopr_lab.promotion.experiment import Experiment
from loopr_lab.promotion.state import State

PROMPT = "executor.prompt.md"
CANDIDATE = "candidata-vB"
LEDGER = "memoria/ledger.md"
KEPT = "memoria/prompts"
NOTES = ("veredito.md", "decisao.md")
# Only the loop's own files are committed. Whatever else lies in its folders may be a secret.
COMMITTED = (
    *NOTES,
    LEDGER,
    "versoes/atual",
    f":(glob)versoes/*/{PROMPT}",
    f":(glob){KEPT}/{'[0-9a-f]' * 12}.md",
)
GIT_LOCK_PATIENCE = 1.0  # seconds
TRUSTED = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "safe.directory", "GIT_CONFIG_VALUE_0": "*"}

E = TypeVar("E", bound=Entry)


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.ledger = root / LEDGER
        self.versions = root / "versoes"
        self.link = self.versions / "atual"
        self._scratch = root / ".loopr"
        self._unfinished = self._scratch / "unfinished"  # the number of the entry being carried out

    def prompt(self, version: str) -> Path:
        return self.versions / version / PROMPT

    def digest(self, version: str) -> str | None:
        """Of the version's prompt as it is now, which a person may have edited or removed."""
        path = self.prompt(version)
        return digest_of(path.read_bytes()) if path.is_file() else None

    def links_to(self, version: str) -> bool:
        return self.link.resolve() == (self.versions / version).resolve()

    def keep(self, content: bytes) -> str:
        """Store a prompt or a plan for good, under its digest."""
        digest = digest_of(content)
        _write(self.root / KEPT / f"{digest[:12]}.md", content)
        return digest

    def kept(self, digest: str) -> bytes:
        path = self.root / KEPT / f"{digest[:12]}.md"
        if not path.is_file() or digest_of(content := path.read_bytes()) != digest:
            raise InputError(_("{path} was edited or removed; restore it", path=path))
        return content

    def read(self) -> State:
        state = State.after(list(ledger.read(self.ledger)))
        if not state.lineage:
            raise InputError(_("{path} has lost its init line; restore it", path=self.ledger))
        return state

    @contextmanager
    def locked(self, new: bool = False) -> Iterator[State]:
        """The state, with other commands shut out and any unfinished change finished."""
        self._scratch.mkdir(exist_ok=True)
        with FileLock(self._scratch / "lock"):
            _write(self._scratch / ".gitignore", b"*\n")
            state = State() if new and not self.ledger.exists() else self.read()
            if self._unfinished.exists():
                if self._unfinished.read_text() == str(len(state.entries)):
                    self._clear_git_locks()
                    self._carry_out(state)
                    state.resumed = state.entries[-1]
                self._unfinished.unlink()
            yield state

    def change(self, state: State, entry: E) -> E:
        state.add(entry)
        write_atomically(self._unfinished, str(len(state.entries)))
        ledger.append(self.ledger, entry)
        self._carry_out(state)
        self._unfinished.unlink()
        return entry

    def _carry_out(self, state: State) -> None:
        """Bring the folder into line with the last entry. Doing it twice is harmless."""
        for name, text in zip(NOTES, _notes(state.last), strict=True):
            _write(self.root / name, text.encode())
        match entry := state.entries[-1]:
            case Started():
                self._replace(CANDIDATE, entry.candidate)
                self._publish(state, entry.digest, "iniciar")
            case CandidateSet():
                self._replace(CANDIDATE, entry.candidate)
            case Promoted():
                self._replace(CANDIDATE, None)
                with suppress(OSError):  # other files there are the user's, and stay
                    self.prompt(CANDIDATE).parent.rmdir()
                self._publish(state, entry.digest, f"promote {entry.version}")
            case RolledBack():
                subject = f"rollback {entry.left} → {entry.version}"
                self._publish(state, state.beaten_by(entry.left), subject)

    def _replace(self, version: str, digest: str | None) -> None:
        """Make the version's prompt the kept one of that digest, or remove it."""
        if self.digest(version) == digest:
            return
        path = self.prompt(version)
        if path.is_file():
            self.keep(path.read_bytes())  # it may have been edited in place
        if digest:
            _write(path, self.kept(digest))
        else:
            path.unlink()

    def _publish(self, state: State, digest: str, subject: str) -> None:
        """Point the link at the current version, in one step, and commit."""
        self._replace(state.current, digest)
        draft = self._scratch / "atual"
        draft.unlink(missing_ok=True)
        draft.symlink_to(state.current)
        draft.replace(self.link)
        try:
            self._commit(f"loop-r: {subject}")
        except GitError as error:
            delay = _(
                "versoes/atual → {version} is done, and the next command will try "
                "its commit again: {cause}"
            )
            raise GitError(delay.format(version=state.current, cause=error)) from None

    def _commit(self, message: str) -> None:
        # Its own repository, so never one around it.
        Git(self.root, SELF_CONTAINED)("init", "--initial-branch=main", "--template=")
        # Of the user's settings, one counts: whether to trust a folder that has another owner.
        is_trusted = Git(self.root).attempt("rev-parse").returncode == 0
        git = Git(self.root, SELF_CONTAINED | (TRUSTED if is_trusted else {}))
        git("add", "--all", "--force", "--", *COMMITTED)
        if git("diff", "--cached", "--name-only", "--", LEDGER):
            git("commit", "--no-gpg-sign", "--message", message, "--", *COMMITTED)

    def _clear_git_locks(self) -> None:
        """A killed git leaves its lock files. One that outlived its caller soon removes them."""
        deadline = time.monotonic() + GIT_LOCK_PATIENCE
        for lock in [*self.root.glob(".git/*.lock"), *self.root.glob(".git/refs/heads/**/*.lock")]:
            while lock.exists() and time.monotonic() < deadline:
                time.sleep(0.02)
            lock.unlink(missing_ok=True)


def _write(path: Path, content: bytes) -> None:
    if not (path.is_file() and path.read_bytes() == content):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, content)


def _notes(last: Experiment | None) -> Iterator[str]:
    """The last verdict and the decision on it, for people to read. No command reads them."""
    footer = _("A copy of what {ledger} holds. Editing it changes nothing.", ledger=LEDGER)
    for news in (last.latest.verdict, last.decision) if last else (None, None):
        text = f"{last.name}\n{news}" if last and news else _("None yet.")
        yield f"{indent(text, '    ')}\n\n{footer}\n"
