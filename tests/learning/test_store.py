import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from loopr_lab.errors import InputError
from loopr_lab.learning import Add, DiskFs, MemoryStore, Remove, Replace, Usage, snapshot_of

NOTES = ["Reunião às 9", "Two lines,\nsee § 4"]
TEXT = "Reunião às 9\n§\nTwo lines,\nsee § 4"


def test_each_target_has_its_own_file_in_the_published_format(fs, store, memory_md):
    for note in NOTES:
        assert store.apply("memory", Add(f"  {note}\n")).ok
    assert store.apply("user", Add("Likes tea")).value == Usage(9, 1375)
    assert fs.read(memory_md) == TEXT.encode()
    assert fs.read(memory_md.with_name("USER.md")) == b"Likes tea"
    assert store.usage("memory") == Usage(len(TEXT), 2200)


def test_exactly_the_limit_fits_and_a_full_store_says_what_to_do(fs, memory_md):
    store = MemoryStore(fs, memory_md.parent, memory_char_limit=10)
    assert store.apply("memory", Add("ação")).ok
    assert store.apply("memory", Add("😀bc")).value == Usage(10, 10)
    assert store.apply("memory", Add("ação ")).ok
    assert store.apply("memory", Add("x")).error == (
        "MEMORY.md holds 10/10 characters, and this write would exceed the limit by 4: "
        "shorten it, or first Replace or Remove other entries"
    )
    assert not store.apply("memory", Replace("bc", "four")).ok
    assert store.entries("memory") == ["ação", "😀bc"]


@pytest.mark.parametrize(
    ("op", "expected"),
    [
        (Remove("test"), ["run tests first", "ship it"]),
        (Remove("first"), ["test", "ship it"]),
        (Replace("first", "lint"), ["test", "lint", "ship it"]),
        (Replace("first", "test"), ["test", "ship it"]),
    ],
)
def test_old_text_is_an_exact_entry_or_part_of_one(fs, store, memory_md, op, expected):
    fs.write(memory_md, "test\n§\nrun tests first\n§\nship it".encode())
    assert store.apply("memory", op).ok
    assert store.entries("memory") == expected


@pytest.mark.parametrize(
    ("op", "reason"),
    [
        *[(Add(text), "delimiter") for text in ["a\n§\nb", "a\n§", "§\nb", "§", "a\r § \rb"]],
        (Replace("one", "a\r\n§\r\nb"), "delimiter"),
        (Add(" \n"), "blank"),
        (Replace("one", ""), "use Remove"),
        (Remove(" "), "blank"),
        (Remove("note"), "2 entries"),
        (Remove("three"), "no entry"),
        (Add("a\0b"), "U+0000"),
        (Add("\ud83d"), "U+D83D"),
        (Add(None), "must be text"),
        ("add", "must be an Add"),
    ],
)
def test_a_refused_op_gives_its_reason_and_changes_nothing(fs, store, memory_md, op, reason):
    before = "note one\r\n§\r\nnote two\r\n".encode()
    fs.write(memory_md, before)
    assert reason in store.apply("memory", op).error
    assert fs.read(memory_md) == before


def test_bad_arguments_are_named(fs, store):
    assert "unknown target 'Memory'" in store.apply("Memory", Add("a")).error
    with pytest.raises(InputError, match="unknown target"):
        store.entries("notes")
    with pytest.raises(InputError, match="limit"):
        MemoryStore(fs, ".", user_char_limit=float("nan"))


def test_the_snapshot_is_frozen_until_the_next_load(store):
    store.apply("memory", Add("new"))
    store.entries("memory").clear()
    assert (store.entries("memory"), store.render_snapshot("memory")) == (["new"], "")
    store.load()
    store.apply("memory", Remove("new"))
    assert store.render_snapshot("memory") == "MEMORY.md (3/2200 characters)\nnew"


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.encode(),
        TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
        TEXT.replace("\n", "\r").encode(),
        TEXT.encode("utf-16"),
        TEXT.encode("cp1252"),
        "§\n\nReunião às 9 \n\n §\t\n§\nTwo lines,\nsee § 4\n§".encode(),
    ],
)
def test_a_hand_edit_loads_whole_and_survives_the_next_write(fs, store, memory_md, saved):
    fs.write(memory_md, saved)
    assert store.apply("memory", Add(NOTES[0])).ok
    assert (store.entries("memory"), fs.read(memory_md)) == (NOTES, saved)
    assert store.apply("memory", Add("new")).ok
    assert fs.read(memory_md) == f"{TEXT}\n§\nnew".encode()


def test_a_file_edited_past_its_limit_loads_whole_and_can_only_shrink(fs, memory_md):
    fs.write(memory_md, TEXT.encode())
    store = MemoryStore(fs, memory_md.parent, memory_char_limit=19)
    assert store.load().ok
    assert store.entries("memory") == NOTES
    assert not store.apply("memory", Add("x")).ok
    assert store.apply("memory", Replace("Two", "Two")).ok
    assert store.apply("memory", Remove("Two")).value == Usage(12, 19)


@pytest.mark.parametrize("op", [Remove("fact 3."), Replace("fact 3.", "a fact")])
@pytest.mark.parametrize(
    ("facts", "between"), [(301, "\n"), (301, " "), (4, "\n"), (9, "\r\n\r\n")]
)
@pytest.mark.parametrize("more", ["", "\n§\nA note that the agent added"])
def test_a_phrase_never_takes_a_hand_written_page_with_it(
    fs, store, memory_md, op, facts, between, more
):
    page = between.join(f"- This is fact {n}." for n in range(facts))
    fs.write(memory_md, (page + more).encode())
    assert "all of it would be lost" in store.apply("memory", op).error
    assert fs.read(memory_md) == (page + more).encode()
    assert store.apply("memory", Remove(page)).ok


def test_a_folder_s_snapshot_has_both_files(tmp_path):
    assert snapshot_of(tmp_path / "not yet") == ""
    (tmp_path / "USER.md").write_text("Likes tea")
    assert snapshot_of(tmp_path) == "USER.md (9/1375 characters)\nLikes tea"
    (tmp_path / "MEMORY.md").write_text("Closed")
    assert snapshot_of(tmp_path).startswith("MEMORY.md (6/2200 characters)\nClosed\n\nUSER.md")
    (tmp_path / "MEMORY.md").write_bytes(b"\x89PNG\0\0\0")
    with pytest.raises(InputError, match=r"MEMORY\.md"):
        snapshot_of(tmp_path)


@pytest.mark.parametrize("damaged", [b"\x89PNG\0\0\0", TEXT.encode() + b"\xff", b"a\x81\x8d"])
def test_an_unreadable_file_refuses_writes_and_is_left_alone(fs, store, memory_md, damaged):
    store.apply("user", Add("Likes tea"))
    fs.write(memory_md, damaged)
    assert "MEMORY.md" in store.load().error
    assert "Likes tea" in store.render_snapshot("user")
    assert "save it as UTF-8" in store.apply("memory", Add("new")).error
    assert fs.read(memory_md) == damaged


@pytest.mark.parametrize("method", ["read", "write", "lock"])
def test_a_failing_disk_is_reported_and_changes_nothing(fs, store, memory_md, monkeypatch, method):
    def fail(*_):
        raise PermissionError("not allowed")

    store.apply("memory", Add("old"))
    with monkeypatch.context() as patch:
        patch.setattr(fs, method, fail)
        assert store.apply("memory", Add("new")).error == "not allowed"
    assert (store.entries("memory"), fs.read(memory_md)) == (["old"], b"old")


def test_threads_lose_no_write(store):
    notes = [str(n) for n in range(40)]
    with ThreadPoolExecutor(4) as threads:
        assert all(threads.map(lambda note: store.apply("memory", Add(note)).ok, notes))
    store.load()
    assert sorted(store.entries("memory")) == sorted(notes)


WRITER = """
import sys
from loopr_lab.learning import Add, DiskFs, MemoryStore
store = MemoryStore(DiskFs(), sys.argv[1])
store.load()
print(flush=True)
name = input()
for n in range(100):
    assert store.apply("memory", Add(f"{name}{n}")).ok
"""


def test_two_processes_lose_no_write(tmp_path):
    command = [sys.executable, "-c", WRITER, tmp_path]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, **pipes) as a, subprocess.Popen(command, **pipes) as b:
        for writer in (a, b):
            writer.stdout.readline()
        for writer, name in [(a, b"a"), (b, b"b")]:
            writer.stdin.write(name)
            writer.stdin.close()
    assert (a.returncode, b.returncode) == (0, 0)
    store = MemoryStore(DiskFs(), tmp_path)
    store.load()
    assert set(store.entries("memory")) == {f"{name}{n}" for name in "ab" for n in range(100)}
