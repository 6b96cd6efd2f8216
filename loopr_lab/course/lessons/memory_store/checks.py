from contextlib import suppress
from pathlib import Path

from loopr_lab.course.kit.exercise import Mistake, call, expect, require
from loopr_lab.course.lessons.memory_store.story import NOTES, nearly_full_store
from loopr_lab.learning import Add, Err, FakeFs, MemoryStore

FACTS = ("closed", "Sunday", "Monday", "holiday", "price", "24")


def fits(function: object) -> str:
    cases = [
        (["abc"], "de", 20, "There is room to spare."),
        (["abc"], "de", 7, "The delimiter between two entries takes 3 characters."),
        (["abc"], "de", 8, "Exactly at the limit fits."),
        ([], "abc", 3, "A single entry needs no delimiter."),
        (["a", "b"], "c", 8, "Three entries need two delimiters."),
    ]
    for entries, note, limit, why in cases:
        store = MemoryStore(FakeFs(), "/agent", memory_char_limit=limit)
        right = all(store.apply("memory", Add(text)).ok for text in [*entries, note])
        got = call(function, list(entries), note, limit)
        require(got == right, f"`fits{entries, note, limit}` gives {got}, not {right}. {why}")
    return "That is the store's own rule: the length of the joined text, up to and at the limit."


def consolidate(answer: object) -> str:
    store = nearly_full_store()
    ops = answer if isinstance(answer, tuple) else expect(answer, list, "a list of ops")
    for position, op in enumerate(ops, 1):
        if isinstance(result := store.apply("memory", op), Err):
            raise Mistake(f"The store refuses op {position}: {result.error}.")
    kept = " ".join(store.entries("memory")).lower()
    for fact in FACTS:
        require(fact.lower() in kept, f"A fact was lost: keep the word `{fact}`.")
    require(NOTES[-1] in store.entries("memory"), "Now add the note on opting out, `NOTES[5]`.")
    return f"Every fact is kept, and the new note is in, at {store.usage('memory')}."


def small_disk(answer: object) -> str:
    fs = expect(call(answer), FakeFs, "a subclass of `FakeFs`")
    path, fitting = Path("/agent/MEMORY.md"), b"x" * 50
    store = MemoryStore(fs, path.parent)

    def write_what_fits() -> object:
        with suppress(OSError):
            return fs.write(path, fitting) or True  # type: ignore[func-returns-value]
        return False

    require(call(write_what_fits), "A file of exactly 50 bytes fits, and your disk refused it.")
    require(fs.files.get(path) == fitting, "A file of 50 bytes must reach `FakeFs.write`.")
    result = call(store.apply, "memory", Add("y"))
    require(not result.ok, "The store took a file of 55 bytes as written. Raise `OSError`.")
    require(fs.files[path] == fitting, "Refuse before you write, so that the old file stays.")
    return "The store reported your full disk as an `Err` and lost nothing, with no real disk used."
