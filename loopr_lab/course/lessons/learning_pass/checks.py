from unittest.mock import patch

from loopr_lab.course.kit.exercise import Mistake, call, expect, number, require
from loopr_lab.course.lessons.memory_store.story import PROPOSALS, review_with
from loopr_lab.learning import (
    Add,
    Err,
    FakeFs,
    GateDecision,
    MemoryStore,
    Ok,
    Proposal,
    Remove,
    Replace,
    Review,
)
from loopr_lab.learning.proposal import Op
from loopr_lab.verdict.rules import whole_number


def settings(threshold: object, budget: object) -> str:
    bar, room = number(threshold), whole_number(number(budget), "The budget")
    review = review_with(bar, room)
    rejected = [refusal.proposal for refusal in review.rejected]
    for proposal in PROPOSALS:
        kind, score = proposal.rationale, proposal.score
        if kind == "hunch":
            require(proposal in rejected, f"The gate approves the hunch scored {score}.")
        else:
            require(proposal not in rejected, f"The gate rejects the fact scored {score}.")
    require(
        not review.failed, f"The gate is right, and {len(review.failed)} failed for lack of room."
    )
    require(review_with(bar, room - 1).failed, "That works, and so does a smaller budget.")
    return "The threshold emptied `rejected` of facts and the budget emptied `failed`: two fixes."


def reinforce(function: object) -> str:
    store = MemoryStore(FakeFs(), "/agent")
    with patch.object(store, "apply", wraps=store.apply) as writes:
        results = call(function, store)
    require(
        isinstance(results, list | tuple) and len(results) == 2,
        "Return the results of both passes, as a pair.",
    )
    for result in results:
        if isinstance(result, Err):
            raise Mistake(f"A pass failed: {result.error}")
        review = expect(getattr(result, "value", result), Review, "the results of two passes")
        require(len(review.applied) == 1, f"Each pass must apply exactly one proposal: {review}")
    require(
        writes.call_count == 2,
        f"Run two passes on the store that you are given: it got {writes.call_count} of 2 writes.",
    )
    require(len(store.entries("memory")) == 1, "Propose the very same content both times.")
    return "Applied twice and stored once. The pass has no duplicate check; the store's does it."


def banned_word(gate: object) -> str:
    cases: list[tuple[Op, bool]] = [
        (Add("Closed on Sundays"), True),
        (Add("The password is tulip42"), False),
        (Add("Wi-Fi PASSWORD: tulip42"), False),
        (Replace("Sundays", "The password is tulip42"), False),
        (Replace("password", "Ask the front desk"), True),
        (Remove("password"), True),
    ]
    for op, allowed in cases:
        match call(gate, Proposal("memory", op, "observed", 0.9)):
            case Ok(GateDecision(approved, reason)):
                verb = "approve" if allowed else "refuse"
                require(approved is allowed, f"Your gate must {verb} `{op}`.")
                require("tulip42" not in str(reason), "Your reason repeats the secret into a log.")
                require(allowed or reason, "Say why you refuse, so that someone can act on it.")
            case _:
                raise Mistake(
                    "Return `Ok(GateDecision(...))`, also for a no. `Err` stops the pass."
                )
    return "A new policy, and not one line of `review_and_learn` changed."
