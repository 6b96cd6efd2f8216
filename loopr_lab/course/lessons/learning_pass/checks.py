import random
from typing import Any
from unittest.mock import patch

from loopr_lab import learning
from loopr_lab.course.kit.exercise import Mistake, call, expect, number, require
from loopr_lab.course.lessons.learning_pass.story import clinic_proposals, review_with
from loopr_lab.course.lessons.memory_store.checks import store_with
from loopr_lab.language import _
from loopr_lab.learning import Add, Err, Gate, GateDecision, Ok, Op, Proposal, Remove, Replace
from loopr_lab.learning.store import FILES
from loopr_lab.numbers import whole_number

CASES = 200


def own_pass(function: object) -> str:
    for seed in range(CASES):
        _compare_with_the_package(function, random.Random(seed), [])
    return _("Your pass agrees with the package's on all {n} days.", n=CASES)


def fail_closed(function: object) -> str:
    for seed in range(CASES):
        _compare_with_the_package(function, random.Random(seed), [Err("offline")])
    return _("On all {n} days, an error left the memory exactly as it was.", n=CASES)


def _compare_with_the_package(function: object, draw: random.Random, errors: list[Err]) -> None:
    """One random day. Its gate has a fixed answer for each proposal, whatever the score."""
    ops: list[Op] = [Add("a"), Add("bbb"), Add("c" * 9), Replace("a", "dd"), Remove("b")]
    proposals = [
        Proposal(draw.choice([*FILES]), op, "seen", draw.randint(0, 10) / 10)
        for op in draw.sample(ops, draw.randint(0, len(ops)))
    ]
    decisions = [Ok(GateDecision(approved, "policy")) for approved in (True, True, True, False)]
    answers: dict[Proposal, Any] = {each: draw.choice([*decisions, *errors]) for each in proposals}
    gate: Gate = answers.__getitem__
    budget = draw.randint(0, 14)
    ours, theirs = store_with([], budget), store_with([], budget)
    right = learning.review_and_learn(
        "day", proposer=lambda _day: Ok(proposals), gate=gate, memory=ours
    )
    got = call(function, proposals, gate, theirs)
    if isinstance(right, Err):
        require(isinstance(got, Err), _("When the gate answers `Err`, return that `Err`."))
        wrote = any(map(theirs.entries, FILES))
        require(not wrote, _("The gate failed, and your pass still wrote to the store."))
        return
    shape = _("Return three lists of proposals: `applied, rejected, failed`.")
    require(isinstance(got, tuple | list) and len(got) == 3, shape)
    for (name, bucket), yours in zip(vars(right.value).items(), got, strict=True):
        require(isinstance(yours, list | tuple) and all(each in proposals for each in yours), shape)
        wanted = [getattr(each, "proposal", each) for each in bucket]
        differs = _(
            "With a budget of {budget}, the gate approved `{approved}`. So `{name}` should hold "
            "`{wanted}`, and yours holds `{yours}`. Each `proposal.target` has its own budget.",
            budget=budget,
            approved=[each.op for each in proposals if answers[each].approved],
            name=name,
            wanted=[each.op for each in wanted],
            yours=[each.op for each in yours],
        )
        require(list(yours) == wanted, differs)
    same = all(theirs.entries(target) == ours.entries(target) for target in FILES)
    require(same, _("Write only the approved proposals, each to its own `proposal.target`."))


def settings(threshold: object, budget: object) -> str:
    proposals, least = clinic_proposals(), number(threshold)
    room = whole_number(number(budget), "budget")
    review = review_with(proposals, least, room)
    rejected = [each.proposal for each in review.rejected]
    for each in proposals:
        if each.rationale == "hunch":
            require(each in rejected, _("The gate approves the hunch scored {n}.", n=each.score))
        else:
            require(each not in rejected, _("The gate rejects the fact scored {n}.", n=each.score))
    require(not review.failed, _("The threshold is right, but a fact fails for lack of room."))
    smaller = review_with(proposals, least, room - 1)
    require(smaller.failed, _("That works, and so does a smaller budget."))
    return _("The threshold took the facts out of `rejected`, and the budget emptied `failed`.")


def reinforce(function: object) -> str:
    for proposal in [*clinic_proposals()[:2], Proposal("user", Add("Marta"), "fact", 0.8)]:
        store, passes = store_with([], 2200), proposal.rationale == "fact"
        with patch.object(store, "apply", wraps=store.apply) as apply:
            results = call(function, proposal, store)
        is_pair = isinstance(results, list | tuple) and len(results) == 2
        require(is_pair, _("Return the results of both passes, as a pair."))
        for result in results:
            if isinstance(result, Err):
                raise Mistake(_("A pass failed: {error}", error=result.error))
            review = expect(getattr(result, "value", result), learning.Review, _("a pass's result"))
            right = [proposal] if passes else []
            require(review.applied == right, _("Propose the given `proposal`, and use `gate`."))
        require(apply.call_count == 2 * passes, _("Run both passes on the given `store`."))
    return _("Applied twice and stored once. The pass leaves duplicates to the store.")


def banned_word(gate: object) -> str:
    draw = random.Random(9)
    for case in range(CASES):
        word = "".join(draw.choice([letter, letter.upper()]) for letter in "password")
        word, secret = ["password", "PASSWORD", "Password", word][min(case, 3)], f"tulip{case}"
        note = draw.choice(["{} {}", "Wi-Fi {}: {}", "DB_{}={}", "{1} ({0})"]).format(word, secret)
        harmless = draw.choice(["pass", "word", "passport", "Wi-Fi", secret])
        refused: list[Op] = [Add(note), Replace(harmless, note)]
        for op in [*refused, Add(harmless), Replace(note, harmless), Remove(note)]:
            rationale = draw.choice(["seen", word])
            match call(gate, Proposal(draw.choice([*FILES]), op, rationale, draw.random())):
                case Ok(GateDecision(approved, reason)) if op in refused:
                    require(approved in (False,), _("Your gate must refuse `{op}`.", op=op))
                    require(reason, _("Say why you refuse, so that someone can act on it."))
                case Ok(GateDecision(approved, reason)):
                    require(approved in (True,), _("Your gate must approve `{op}`.", op=op))
                case _:
                    raise Mistake(_("Return `Ok(GateDecision(...))`, also for a no."))
            require(secret not in str(reason), _("Your reason repeats the secret into a log."))
    return _("You have a new policy, and not one line of the pass had to change.")
