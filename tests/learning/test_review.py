import copy
from dataclasses import replace
from types import SimpleNamespace

import pytest

from loopr_lab.errors import InputError
from loopr_lab.learning import (
    Add,
    Err,
    FakeFs,
    GateDecision,
    MemoryStore,
    Ok,
    Proposal,
    RefusedProposal,
    Remove,
    Replace,
    Review,
    all_of,
    banned_terms_gate,
    review_and_learn,
    score_threshold_gate,
)

STRONG = Proposal("memory", Add("Builds offline"), "observed", 0.9)
WEAK = Proposal("memory", Add("Maybe tabs?"), "hunch", 0.4)
LONG = Proposal("user", Add("More than ten characters"), "observed", 0.95)


@pytest.fixture
def fs():
    return FakeFs()


@pytest.fixture
def learn(fs):
    def run(*proposals, summary="turn", **ports):
        defaults = {
            "proposer": lambda _: Ok(proposals),
            "gate": score_threshold_gate(),
            "memory": MemoryStore(fs, "/agent", user_char_limit=10),
        }
        return review_and_learn(summary, **(defaults | ports))

    return run


def crash(*_):
    raise TimeoutError


def test_the_three_buckets_stay_apart(learn, fs):
    result = learn(LONG, WEAK, STRONG)
    assert result.ok
    assert result.applied == result.value.applied == [STRONG]
    assert result.rejected == [RefusedProposal(WEAK, "score 0.4 < threshold 0.7")]
    assert [(it.proposal, "exceed the limit" in it.reason) for it in result.failed] == [
        (LONG, True)
    ]
    assert list(fs.files.values()) == [b"Builds offline"]
    assert copy.deepcopy(result) == result
    assert str(result.value).startswith("1 applied, 1 rejected, 1 failed\n  rejected: score 0.4")


def test_nothing_to_learn_is_a_success(learn):
    assert learn() == learn(summary=" \n", proposer=crash) == Ok(Review([], [], []))


def test_the_same_proposal_is_applied_twice_and_stored_once(learn, fs):
    assert learn(STRONG, STRONG).applied == [STRONG, STRONG]
    assert learn(STRONG).applied == [STRONG]
    assert list(fs.files.values()) == [b"Builds offline"]


@pytest.mark.parametrize(
    "malformed",
    [
        *[replace(STRONG, score=s) for s in [1.01, -0.1, float("nan"), "0.9", True, None]],
        *[replace(STRONG, target=target) for target in ["notes", None, []]],
        *[replace(STRONG, op=op) for op in ["add", Add(3), Replace(None, "a")]],
        replace(STRONG, rationale=None),
        {"target": "memory"},
    ],
)
def test_a_late_malformed_proposal_fails_the_pass_closed(learn, fs, malformed):
    assert "proposal 2 is malformed" in learn(STRONG, malformed).error
    assert fs.files == {}


@pytest.mark.parametrize(
    "proposer", [crash, lambda _: Err("down"), lambda _: [STRONG], lambda _: Ok(None)]
)
def test_a_proposer_error_fails_the_pass_closed(learn, fs, proposer):
    assert not learn(proposer=proposer).ok
    assert fs.files == {}


@pytest.mark.parametrize("wrap", [lambda gate: gate, all_of])
@pytest.mark.parametrize(
    "broken",
    [
        crash,
        lambda: Err("down"),
        lambda: True,
        lambda: Ok(True),
        lambda: Ok(GateDecision("no", "")),
    ],
)
def test_a_late_gate_error_fails_the_pass_closed(learn, fs, broken, wrap):
    def gate(proposal):
        return Ok(GateDecision(True, "fine")) if proposal == STRONG else broken()

    assert not learn(STRONG, WEAK, gate=wrap(gate)).ok
    assert fs.files == {}


def test_any_memory_will_do_and_one_that_raises_has_said_no(learn):
    assert learn(STRONG, memory=SimpleNamespace(apply=lambda *_: Ok(None))).applied == [STRONG]
    broken = SimpleNamespace(apply=crash)
    assert learn(STRONG, memory=broken).failed == [RefusedProposal(STRONG, "TimeoutError()")]


def test_the_threshold_itself_passes_and_a_near_miss_is_not_rounded():
    gate = score_threshold_gate()
    assert gate(replace(STRONG, score=0.7)).approved
    near_miss = gate(replace(STRONG, score=0.6999999)).value
    assert near_miss == GateDecision(False, "score 0.6999999 < threshold 0.7")
    with pytest.raises(InputError, match="from 0 to 1"):
        score_threshold_gate(70)


@pytest.mark.parametrize("terms", ["Senha X9", ["token", "senha x9"]])
@pytest.mark.parametrize(
    "op", [Add("a SENHA  x9!"), Add("sênha\nx9"), Add("sen\u200bha x9"), Replace("a", "senha x9")]
)
def test_a_banned_term_is_rejected_without_being_repeated(learn, terms, op):
    result = learn(replace(STRONG, op=op), STRONG, gate=banned_terms_gate(terms))
    assert [it.reason for it in result.rejected] == ["contains banned term"]
    assert result.applied == [STRONG]
    assert "x9" not in repr(result).lower()


def test_a_secret_can_be_taken_out_and_a_blank_term_is_refused():
    gate = banned_terms_gate(["secret"])
    for op in [Remove("secret"), Replace("secret", "see the vault")]:
        assert gate(replace(STRONG, op=op)).approved
    with pytest.raises(InputError, match="blank"):
        banned_terms_gate(["secret", " "])


def test_combined_gates_must_all_approve_and_the_first_refusal_is_the_reason(learn):
    gate = all_of(score_threshold_gate(), banned_terms_gate(["tabs", "ten"]))
    result = learn(STRONG, WEAK, LONG, gate=gate)
    assert result.applied == [STRONG]
    reasons = [it.reason for it in result.rejected]
    assert reasons == ["score 0.4 < threshold 0.7", "contains banned term"]
