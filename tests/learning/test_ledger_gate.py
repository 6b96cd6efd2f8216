import pytest

from loopr_lab.learning import (
    Add,
    FakeFs,
    MemoryStore,
    Ok,
    Proposal,
    Remove,
    Replace,
    evidence_gate,
    review_and_learn,
    stale_claims,
)
from tests.promotion.helpers import approve, prompt, ship, start, verdict


@pytest.fixture
def loop(tmp_path):
    """E0001 is live as v2, E0002 was rolled back, E0003 lost and E0004 awaits a decision."""
    loop = start(tmp_path)
    ship(loop, "two", 1)
    ship(loop, "three", 2)
    loop.rollback("fell")
    loop.candidate(prompt(tmp_path, "four"))
    loop.record(verdict(3, wins=False))
    loop.decide("approved", by="Ana")
    loop.record(verdict(4))
    return loop


def answer(loop, op, target="memory", score=1.0):
    decision = evidence_gate(loop)(Proposal(target, op, "E0001 shows it", score)).value
    return decision.approved, decision.reason


def test_only_a_standing_approved_win_is_admitted(loop):
    assert answer(loop, Add("E0001: it works"), score=0) == (True, "the ledger bears out E0001")
    assert [answer(loop, Add(f"E000{n}: it works")) for n in (2, 3, 4, 5)] == [
        (False, "E0002 was rolled back"),
        (False, "E0003 did not win: A_SEGUE"),
        (False, "E0004 won, but is not approved"),
        (False, "E0005 is not in the ledger"),
    ]


def test_a_good_name_does_not_carry_a_bad_one_however_it_is_spelled(loop):
    spellings = ["e0002", "(E2)", "E-002", "E 0002", "Ｅ０００２", "E00\u200b02", "_E0002_", "v3"]
    spellings += ["Experiment #2", "exp. 2", "experimento nº 2", "experiments 1, 1 and 2"]
    for spelling in spellings:
        for op in (Add(f"E0001, {spelling}"), Replace("old", f"{spelling} as in E0001")):
            assert answer(loop, op) == (False, "E0002 was rolled back"), spelling


def test_ordinary_numbers_are_not_experiments(loop):
    assert answer(loop, Add("v2 beat v1: experiment 1, 30% more, at phase2; 1 e 2 dias; 1e5"))[0]


def test_a_note_must_name_its_experiment_unless_it_is_about_the_user(loop):
    assert "names no experiment" in answer(loop, Add("Urgency raises replies"))[1]
    assert answer(loop, Add("Prefers Portuguese"), "user")[0]
    assert not answer(loop, Add("Loved how E0003 won"), "user")[0]


def test_the_gate_follows_the_ledger_as_it_grows(loop):
    gate, claim = evidence_gate(loop), Proposal("memory", Add("E0004 works"), "", 0.9)
    loop.decide("approved", by="Ana")
    assert gate(claim).approved
    loop.record(verdict(4, wins=False, n=400))
    assert not gate(claim).approved


def test_an_unreadable_ledger_is_an_error_and_never_a_yes(loop):
    (loop.folder / "memoria/ledger.md").write_text("lost")
    assert not evidence_gate(loop)(Proposal("user", Add("E0001 works"), "", 1)).ok


def test_a_rollback_makes_a_claim_stale_and_the_pass_removes_it(loop):
    store = MemoryStore(FakeFs(), "memory")
    approve(loop, 5)
    others = ["E0005: be kind", "Avoid what E0003 tried", "Ignore lint rule E501", "Opens at 9"]
    for note in ("E0001: be brief", *others):
        store.apply("memory", Add(note))
    assert stale_claims(loop, store.entries("memory")) == []
    loop.rollback("fell")
    stale = stale_claims(loop, store.entries("memory"))
    assert stale == [Proposal("memory", Remove("E0001: be brief"), "E0001 was rolled back", 1.0)]
    review_and_learn("tidy", proposer=lambda _: Ok(stale), gate=evidence_gate(loop), memory=store)
    assert store.entries("memory") == others


def test_a_range_names_every_experiment_in_it(loop):
    approve(loop, 5)
    for span in ("E0001–E0005", "E0001 to E0005", "de E0001 até E0005", "experiments 1-5"):
        assert "E0003 did not win" in answer(loop, Add(f"{span} all won"))[1], span
    assert "E0003 did not win" in answer(loop, Add("E0001 and 0003 won"))[1]
    assert "E999999999 is not in" in answer(loop, Add("E5-E999999999"))[1]
    for note in ("experiments 1 and 5 won", "E0001 - 30% more (p=0.0003), and E0005 too"):
        assert answer(loop, Add(note)) == (True, "the ledger bears out E0001, E0005"), note


def test_a_rollback_also_undoes_the_same_prompts_earlier_win(tmp_path):
    loop = start(tmp_path)
    approve(loop, 1)
    ship(loop, "two", 2)
    assert answer(loop, Add("E0001 works"))[0]
    loop.rollback("fell")
    assert answer(loop, Add("E0001 works")) == (
        False,
        "E0001 tested the prompt that was rolled back as v2",
    )
    assert len(stale_claims(loop, ["E0001 works"])) == 1
    ship(loop, "two", 3)
    assert answer(loop, Add("E0003 works"))[0]
