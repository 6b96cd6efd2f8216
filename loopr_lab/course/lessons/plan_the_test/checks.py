import math
from pathlib import Path

from loopr_lab.course.kit.exercise import Mistake, NotAttempted, call, expect, number, require
from loopr_lab.course.lessons.plan_the_test.story import WEEKLY, arms_in
from loopr_lab.git import GitError
from loopr_lab.language import _
from loopr_lab.numbers import whole_number
from loopr_lab.verdict import breach_chance, check_plan, least_tolerance, minimum_n, read_plan
from loopr_lab.verdict.planning.chances import peeking_wins

TESTS = 3000
SCHEDULES = (
    (0.5, [1]),
    (0.2, [12]),
    (0.2, list(range(1, 13))),
    (0.3, [2, 4, 6, 8]),
    (0.2, list(range(17, 23))),
    (0.01, [1, 2, 3]),
)
FAR_ABOVE = 3  # times the floor


def smallest_target(answer: object) -> str:
    baseline, rows = 0.2, 6 * WEEKLY // 2
    target = number(answer)
    require(baseline < target < 1, _("The target is a rate above the baseline: 25% is 0.25."))
    require(math.isclose(target, round(target, 2)), _("Give a whole percentage, like 0.25."))
    needed = minimum_n(baseline, target)
    require(
        needed <= rows,
        _("That needs {n:,} rows an arm, and six weeks give each arm {rows}.", n=needed, rows=rows),
    )
    require(
        minimum_n(baseline, target - 0.01) > rows,
        _("That fits in six weeks, and so does {less:.0%}.", less=target - 0.01),
    )
    return _("It needs {n} rows an arm. A short test can only find a very large gain.", n=needed)


def sharp_guardrail(rows: object, allowed: object) -> str:
    n, tolerance = whole_number(number(rows), "`n`"), number(allowed)
    require(1 <= n <= 1500, _("The clinic can wait for 1 to 1,500 rows an arm, not {n:,}.", n=n))
    require(0 <= tolerance < 1, _("A tolerance is a fraction: one percentage point is 0.01."))
    alarm = breach_chance(0.01, n, 0.01, n, tolerance)
    miss = 1 - breach_chance(0.01, n, 0.02, n, tolerance)
    errors = _("False alarms are {alarm:.1%} and misses {miss:.1%}.", alarm=alarm, miss=miss) + " "
    require(alarm <= 0.1 or miss <= 0.25, errors + _("Both are too high, so add rows."))
    require(alarm <= 0.1, errors + _("Loosen the tolerance, or add rows."))
    require(miss <= 0.25, errors + _("Tighten the tolerance, and add rows if false alarms return."))
    return errors + _("The price is {weeks} weeks of messages.", weeks=math.ceil(2 * n / WEEKLY))


def simulate_peeking(function: object) -> str:
    for rate, looks in SCHEDULES:
        got = number(call(function, rate, looks, TESTS))
        right = peeking_wins(rate, arms_in(looks))[-1]
        luck = 4.5 * math.sqrt(right * (1 - right) / TESTS) + 2 / TESTS
        require(
            abs(got - right) <= luck,
            _(
                "For `{given}` you get {got:.3f}, and the package gets {right:.3f}. Add rows every "
                "week, look only in the weeks listed, and count a test once, and only if B leads.",
                given=f"rate={rate}, looks={looks}",
                got=got,
                right=right,
            ),
        )
    return _("Your simulation agrees with the package on all six schedules.")


def commit_your_plan(answer: object) -> str:
    folder = expect(Path(answer) if isinstance(answer, str) else answer, Path, _("a folder"))
    if not (folder / "hipotese.md").exists():
        require(folder.is_dir(), _("There is no folder `{folder}`.", folder=folder))
        raise NotAttempted
    plan = read_plan(folder)
    require(plan.hypothesis.strip(), _("The plan needs a hypothesis, which says what B changes."))
    if plan.baseline is None or plan.target is None:
        raise Mistake(_("The plan needs a baseline and a target, to justify its minimum N."))
    n, split = plan.rules.min_n, plan.rules.split
    needed = minimum_n(plan.baseline, plan.target, split, spread=plan.spread, paired=plan.paired)
    require(n >= needed, _("That target needs a minimum N of {needed:,}.", needed=needed))
    for guard in plan.rules.guards:
        require(
            guard.column in plan.base_rates,
            _("Give the base rate of `{column}`, so that its floor is known.", column=guard.column),
        )
        rate, spread = plan.base_rates[guard.column], plan.spreads.get(guard.column)
        allowed, floor = abs(guard.limit(rate)), least_tolerance(rate, n, spread)
        sizes = _(
            "`{column}` may get worse by {allowed:.3g}, and its floor is {floor:.3g}.",
            column=guard.column,
            allowed=allowed,
            floor=floor,
        )
        require(allowed >= floor, f"{sizes} " + _("Luck alone will often fail it."))
        doubling = abs(rate) if spread else min(rate, 1 - rate)
        catches_harm = allowed <= max(FAR_ABOVE * floor, doubling)
        require(catches_harm, f"{sizes} " + _("That would let even gross harm through."))
    try:
        check_plan(folder)
    except GitError:
        raise Mistake(_("The plan is written, but not committed: call `commit`.")) from None
    return _("Your plan came first, and asks for at least {n:,} rows an arm.", n=n)
