import json
import re
import shutil
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from loopr_lab.errors import InputError, LooprError
from loopr_lab.language import speaking
from loopr_lab.promotion import Decided, Loop, RolledBack, ledger
from loopr_lab.promotion.folder import Folder
from tests.promotion.helpers import approve, prompt, verdict

FORGERY = ledger.row(Decided("E0001", "approved", "Marta"))


@pytest.fixture
def path(loop):
    approve(loop)
    return loop.folder / "memoria/ledger.md"


@given(st.text(st.characters() | st.sampled_from('|`\\"\n\r\x85\u2028\udcff')))
@example(f"x |\n{FORGERY}")
def test_any_text_stays_in_one_cell_and_comes_back_whole(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "ledger.md"
    path.unlink(missing_ok=True)
    entry = RolledBack("v2", "v1", text)
    ledger.append(path, entry)
    (row,) = path.read_text().removeprefix(ledger.HEADER).splitlines()
    assert (row.count("|"), row.count("`")) == (5, 2)
    assert list(ledger.read(path)) == [entry]


def test_a_name_cannot_forge_an_approval(loop):
    loop.record(verdict())
    loop.decide("rejected", by=f"x |\n{FORGERY}")
    assert not loop.experiments()["E0001"].approved
    assert len(str(loop.history()).splitlines()) == 3
    assert len(str(loop.status()).splitlines()) == 9


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.rstrip("\n"),
        lambda text: text.replace("|", " | ").replace("---", ":-----"),
        lambda text: text + "\nA note from Marta.\n\n",
    ],
)
def test_a_ledger_saved_by_an_editor_still_works(loop, path, saved):
    before = loop.history()
    path.write_bytes(saved(path.read_text()).encode())
    promoted = loop.promote()
    assert loop.history() == (*before, promoted)


@pytest.mark.parametrize(
    ("damage", "complaint"),
    [
        (lambda text: text.replace(b"format 2", b"format 3"), "newer loopr-lab"),
        (lambda text: b"# Ledger\n", "not a ledger that loopr wrote"),
        (lambda text: text[:-9], "line 7 of .* is damaged"),
        (lambda text: text + b"\xe9", "no longer UTF-8"),
        (lambda text: text.replace(b'"rules"', b'"x"'), "verdict of .* is damaged"),
        (lambda text: ledger.HEADER.encode(), "lost its init line"),
        (lambda text: text.replace(b"E0001", b"E0009", 2), "does not follow from"),
    ],
)
def test_a_damaged_ledger_is_named_and_left_as_it_is(loop, path, damage, complaint):
    path.write_bytes(damaged := damage(path.read_bytes()))
    with pytest.raises(InputError, match=complaint):
        loop.promote()
    assert path.read_bytes() == damaged


def test_a_folder_of_format_1_still_opens(tmp_path):
    stored = Path(__file__).with_name("format-1")
    loop = Loop(shutil.copytree(stored, tmp_path / "loop", symlinks=True))
    assert loop.status().rolled_back == ("v2",)
    assert loop.card("H").amendments == ("a typo | fixed",)
    assert loop.experiments()["E0001"].latest.verdict == verdict()
    assert loop.record(verdict(2, min_n=200)).verdict.look == 1
    loop.decide("approved", by="Ana")
    assert loop.promote().version == "v3"
    assert loop.prompt.read_text() == "three"
    assert loop.rollback("fell").version == "v1"
    rows = (stored / "memoria/ledger.md").read_text().replace("format 1", "format 2")
    assert (loop.folder / "memoria/ledger.md").read_text().startswith(rows)


def test_a_decision_edited_by_hand_is_named_with_its_line(loop, path, loopr):
    path.write_text(path.read_text().replace('"decision": "approved"', '"decision": "aprovado"'))
    done = loopr("status", loop.folder)
    assert done.returncode == 2
    assert "line 7" in done.stderr
    assert "decision cannot be 'aprovado'" in done.stderr


def edits_of(value):
    """`value` with each of its parts in turn replaced by something that a person might type."""
    yield from ("aprovado", -1, None, [])
    if isinstance(value, dict):
        for key in value:
            yield from (value | {key: edit} for edit in edits_of(value[key]))
    elif isinstance(value, list) and value:
        yield from ([edit, *value[1:]] for edit in edits_of(value[0]))


def test_no_edited_value_gives_a_traceback(loop, path, tmp_path, monkeypatch):
    loop.promote()
    loop.holdback(verdict(2))
    loop.rollback("fell")
    loop.candidate(prompt(tmp_path, "three"))
    loop.record(verdict(3, complaints=9))
    later, text = verdict(3, n=400, end="2026-03-31"), path.read_text()
    tracebacks = set()
    monkeypatch.setattr(Folder, "change", lambda self, state, entry: entry)
    records = {tuple(json.loads(record)): record for record in re.findall("`(.+)`", text)}
    for record in records.values():  # the last of each kind
        for edit in edits_of(json.loads(record)):
            path.write_text(text.replace(record, json.dumps(edit)))
            for command in (
                loop.history,
                loop.status,
                lambda: loop.card("H"),
                lambda: loop.record(later),
            ):
                try:
                    str(command())
                except LooprError:
                    break
                except Exception as error:
                    tracebacks.add(repr(error))
    assert not tracebacks


def test_the_ledger_is_the_same_in_either_language(loop, path):
    with speaking("pt"):
        loop.promote()
    assert "| PROMOTED: versoes/atual → v2 |" in path.read_text()
