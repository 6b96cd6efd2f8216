import math
import random
from collections.abc import Iterator

from loopr_lab.course.kit.exercise import Mistake, call, expect, number, require
from loopr_lab.course.lessons.verdicts.story import Arm, judge_arms
from loopr_lab.language import _
from loopr_lab.numbers import whole_number
from loopr_lab.verdict import RULES, Outcome, Rules, Verdict, z_score

E0002 = Rules("resposta", 212, ["reclamou:0.01", "optout:0.005"], "2026-05-04", "2026-07-26")
E0002_Z = 2.8543
TESTS = 500


def z_by_hand(function: object) -> str:
    for counts in ((58, 300, 89, 300), (30, 100, 50, 250), (4, 80, 27, 45), (9, 60, 9, 60)):
        got, right = number(call(function, *counts)), z_score(*counts)
        require(
            right == 0 or not math.isclose(got, -right, abs_tol=0.005),
            _("The sign is the wrong way round: z is negative when B's rate is lower."),
        )
        require(
            math.isclose(got, right, abs_tol=0.005),
            _(
                "For `{counts}` you get {got:.2f}, and z is {right:.2f}. Subtract the rates (0.2, "
                "not 20 or a count), and divide all of that by the standard error of these arms.",
                counts=counts,
                got=got,
                right=right,
            ),
        )
    return _("That is the very z-test that the package runs.")


def write_the_rule(function: object) -> str:
    for a, b, min_n, tolerance in _made_up_tests():
        got, right = call(function, a, b, min_n, tolerance), judge_arms(a, b, min_n, tolerance)
        require(
            isinstance(got, str) and got == right.outcome,
            _(
                "For `{test}` you return `{got!r}`, and the package says `{right}`. There, z is "
                "{z:.2f} and the rate of complaints changes by {rise:+.4f}.",
                test=f"a={a}, b={b}, min_n={min_n}, tolerance={tolerance}",
                got=got,
                right=right.outcome,
                z=right.z,
                rise=right.guards[0].observed.delta,
            ),
        )
    return _("Your rule and the package agree on all {tests} tests.", tests=TESTS)


def redo_e0002(answer: object) -> str:
    verdict = expect(answer, Verdict, _("the verdict that `judge` returns"))
    differences = verdict.rules.differences(E0002)
    for rule in ("metric", "min_n", "guards", "start", "end"):
        if values := differences.get(RULES[rule].flags[0]):
            wrong = _(
                "Check `{rule}`: you have `{values[0]}`, and the clinic had `{values[1]}`.",
                rule=rule,
                values=values,
            )
            raise Mistake(wrong)
    require(
        round(verdict.z, 4) == E0002_Z,
        _("You get z = {z:.4f}. Did you judge the whole file?", z=verdict.z),
    )
    return _(
        "`{outcome}`. Its gain is a little smaller than E0001's, but it broke no guardrail.",
        outcome=verdict.outcome,
    )


def most_complaints(answer: object) -> str:
    def wins(complaints: int) -> bool:
        verdict = judge_arms(Arm(300, 58, 1), Arm(300, 89, complaints), 166, 0.01)
        return verdict.outcome is Outcome.B_GANHOU

    count = whole_number(number(answer), _("The count"))
    require(0 <= count <= 300, _("Give a count of complaints, from 0 to 300."))
    require(
        wins(count),
        _("With {n}, B is {rise:.4f} worse, which is past 0.01.", n=count, rise=(count - 1) / 300),
    )
    require(not wins(count + 1), _("{n} wins, and so does {more}.", n=count, more=count + 1))
    return _("Exactly at the tolerance passes. B had 6, so E0001 fails the looser tolerance too.")


def _made_up_tests() -> Iterator[tuple[Arm, Arm, int, float]]:
    """Tests on both sides of each of the rule's edges, none of which hangs on rounding."""
    dice, made = random.Random(1), 0
    while made < TESTS:
        size, replies = dice.randrange(100, 600), dice.randint(30, 70)
        a, b = (
            Arm(size + dice.choice([0, size // 9]), yes, dice.randint(0, 6))
            for yes in (replies, replies + dice.choice([-1, 1, 1, 1]) * dice.randint(8, 28))
        )
        tolerance = dice.choice([0, 0.005, 0.01, 0.02])
        rise = b.complaints / b.rows - a.complaints / a.rows
        z = z_score(a.replies, a.rows, b.replies, b.rows)
        if abs(z - 1.96) > 0.005 and (rise == 0 or abs(rise - tolerance) > 1e-9):
            made += 1
            yield a, b, size + dice.choice([-50, 0, 0, 1]), tolerance
