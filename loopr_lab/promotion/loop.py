"""The commands of a loop. Each checks its rules against the ledger, then adds one entry to it."""

import os
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Self

from loopr_lab.errors import InputError
from loopr_lab.files import fold, typed_path
from loopr_lab.language import _
from loopr_lab.promotion import entries, safeguards
from loopr_lab.promotion.card import Card
from loopr_lab.promotion.entries import DECISIONS, HeldBack, Judged, Promoted, RolledBack
from loopr_lab.promotion.experiment import Experiment
from loopr_lab.promotion.folder import CANDIDATE, NOTES, Folder, digest_of
from loopr_lab.promotion.refusal import Refusal
from loopr_lab.promotion.state import State
from loopr_lab.promotion.status import History, Status
from loopr_lab.verdict import PLAN_FILE, Verdict, plan_path, read_plan
from loopr_lab.verdict.serialize import facts


class Loop:
    """A loop folder. It holds no state itself, so any number of them may share one folder."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = typed_path(folder).absolute()
        self._disk = Folder(self.folder)
        if not self._disk.ledger.is_file():
            advice = _("{folder} is not a loop folder; start one with `loopr init`", folder=folder)
            raise InputError(advice)

    def __repr__(self) -> str:
        return f"Loop({str(self.folder)!r})"

    @classmethod
    def init(cls, folder: str | Path, v1: str | Path, candidate: str | Path) -> Self:
        """Start a loop from the prompt in use and its first candidate."""
        first, second = _read_prompt(v1), _read_prompt(candidate)
        disk = Folder(typed_path(folder).absolute())
        taken = [name for name in ("versoes", *NOTES) if os.path.lexists(disk.root / name)]
        if taken and not disk.ledger.exists():
            advice = _("{folder} already has its own {name}; choose another folder")
            raise InputError(advice.format(folder=folder, name=taken[0]))
        disk.root.mkdir(parents=True, exist_ok=True)
        with disk.locked(new=True) as state:
            if state.entries:
                raise Refusal(_("this folder already holds a loop; nothing was changed"))
            disk.change(state, entries.Started("v1", disk.keep(first), disk.keep(second)))
        return cls(folder)

    @property
    def prompt(self) -> Path:
        """The prompt in use, by way of the link `versoes/atual`."""
        return self._disk.prompt(self._disk.link.name)

    @property
    def plan_file(self) -> Path | None:
        """The loop's own hipotese.md, if it has one. Its rules bind every verdict."""
        return path if os.path.lexists(path := self.folder / PLAN_FILE) else None

    def candidate(self, file: str | Path) -> entries.CandidateSet:
        """Set the next candidate. One that it replaces is kept in `memoria/prompts/`."""
        content = _read_prompt(file)
        with self._disk.locked() as state:
            return self._disk.change(state, entries.CandidateSet(self._disk.keep(content)))

    def record(
        self, verdict: Verdict, amend: str | None = None, plan: str | Path | None = None
    ) -> Judged:
        """Enter a verdict on the candidate, judged again in the light of the earlier ones.

        `amend` is the reason for changing fixed rules. `plan` serves if the loop has none.
        """
        with self._disk.locked() as state:
            self._require_link(state)
            if not self._disk.prompt(CANDIDATE).is_file():
                raise Refusal(_("there is no candidate; set one with `loopr candidate`"))
            candidate, base = _read_prompt(self._disk.prompt(CANDIDATE)), _read_prompt(self.prompt)
            path = self.plan_file or plan
            agreed = read_plan(path) if path else None
            page = plan_path(path).read_bytes() if path else b""
            new = Judged(
                f"E{len(state.experiments) + 1:04}",
                *safeguards.window_of(verdict),
                _amendment(amend),
                candidate=digest_of(candidate),
                base=state.current,
                base_digest=digest_of(base),
                facts=facts(verdict),
                plan=digest_of(page) if agreed else None,
                hypothesis=agreed.hypothesis if agreed else None,
            )
            new = safeguards.admit(new, verdict, state, agreed)
            for content in filter(None, (candidate, base, page)):
                self._disk.keep(content)
            return self._disk.change(state, new)

    def holdback(self, verdict: Verdict, amend: str | None = None) -> HeldBack:
        """Enter a verdict whose B is the current version, and whose A is the one before it."""
        with self._disk.locked() as state:
            self._require_link(state)
            before, origin = _version_before(state), state.origins[state.current]
            new = HeldBack(
                origin.name,
                *safeguards.window_of(verdict),
                _amendment(amend),
                candidate=digest_of(_read_prompt(self.prompt)),
                base=before,
                base_digest=state.beaten_by(state.current),
                facts=facts(verdict),
                version=state.current,
            )
            if not new.amendment:
                safeguards.require_later_rows(new, origin)
            return self._disk.change(state, new)

    def card(self, hypothesis: str | None = None, tokens: int | None = None) -> Card:
        """The card for the verdict to decide on, by default with its plan's hypothesis."""
        with self._disk.locked() as state:
            tested = self._require_unchanged(state)
        return Card.of(tested, state.experiments.values(), hypothesis, tokens)

    def decide(self, decision: str, by: str) -> entries.Decided:
        """Enter a person's answer to the latest verdict: approved, rejected or wait."""
        if (answer := DECISIONS.get(fold(decision))) is None:
            advice = _("the decision is one of {known}, not {given!r}")
            raise InputError(advice.format(known=", ".join(DECISIONS), given=decision))
        name = _required(by, _("a decision needs the name of the person who made it"))
        with self._disk.locked() as state:
            tested = self._require_unchanged(state) if answer == "approved" else _pending(state)
            return self._disk.change(state, entries.Decided(tested.name, answer, name))

    def promote(self) -> Promoted:
        """Make the candidate the current version, if it won and a person approved that win."""
        with self._disk.locked() as state:
            if isinstance(state.resumed, Promoted):
                return state.resumed
            tested = self._require_cleared(state)
            taken = {*state.digests, *(path.name for path in self._disk.versions.iterdir())}
            version = next(f"v{n}" for n in count(len(state.digests)) if f"v{n}" not in taken)
            return self._disk.change(state, Promoted(tested.name, version, tested.latest.candidate))

    def rollback(self, reason: str) -> RolledBack:
        """Return to the version before this one, as it was when judged. Nothing is deleted."""
        reason = _required(reason, _("a rollback needs a reason"))
        with self._disk.locked() as state:
            if isinstance(state.resumed, RolledBack):
                return state.resumed  # a second try after a kill must not go back twice
            if not self._disk.link.is_symlink() and self._disk.link.exists():
                self._require_link(state)
            entry = RolledBack(state.current, _version_before(state), reason)
            if (found := self._disk.digest(entry.version)) != state.beaten_by(entry.left):
                self._disk.kept(state.beaten_by(entry.left))  # it must be there to restore
                entry = replace(entry, edit=found)
            return self._disk.change(state, entry)

    def status(self) -> Status:
        with self._disk.locked() as state:
            obstacle = None
            try:
                self._require_cleared(state)
            except Refusal as refusal:
                obstacle = refusal
            return Status(
                current=state.current,
                versions=tuple(state.digests),
                rolled_back=tuple(v for v, origin in state.origins.items() if origin.rolled_back),
                candidate=self._disk.digest(CANDIDATE),
                pending=state.pending,
                obstacle=obstacle,
                history=History(state.entries),
            )

    def history(self) -> History:
        return History(self._disk.read().entries)

    def experiments(self) -> dict[str, Experiment]:
        """Each experiment by its name, E0001 first."""
        return self._disk.read().experiments

    def _require_cleared(self, state: State) -> Experiment:
        self._require_link(state)
        tested = state.pending and self._require_unchanged(state)
        if tested and tested.cleared:
            return tested
        why = _("promoting needs verdict B_GANHOU and decision approved ({verdict}; {decision})")
        verdict, decision = _("verdict: none"), _("decision: none")
        if tested:
            verdict = _("verdict: {outcome}", outcome=tested.latest.outcome)
        if tested and tested.decision:
            decision = _("decision: {word}", word=tested.decision.word)
        raise Refusal(why.format(verdict=verdict, decision=decision))

    def _require_unchanged(self, state: State) -> Experiment:
        """A verdict speaks only of the two prompts that it compared."""
        tested = _pending(state)
        if self._disk.digest(CANDIDATE) != tested.latest.candidate:
            raise Refusal(_("the candidate has changed since its verdict; restore or retest it"))
        if self._disk.digest(state.current) != tested.latest.base_digest:
            why = _("the current version, {version}, has changed since the verdict")
            raise Refusal(why.format(version=state.current))
        return tested

    def _require_link(self, state: State) -> None:
        # Reported, not mended: a person may have moved the link in an emergency.
        if not self._disk.links_to(state.current):
            why = _(
                "versoes/atual is not a link to {version}, which the ledger has as current; "
                "in versoes/, move it aside and run `ln -s {version} atual`"
            )
            raise Refusal(why.format(version=state.current))


def _pending(state: State) -> Experiment:
    if state.pending is None:
        raise Refusal(_("no verdict is waiting for a decision; record one with `loopr verdict`"))
    return state.pending


def _version_before(state: State) -> str:
    if len(state.lineage) < 2:
        why = _("{version} is the first version; there is nothing to roll back to")
        raise Refusal(why.format(version=state.current))
    return state.lineage[-2]


def _read_prompt(file: str | Path) -> bytes:
    path = typed_path(file)
    if not path.is_file():
        raise InputError(_("{file} is not a file", file=file))
    if not (content := path.read_bytes()).strip():
        raise InputError(_("{file} is empty", file=file))
    return content


def _amendment(reason: str | None) -> str | None:
    return None if reason is None else _required(reason, _("an amendment needs a reason"))


def _required(text: str, complaint: str) -> str:
    if not (text and any(c.isprintable() and not c.isspace() for c in text)):
        raise InputError(complaint)
    return text.strip()
