import random
import re
from collections.abc import Sequence
from pathlib import Path

from loopr_lab.course.kit.exercise import Mistake, NotAttempted, attempt, call, expect, require
from loopr_lab.language import _
from loopr_lab.learning import Add, Err, FakeFs, MemoryStore
from loopr_lab.learning.entries import join

DISK_BYTES = 50
# What follows a merged note's opening, with _ in place of each ending.
JOINED = re.compile(r":?\s+_(\s*([,;]|[,;]?\s(and|e)\s)\s*_)*\.?")


def store_with(notes: Sequence[str], budget: int) -> MemoryStore:
    store = MemoryStore(FakeFs(), "/agent", memory_char_limit=budget)
    for note in notes:
        store.apply("memory", Add(note))
    return store


def fits(function: object) -> str:
    cases = [
        (["abc"], "de", 7, _("The delimiter between two entries takes 3 characters.")),
        (["abc"], "de", 8, _("Exactly at the limit fits. Count characters, not bytes.")),
        ([], "abc", 3, _("A single entry needs no delimiter.")),
    ]
    draw = random.Random(8)
    for _case in range(200):
        *entries, note = [letter * draw.randint(1, 9) for letter in "aébçd"[: draw.randint(1, 5)]]
        limit = len(join([*entries, note])) + draw.choice([-1, 0, 1, 50])
        cases.append((entries, note, limit, _("Count the characters of the whole joined text.")))
    for entries, note, limit, why in cases:
        right = store_with(entries, limit).apply("memory", Add(note)).ok
        got = call(function, entries, note, limit)
        said = _(
            "`fits{case}` gives {got}, not {right}.",
            case=(entries, note, limit),
            got=got,
            right=right,
        )
        require(got == right, f"{said} {why}")
    return _("It agrees with the real store on all {n} cases.", n=len(cases))


def consolidate(function: object) -> str:
    days = [_("on Sundays"), _("on Mondays"), _("on public holidays")]
    bystander = _("Deliveries come {when}", when=days[1])
    for opening, endings in [
        (_("The clinic is closed"), days),
        (_("Parking is free"), days[1:]),
        (_("The clinic accepts"), [_("cash"), "Pix", "Visa", _("vouchers")]),
    ]:
        notes = [bystander, *(f"{opening} {ending}" for ending in endings)]
        store = store_with(notes, len(join(notes)))
        ops = call(function, opening, endings)
        for op in ops if isinstance(ops, tuple) else expect(ops, list, _("a list of ops")):
            if isinstance(result := store.apply("memory", op), Err):
                raise Mistake(_("The store refuses `{op}`: {error}.", op=op, error=result.error))
        merged = [entry for entry in store.entries("memory") if entry != bystander]
        require(
            bystander in store.entries("memory"), _("You lost the note “{note}”.", note=bystander)
        )
        require(len(merged) == 1, _("Leave one merged entry. You left {left}.", left=merged))
        _require_all_and_no_more(merged[0], opening, endings)
    return _("Each time one note says it all, and the other notes are untouched.")


def _require_all_and_no_more(merged: str, opening: str, endings: list[str]) -> None:
    lost = _("“{note}” must start with “{opening}”.", note=merged, opening=opening)
    require(re.match(rf"{re.escape(opening)}\b", merged), lost)
    rest = merged.removeprefix(opening)
    for ending in endings:
        rest, found = re.subn(rf"\b{re.escape(ending)}\b", "_", rest, count=1)
        require(found, _("“{note}” no longer says “{fact}”.", note=merged, fact=ending))
    added = _("In “{note}”, join with commas or “and”. Anything else may change its meaning.")
    require(JOINED.fullmatch(rest), added.format(note=merged))


def small_disk(answer: object) -> str:
    for path in (Path("/agent/MEMORY.md"), Path("/other/USER.md")):
        fs = expect(call(answer), FakeFs, _("a subclass of `FakeFs`"))
        for size in [*range(1, 2 * DISK_BYTES), DISK_BYTES, 1, 5000]:
            before, content = fs.files.get(path), ("é" * (size // 2) + "x" * (size % 2)).encode()
            returned = attempt(fs.write, path, content, allowed=OSError)
            if returned is ... and not fs.files:
                raise NotAttempted
            refused = isinstance(returned, OSError)
            if size <= DISK_BYTES:
                require(not refused, _("{n} bytes fit, and your disk refused them.", n=size))
                require(fs.files.get(path) == content, _("What fits must reach `FakeFs.write`."))
            else:
                require(refused, _("{n} bytes do not fit, so raise `OSError`.", n=size))
                require(
                    fs.files[path] == before, _("Refuse before you write, to keep the old file.")
                )
    result = MemoryStore(call(answer), "/agent").apply("memory", Add("x" * (DISK_BYTES + 1)))
    return _("On your disk, the store answers a long note with `{result}`.", result=result)
