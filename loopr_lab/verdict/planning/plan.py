"""A test plan: the rules that are fixed before a test, and the numbers that they came from."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import ROUND_CEILING, Context
from functools import cached_property
from numbers import Real
from pathlib import Path
from statistics import NormalDist
from typing import TYPE_CHECKING, Any

from loopr_lab.errors import InputError, Refused
from loopr_lab.files import fold, read_text, write_atomically
from loopr_lab.language import Printable
from loopr_lab.verdict.rules import RULES, Guardrail, Metric, Rules, spelled, whole_number
from loopr_lab.verdict.stats import Z_95

if TYPE_CHECKING:
    from loopr_lab.verdict.planning.risk import Risks

PLAN_FILE = "hipotese.md"
LARGEST_ARM = 100_000_000
Z_POWER = NormalDist().inv_cdf(0.8)


@dataclass(frozen=True)
class Plan(Printable):
    """A verdict needs only `rules`. A page written freehand may leave the other numbers out.

    `weekly` is the rows a week in both arms together. `base_rates` has today's rate for each
    yes/no guardrail where it is known.
    """

    hypothesis: str
    rules: Rules
    baseline: float | None = None
    target: float | None = None
    weekly: int | None = None
    base_rates: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        _require_rates({"the baseline": self.baseline, "the target": self.target})
        if self.weekly is not None and self.weekly < 1:
            raise InputError(f"the rows a week must be at least 1, not {self.weekly}")
        if max(self.arms) > LARGEST_ARM:
            raise InputError(
                f"this plan needs {max(self.arms):,} rows in an arm, and the limit is "
                f"{LARGEST_ARM:,}; aim for a larger change, or a more even split"
            )
        if self.baseline and self.target:
            _require_gain(self.rules.metric, self.baseline, self.target)
        for guard in self.rules.guards:
            _require_rates({f"the base rate of {guard.column}": self.base_rates.get(guard.column)})
            if guard.column in self.base_rates and guard.tolerance >= 1:
                raise InputError(
                    f"{guard.column} is a rate, so it can never break a tolerance of "
                    f"{guard.tolerance:g}; one percentage point is 0.01"
                )

    @property
    def arms(self) -> tuple[int, int]:
        """The rows in A and in B when the smaller arm reaches the minimum."""
        a, b = _arm_weights(self.rules.split)
        return round(a * self.rules.min_n), round(b * self.rules.min_n)

    @property
    def weeks(self) -> int | None:
        """Whole weeks until both arms have the minimum."""
        return math.ceil(sum(self.arms) / self.weekly) if self.weekly else None

    def rules_with(self, **given: Any) -> Rules:
        """The rules with what the plan leaves open, such as `end`. The rest may not change."""
        merged = replace(self.rules, **given)
        fixed = {name: rule for name in given if (rule := getattr(self.rules, name)) is not None}
        for name, rule in fixed.items():
            asked = merged.guards if name == "guards" else [getattr(merged, name)]
            planned = rule if name == "guards" else [rule]
            if other := {*map(spelled, asked)} - {*map(spelled, planned)}:
                flag = f"{RULES[name].flags[0]} {min(other)}"
                raise InputError(f"{flag} contradicts the plan, which has {spelled(rule)}")
        return replace(merged, **fixed)

    @cached_property
    def risks(self) -> "Risks":
        """How often the rule errs with these numbers."""
        from loopr_lab.verdict.planning.risk import assess

        return assess(self)

    def __str__(self) -> str:
        from loopr_lab.verdict.planning.wording import plan_lines

        return "\n".join(plan_lines(self))


def minimum_n(baseline: float, target: float, split: float = 0.5) -> int:
    """Rows an arm for an 80% chance of finding the move from `baseline` to `target`.

    With an uneven `split` it is the rows of the smaller arm.
    """
    _require_rates({"the baseline": baseline, "the target": target, "the split": split})
    if math.isclose(baseline, target, abs_tol=1e-12):
        raise InputError(f"the target must differ from the baseline, and both are {baseline:g}")
    a, b = _arm_weights(split)
    pooled = (a * baseline + b * target) / (a + b)
    noise_if_equal = math.sqrt(pooled * (1 - pooled) * (1 / a + 1 / b))
    noise_if_better = math.sqrt(baseline * (1 - baseline) / a + target * (1 - target) / b)
    reach = Z_95 * noise_if_equal + Z_POWER * noise_if_better
    return math.ceil((reach / (target - baseline)) ** 2)


def least_tolerance(base_rate: float, n: int) -> float:
    """Two standard errors of `base_rate` in `n` rows: the floor for a rare event's tolerance."""
    _require_rates({"the base rate": base_rate})
    return 2 * math.sqrt(base_rate * (1 - base_rate) / n)


def make_plan(
    hypothesis: str,
    metric: str | Metric,
    baseline: float,
    target: float,
    weekly: int,
    base_rates: Mapping[str, float] | None = None,
    guards: Iterable[str | Guardrail] = (),
    *,
    min_n: int | None = None,
    start: str | date | None = None,
    split: float = 0.5,
) -> Plan:
    """Work out the minimum N, and a tolerance for each guardrail that has none.

    `base_rates` is like `{"reclamou": 0.01, "entregue:higher": 0.97}`. `guards` sets tolerances
    as a verdict takes them, like `["reclamou:0.01", "margem:0.01:higher"]`.
    """
    needed = minimum_n(baseline, target, split)
    rules = Rules(metric, needed if min_n is None else min_n, guards, start, split=split)
    chosen = {fold(guard.column): guard for guard in rules.guards}
    rated, rates = [], {}
    for name, rate in (base_rates or {}).items():
        _require_rates({f"the base rate of {name}": rate})
        guard = _guard_at_floor(name, rate, rules.min_n)
        if own := chosen.pop(fold(guard.column), None):
            if {own.better, guard.better} == {"higher", "lower"}:
                raise InputError(f"{own.column} is said to be better both higher and lower")
            guard = replace(own, better=own.better or guard.better)
        rated.append(guard)
        rates[guard.column] = rate
    if unsaid := next((guard for guard in chosen.values() if guard.better is None), None):
        raise InputError(
            f"give the base rate of {unsaid.column} or, if it is numeric or has none, "
            f"say which way is better: {unsaid}:higher or {unsaid}:lower"
        )
    rules = Rules(rules.metric, rules.min_n, [*rated, *chosen.values()], start, split=split)
    weekly = whole_number(weekly, "the rows a week")
    return Plan(" ".join(hypothesis.split()), rules, baseline, target, weekly, rates)


def read_plan(path: str | Path = PLAN_FILE) -> Plan:
    """The plan on a page, or on the hipotese.md in a folder."""
    from loopr_lab.verdict.planning.page import Page

    path = plan_path(path)
    if not path.exists():
        raise InputError(f"there is no plan at {path}; `loopr plan --help` shows how to write one")
    text = read_text(path)
    try:
        page = Page(text)
        rules = page.rules()
        given = page.values.get
        return Plan(
            given("hypothesis", ""),
            rules,
            given("baseline"),
            given("target"),
            given("weekly"),
            page.base_rates,
        )
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def write_plan(plan: Plan, path: str | Path = PLAN_FILE, *, overwrite: bool = False) -> Path:
    """Write the page. One that holds the same plan stays as it is, with any notes on it."""
    from loopr_lab.verdict.planning.page import Page
    from loopr_lab.verdict.planning.wording import page_text

    path = plan_path(path)
    if path.exists() and not overwrite:
        if _holds(path, plan):
            return path
        raise Refused(
            f"REFUSED: {path} holds another plan. Edit it, or replace it with --overwrite "
            "(overwrite=True in Python)"
        )
    text = page_text(plan)
    Page(text)  # a page that could not be read back is never written
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, text)
    return path


def plan_path(path: str | Path) -> Path:
    """`path` if it names a page, or the hipotese.md in it if it names a folder."""
    path = Path(path).expanduser()
    names_page = path.is_file() or (path.suffix and not path.is_dir())
    return path if names_page else path / PLAN_FILE


def _holds(path: Path, plan: Plan) -> bool:
    try:
        return read_plan(path) == plan
    except InputError:
        return False


def _arm_weights(split: float) -> tuple[float, float]:
    """The rows in A and in B for each row of the smaller arm."""
    smaller = min(split, 1 - split)
    return (1 - split) / smaller, split / smaller


def _guard_at_floor(name: str, base_rate: float, n: int) -> Guardrail:
    """The tolerance is rounded up to two digits, so that a person can say it."""
    floor = f"{least_tolerance(base_rate, n):.12g}"
    tolerance = float(Context(prec=2, rounding=ROUND_CEILING).create_decimal(floor))
    named = Metric.parse(name)
    return Guardrail(
        named.column, tolerance, named.better if named.column != name.strip() else None
    )


def _require_rates(rates: Mapping[str, float | None]) -> None:
    for name, rate in rates.items():
        if rate is not None and not (isinstance(rate, Real) and 0 < rate < 1):
            raise InputError(f"{name} must be above 0 and below 1 (18% is 0.18), not {rate!r}")


def _require_gain(metric: Metric, baseline: float, target: float) -> None:
    if not (target > baseline if metric.better == "higher" else target < baseline):
        raise InputError(
            f"{metric.column} is better when {metric.better}, but the target {target:g} is not "
            f"{metric.better} than the baseline {baseline:g}; a metric that should fall is "
            f"written {metric.column}:lower"
        )
