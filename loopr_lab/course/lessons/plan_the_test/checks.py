import math
from pathlib import Path

from loopr_lab.course.kit.exercise import NotAttempted, expect, number, require
from loopr_lab.files import read_text
from loopr_lab.verdict import minimum_n
from loopr_lab.verdict.planning.check import check_plan
from loopr_lab.verdict.planning.page import Page
from loopr_lab.verdict.planning.plan import least_tolerance, plan_path
from loopr_lab.verdict.rules import whole_number
from loopr_lab.verdict.stats import breach_chance


def smallest_target(answer: object) -> str:
    baseline, rows = 0.2, 6 * 25
    target = number(answer)
    require(baseline < target < 1, "The target is a rate above the baseline: 25% is 0.25.")
    require(math.isclose(target, round(target, 2)), "Give a whole percentage, like 0.25.")
    needed = minimum_n(baseline, target)
    require(
        needed <= rows,
        f"{target:.0%} needs {needed:,} rows in each arm, and six weeks give each arm {rows}.",
    )
    require(
        minimum_n(baseline, target - 0.01) > rows,
        f"{target:.0%} fits in six weeks, and so does {target - 0.01:.0%}.",
    )
    return f"It needs {needed} rows an arm. A short test can only look for a very large gain."


def sharp_guardrail(rows: object, allowed: object) -> str:
    n, tolerance = whole_number(number(rows), "`n`"), number(allowed)
    require(1 <= n <= 1500, f"The clinic can wait for 1 to 1,500 rows an arm, not {n:,}.")
    require(0 <= tolerance < 1, "A tolerance is a fraction: one percentage point is 0.01.")
    alarm = breach_chance(0.01, n, 0.01, n, tolerance)
    miss = 1 - breach_chance(0.01, n, 0.02, n, tolerance)
    errors = f"False alarms are {alarm:.1%} and misses {miss:.1%}."
    require(alarm <= 0.1 or miss <= 0.25, f"{errors} Both are too high, so add rows.")
    require(alarm <= 0.1, f"{errors} Loosen the tolerance, or add rows.")
    require(miss <= 0.25, f"{errors} Tighten the tolerance, and add rows if false alarms return.")
    return f"{errors} The price is {math.ceil(n / 25)} weeks of the clinic's messages."


def commit_your_plan(answer: object) -> str:
    folder = Path(answer) if isinstance(answer, str) else answer
    path = plan_path(expect(folder, Path, "your project's folder"))
    if not path.exists():
        require(path.parent.is_dir(), f"There is no folder `{path.parent}`.")
        raise NotAttempted
    committed = check_plan(path)
    base_rates = Page(read_text(path)).base_rates
    for guard in committed.guards:
        rate = base_rates.get(guard.column)
        floor = least_tolerance(rate, committed.min_n) if rate else 0
        require(
            guard.tolerance >= floor,
            f"The tolerance of `{guard.column}` is {guard.tolerance:g}, under two standard errors "
            f"({floor:.3g}), so chance alone will often break it.",
        )
    guards = ", ".join(f"`{guard}`" for guard in committed.guards)
    return f"Your plan came first: at least {committed.min_n:,} rows an arm, with {guards}."
