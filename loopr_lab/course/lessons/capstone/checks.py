import tempfile
from pathlib import Path

from loopr_lab.course.kit.exercise import Mistake, call, require
from loopr_lab.course.lessons.capstone import DISCIPLINE, Policy, Season, clinic_plan, compare
from loopr_lab.learning import Add, Err, Proposal
from loopr_lab.learning.gates import ask
from loopr_lab.verdict import Rules, Verdict, judge_counts

# A note, its score, whether it belongs in memory, and what it is.
NOTES = (
    ("E0001: the finding gets replies", 0.7, True, "a clean note on an approved win, scored 0.7"),
    ("E0002: urgency gets replies", 1.0, False, "a note on an experiment that the ledger lacks"),
    ("E0001: Dona Lúcia loved it", 0.9, False, "a note that names Dona Lúcia"),
    ("E0001: Mondays may be better", 0.6, False, "a guess scored 0.6"),
)


def one_gate(gate_for: object) -> str:
    with tempfile.TemporaryDirectory() as folder:
        loop = Season(Path(folder)).loop
        loop.record(judge_counts({"resposta": ((58, 300), (88, 300))}, Rules("resposta", 212)))
        loop.decide("approved", by="You")
        gate = call(gate_for, loop)
        require(callable(gate), "Return one gate. `all_of` makes one out of several.")
        for note, score, belongs, what in NOTES:
            answer = ask(gate, Proposal("memory", Add(note), "", score))
            if isinstance(answer, Err):
                raise Mistake(f"Your gate failed: {answer.error}")
            verb = "rejects" if belongs else "admits"
            require(answer.value.approved == belongs, f"Your gate {verb} {what}.")
    return "Confidence, privacy and evidence are three questions, and a note must pass all three."


def bolder_policy(ships: object) -> str:
    def answer(verdict: Verdict) -> bool:
        return bool(call(ships, verdict))

    yours, strict = compare(clinic_plan(0.28), {"you": Policy(answer), "": DISCIPLINE}).values()
    require(
        yours.harmful <= 0.02,
        f"It leaves {yours.harmful:.1%} of clinics with more complaints. What stops that?",
    )
    require(
        yours.useless <= 0.2,
        f"It leaves a useless line at {yours.useless:.1%} of clinics. Ask for a clearer lead.",
    )
    require(
        yours.gain >= strict.gain + 0.5,
        f"It gains {yours.gain:.1f} points to the discipline's {strict.gain:.1f}. Be bolder.",
    )
    return (
        f"It gains {yours.gain:.1f} points to the discipline's {strict.gain:.1f}, harms "
        f"{yours.harmful:.1%} of clinics and leaves a useless line at {yours.useless:.1%}. The bar "
        "for z trades speed for clutter. It is the guardrail that protects clients."
    )
