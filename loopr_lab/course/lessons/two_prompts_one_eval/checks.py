import math
import random
from collections.abc import Iterator, Sequence
from statistics import variance

from loopr_lab.course.kit.exercise import call, expect, number, require
from loopr_lab.files import fold
from loopr_lab.language import _
from loopr_lab.verdict import Comparison, Mean, Verdict, compare, minimum_n

EVALS = 60
SWE_BENCH_CASES, SWE_BENCH_T = 500, 3.1995
FEWEST_CASES = 20
PRACTICE_FILE = (60, {"old", "new"})  # its cases and its arms
PRACTICE_MEASURES = {"score": "higher", "tokens": "lower"}


def paired_by_hand(function: object) -> str:
    for a, b in _made_up_evals():
        differences = _summary([new - old for old, new in zip(a, b, strict=True)])
        right = compare(Comparison(_summary(a), _summary(b), differences)).statistic
        got = number(call(function, a, b))
        require(
            abs(right) < 0.01 or not math.isclose(got, -right, abs_tol=0.005),
            _("The sign is the wrong way round: a difference is B's score minus A's."),
        )
        require(
            abs(right) < 0.01 or not math.isclose(got, right * math.sqrt(len(a) / (len(a) - 1))),
            _("Nearly. Use `stdev`, which divides by n − 1, or give NumPy's `std` `ddof=1`."),
        )
        require(
            math.isclose(got, right, abs_tol=0.005),
            _(
                "For `{scores}` you get {got:.3f}, and t is {right:.3f}. Take the differences "
                "first, and then their mean and their standard error.",
                scores=f"a={a}, b={b}",
                got=got,
                right=right,
            ),
        )
    return _("Your paired test and the package's agree on all {n} evals.", n=EVALS)


def cost_guardrail(answer: object) -> str:
    verdict = _paired_verdict(answer)
    require(
        round(verdict.z, 4) == SWE_BENCH_T and verdict.rules.min_n <= SWE_BENCH_CASES,
        _("Judge the whole of `swe_bench` on `solved`, with a minimum N of 500."),
    )
    require(verdict.rules.metric.better == "higher", _("More solved cases are better, not fewer."))
    costs = [guard for guard in verdict.guards if fold(guard.rule.column) == "cost"]
    require(costs, _("Add a guardrail on `cost`."))
    guard = costs[0]
    require(guard.sign > 0, _("A cost is better when it is lower."))
    require(
        math.isclose(allowed := guard.limit / (guard.observed.a.value or 1), 0.5),
        _(
            "Your guardrail lets B cost {allowed:.0%} more than A, not 50%. "
            "Without an `x`, a tolerance is a number of dollars, even if it has a % sign.",
            allowed=allowed,
        ),
    )
    return _(
        "`{outcome}`. B's gain is real, but it costs {ratio:.1f} times as much as A.",
        outcome=verdict.outcome,
        ratio=guard.ratio,
    )


def plan_the_cases(answer: object) -> str:
    given, needed = number(answer), minimum_n(3.3, 3.5, spread=0.9, paired=True)
    require(given >= needed / 2, _("That is too few. Five runs of a question are still one case."))
    require(
        given == needed,
        _("That is not it. Ask `minimum_n` for a paired test, and count questions, not runs."),
    )
    return _("It takes {n} questions, and so {runs:,} runs in all.", n=needed, runs=2 * 5 * needed)


def judge_your_eval(answer: object) -> str:
    verdict = _paired_verdict(answer)
    cases = verdict.metric.a.n
    require(
        cases >= FEWEST_CASES,
        _("The unit has only {n} different values. Is it the column that names the case?", n=cases),
    )
    require(
        verdict.rules.min_n >= FEWEST_CASES,
        _("A minimum N under {n} would allow a verdict on almost nothing.", n=FEWEST_CASES),
    )
    require(verdict.guards, _("Add a guardrail, on the cost, the tokens or the time."))
    require(
        round(verdict.z, 4) != SWE_BENCH_T,
        _("That is the SWE-bench file again. Judge the practice file, or one of your own."),
    )
    rules = verdict.rules
    if (cases, {fold(rules.a or ""), fold(rules.b or "")}) == PRACTICE_FILE:
        require(
            fold(rules.a or "") == "old",
            _("A is the prompt in use, `old`, and B is the candidate, `new`."),
        )
        used = {fold(guard.column): guard.better for guard in rules.guards}
        used[fold(rules.metric.column)] = rules.metric.better
        require(
            used.items() <= PRACTICE_MEASURES.items(),
            _("This file measures `score`, where higher is better, and `tokens`, where lower is."),
        )
    return _(
        "`{outcome}`, on {n:,} cases. Read the gain's interval to see what is still possible.",
        outcome=verdict.outcome,
        n=cases,
    )


def _paired_verdict(answer: object) -> Verdict:
    verdict = expect(answer, Verdict, _("the verdict that `judge` returns"))
    require(verdict.paired, _("This test is not paired. Give the case's column as the `unit`."))
    return verdict


def _made_up_evals() -> Iterator[tuple[list[int], list[int]]]:
    """Passes and failures, and marks up to 5, from the smallest eval to the largest."""
    dice = random.Random(1)
    for cases in range(4, 4 + EVALS):
        top = 5 if cases % 2 == 0 else 1
        a, b = ([dice.randint(0, top) for _case in range(cases)] for _arm in "AB")
        yield [*a, 0, 1], [*b, 1, 1]  # so that the differences are never all alike


def _summary(scores: Sequence[int]) -> Mean:
    return Mean(sum(scores), len(scores), variance(scores))
