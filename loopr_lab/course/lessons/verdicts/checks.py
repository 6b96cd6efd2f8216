import math

from loopr_lab.course.kit.exercise import Mistake, call, expect, number, require
from loopr_lab.files import fold
from loopr_lab.verdict import Outcome, Rules, Verdict, judge_counts
from loopr_lab.verdict.rules import whole_number
from loopr_lab.verdict.stats import z_score

E0002 = Rules("resposta", 212, ["reclamou:0.01", "optout:0.005"], "2026-05-04", "2026-07-26")


def z_by_hand(function: object) -> str:
    for counts in ((58, 300, 89, 300), (30, 100, 50, 250)):
        got, right = number(call(function, *counts)), z_score(*counts)
        if math.isclose(got, -right, abs_tol=0.005):
            raise Mistake("The sign is the wrong way round: z is negative when B's rate is lower.")
        require(
            math.isclose(got, right, abs_tol=0.005),
            f"For `{counts}` you get {got:.2f}, and z is {right:.2f}. "
            "Subtract the rates (0.2, not 20 or a count), and divide all of that by the "
            "standard error of these arms.",
        )
    return "That is the z-test that the package runs. Its full name: pooled, two-proportion."


def redo_e0002(answer: object) -> str:
    verdict = expect(answer, Verdict, "the verdict that `judge` returns")
    rules = verdict.rules
    require(fold(str(rules.metric)) == "resposta", "The test metric is still `resposta`.")
    require(
        (rules.start, rules.end) == (E0002.start, E0002.end),
        f"Your window is {rules.start} to {rules.end}; E0002 ran {E0002.start} to {E0002.end}.",
    )
    require(rules.min_n == E0002.min_n, f"The minimum N is {E0002.min_n}, not {rules.min_n}.")
    tolerances = {fold(guard.column): guard.tolerance for guard in rules.guards}
    for guard in E0002.guards:
        require(guard.column in tolerances, f"The guardrail `{guard.column}` is missing.")
        require(
            tolerances[guard.column] == guard.tolerance,
            f"Your tolerance lets `{guard.column}` rise by {100 * tolerances[guard.column]:g} "
            f"points, and the clinic allowed {100 * guard.tolerance:g}.",
        )
    require(
        verdict.outcome is Outcome.B_GANHOU and round(verdict.z, 4) == 2.8543,
        f"You get {verdict.outcome} with z = {verdict.z:.4f}. Did you judge the whole file?",
    )
    return f"{verdict.outcome} with z = {verdict.z:.4f}: a smaller gain, and no guardrail broken."


def most_complaints(answer: object) -> str:
    def wins(complaints: int) -> bool:
        counts = {"resposta": ((58, 300), (89, 300)), "reclamou": ((1, 300), (complaints, 300))}
        verdict = judge_counts(counts, Rules("resposta", 166, ["reclamou:0.01"]))
        return verdict.outcome is Outcome.B_GANHOU

    count = whole_number(number(answer), "The count")
    require(0 <= count <= 300, "Give a count of complaints, from 0 to 300.")
    require(wins(count), f"With {count}, B is {(count - 1) / 300:.4f} worse, which is past 0.01.")
    require(not wins(count + 1), f"{count} wins, and so does {count + 1}.")
    return "Exactly at the tolerance passes. B had 6, so E0001 fails the looser tolerance too."
