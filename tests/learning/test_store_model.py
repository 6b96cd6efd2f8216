"""Two stores and a person share one file, and a plain list says what it must hold."""

from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from loopr_lab.learning import Add, FakeFs, MemoryStore, Remove, Replace

LIMIT = 20
FILE = Path("/agent/MEMORY.md")
texts = st.text("abé§ \n", max_size=6)
either = st.sampled_from([0, 1])


def size(entries):
    return len("\n§\n".join(entries))


def storable(text):
    return bool(text.strip()) and "§" not in [line.strip() for line in text.split("\n")]


class SharedFile(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.fs = FakeFs()
        self.stores = [MemoryStore(self.fs, FILE.parent, LIMIT) for _ in range(2)]
        self.snapshots = ["", ""]
        self.model = []

    def expect(self, who, op, after):
        """`after` is None for an op that must be refused whatever the budget."""
        after = None if after is None else list(dict.fromkeys(after))
        allowed = after is not None and (size(after) <= LIMIT or size(after) <= size(self.model))
        assert self.stores[who].apply("memory", op).ok == allowed
        self.model = after if allowed else self.model
        assert self.stores[who].entries("memory") == self.model

    def swapped(self, old, new):
        old = old.strip()
        found = [old] if old in self.model else [e for e in self.model if old and old in e]
        if len(found) != 1 or (found != [old] and found[0].count("\n") >= 3):
            return None
        at = self.model.index(found[0])
        return self.model[:at] + new + self.model[at + 1 :]

    @rule(who=either, text=texts)
    def add(self, who, text):
        self.expect(who, Add(text), [*self.model, text.strip()] if storable(text) else None)

    @rule(who=either, old=texts, text=texts)
    def replace(self, who, old, text):
        after = self.swapped(old, [text.strip()]) if storable(text) else None
        self.expect(who, Replace(old, text), after)

    @rule(who=either, old=texts)
    def remove(self, who, old):
        self.expect(who, Remove(old), self.swapped(old, []))

    @rule(
        text=texts.filter(storable),
        line_end=st.sampled_from(["\n", "\r\n"]),
        encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    )
    def edit_by_hand(self, text, line_end, encoding):
        self.model = list(dict.fromkeys([*self.model, text.strip()]))
        typed = "\n\n§ \n".join(self.model) + "\n"
        self.fs.write(FILE, typed.replace("\n", line_end).encode(encoding))

    @rule(who=either)
    def load(self, who):
        assert self.stores[who].load().ok
        self.snapshots[who] = "\n§\n".join(self.model)

    @invariant()
    def a_new_store_reads_the_model(self):
        store = MemoryStore(self.fs, FILE.parent, LIMIT)
        assert store.load().ok
        assert store.entries("memory") == self.model

    @invariant()
    def snapshots_stay_frozen(self):
        shown = [store.render_snapshot("memory").partition("\n")[2] for store in self.stores]
        assert shown == self.snapshots


TestSharedFile = SharedFile.TestCase
TestSharedFile.settings = settings(max_examples=60, stateful_step_count=30)


@given(st.lists(st.text(st.characters() | st.sampled_from("§\r\n\ufeff\0\x85\u2028")), max_size=4))
def test_whatever_is_accepted_comes_back_the_same(contents):
    fs = FakeFs()
    writer, reader = MemoryStore(fs, FILE.parent), MemoryStore(fs, FILE.parent)
    for content in contents:
        writer.apply("memory", Add(content))
    assert reader.load().ok
    assert reader.entries("memory") == writer.entries("memory")
