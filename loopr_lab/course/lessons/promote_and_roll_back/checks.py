from itertools import product

from loopr_lab.course.kit.exercise import NotAttempted, call, expect, require
from loopr_lab.course.lessons.promote_and_roll_back.story import V2, look
from loopr_lab.language import _
from loopr_lab.promotion import Decided, Entry, Judged, Loop, Promoted, RolledBack, Started
from loopr_lab.promotion.folder import CANDIDATE, Folder, digest_of
from loopr_lab.promotion.state import State
from loopr_lab.verdict import Outcome
from loopr_lab.verdict.serialize import facts


def two_keys(may_promote: object) -> str:
    """Every ledger of up to four lines, shortest first, against the package's own state."""
    entries: dict[str, Entry] = {word.value: _verdict(word) for word in Outcome}
    entries |= {word: Decided("E0001", word, "") for word in ("approved", "rejected", "wait")}
    ledgers = [words for n in range(5) for words in product(entries, repeat=n)]
    ledgers = [words for words in ledgers if not words or words[0].isupper()]
    for words in ledgers:
        tested = State.after([Started("v1", "", ""), *map(entries.__getitem__, words)]).pending
        is_cleared, answer = bool(tested and tested.cleared), call(may_promote, list(words))
        wrong = _("For `{ledger}` you return `{answer!r:.40}`, and the package says `{right}`.")
        require(
            bool(answer) == is_cleared,
            wrong.format(ledger=[*words], answer=answer, right=is_cleared),
        )
    return _("Your rule and the package's agree on all {n} ledgers.", n=len(ledgers))


def current_version(function: object) -> str:
    """Every series of up to eight moves that a loop would allow, shortest first."""
    ledgers: list[list[Entry]] = [[Started("v1", "", ""), _verdict(Outcome.B_GANHOU)]]
    for ledger in ledgers:
        state, moves = State.after(ledger), [entry.event for entry in ledger[2:]]
        answer, right = call(function, moves), int(state.current[1:])
        wrong = _("After `{moves}` you return `{answer!r:.40}`, and the package says `{right}`.")
        require(
            answer in (right, state.current), wrong.format(moves=moves, answer=answer, right=right)
        )
        if len(moves) < 8:
            ledgers.append([*ledger, Promoted("E0001", f"v{len(state.digests) + 1}", "")])
            if len(state.lineage) > 1:
                ledgers.append([*ledger, RolledBack(state.current, state.lineage[-2], "")])
    return _("You and the package agree on all {n} histories.", n=len(ledgers))


def there_and_back(answer: object) -> str:
    loop = expect(answer, Loop, _("your loop"))
    done = {type(entry) for entry in loop.history()}
    if Decided not in done:
        raise NotAttempted
    require(Promoted in done, _not_promoted(loop))
    require(RolledBack in done, _("`atual` still points to v2: roll it back, with a reason."))
    versions = loop.folder / "versoes"
    require((versions / "v2").is_dir(), _("The v2 folder is gone. A rollback deletes nothing."))
    require((versions / "atual").resolve().name == "v1", _("`atual` should point to v1."))
    return _("v1 is current again, v2 is still there, and the ledger says who did it and why.")


def ship_what_was_tested(answer: object) -> str:
    loop = expect(answer, Loop, _("your loop"))
    history, status = loop.history(), loop.status()
    tested = next(
        (e.candidate for e in history if isinstance(e, Judged) and e.outcome == "B_GANHOU"), ""
    )
    is_promoted = any(isinstance(entry, Promoted) for entry in history)
    if not is_promoted and status.pending and status.candidate and _has_the_late_edit(loop):
        raise NotAttempted
    require(is_promoted, _not_promoted(loop))
    require(status.current != "v1", _("Marta wants v2 live, and v1 is current."))
    require(
        digest_of(loop.prompt.read_bytes()) == tested,
        _("The live prompt is not the text that won the test. No client has seen this version."),
    )
    return _(
        "What went live is, byte for byte, what was tested. The discount can be the next test."
    )


def _has_the_late_edit(loop: Loop) -> bool:
    draft = Folder(loop.folder).prompt(CANDIDATE)
    text, winner = draft.read_bytes(), V2.read_bytes()
    return text.startswith(winner) and bool(text.removeprefix(winner).strip())


def _verdict(outcome: Outcome) -> Judged:
    return Judged("E0001", "", "", None, "", "v1", "", facts(look("full")) | {"outcome": outcome})


def _not_promoted(loop: Loop) -> str:
    return _("Nothing was promoted yet. {why}", why=loop.status().obstacle or _("It is ready now."))
