"""The rules of an experiment: everything that is agreed before the numbers are seen."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, Generic, TypeVar

from loopr_lab.errors import InputError
from loopr_lab.files import fold
from loopr_lab.language import N_, _
from loopr_lab.numbers import number_text, read_count, read_number, whole_number
from loopr_lab.verdict.terms import Guardrail, Metric, Unit

T = TypeVar("T")
REQUIRED = object()
SMALLEST_SHARE = 1e-6


@dataclass
class Rule(Generic[T]):
    """One field of `Rules`. The flags, the plan's page, the ledger and the form all follow it."""

    read: Callable[[Any], T]  # takes the value, or its text as a person types it
    flags: tuple[str, ...]
    metavar: str
    label: str
    help: str
    default: object = REQUIRED

    @property
    def required(self) -> bool:
        return self.default is REQUIRED

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, rules: object, owner: type) -> T:
        if rules is None and self.required:  # a dataclass asks the class for each default
            raise AttributeError(self.name)
        value: Any = self.default if rules is None else vars(rules)[self.name]
        return value  # type: ignore[no-any-return]

    def __set__(self, rules: object, given: object) -> None:
        is_default = given is None and not self.required
        vars(rules)[self.name] = self.default if is_default else self.read(given)


def _metric(given: Any) -> Metric:
    return given if isinstance(given, Metric) else Metric.parse(str(given or ""))


def _minimum(given: Any) -> int:
    n = read_count(given) if isinstance(given, str) else whole_number(given, _("the minimum N"))
    if n < 1:
        raise InputError(_("the minimum N must be at least 1, not {n}", n=n))
    return n


def _guards(given: Any) -> tuple[Guardrail, ...]:
    listed = [given] if isinstance(given, str | Guardrail) else given
    return tuple(g if isinstance(g, Guardrail) else Guardrail.parse(str(g)) for g in listed)


def _day(given: Any) -> date | None:
    if isinstance(given, date):
        return given.date() if isinstance(given, datetime) else given
    try:
        return date.fromisoformat(str(given).strip())
    except ValueError:
        raise InputError(_("{text!r} is not a day; write it as YYYY-MM-DD", text=given)) from None


def _share(given: Any) -> float:
    share = read_number(given) if isinstance(given, str) else float(given)
    if not SMALLEST_SHARE <= share <= 1 - SMALLEST_SHARE:
        raise InputError(
            _("the split is B's share, between 0 and 1 like 0.5 or 50%, not {given}", given=given)
        )
    return share


def _unit(given: Any) -> Unit | None:
    return given if isinstance(given, Unit) else Unit.parse(str(given))


@dataclass(frozen=True)
class Rules:
    """What is measured, on how much data, over which days, and what must not get worse."""

    metric: Rule[Metric] = Rule(
        _metric,
        ("--metric", "--metrica"),
        "COL[:lower]",
        N_("Metric"),
        N_("the yes/no or numeric column that B has to improve"),
    )
    min_n: Rule[int] = Rule(
        _minimum,
        ("--min-n", "--minimo"),
        "N",
        N_("Minimum N"),
        N_("the least number of rows, or of units, in each arm"),
    )
    guards: Rule[tuple[Guardrail, ...]] = Rule(
        _guards,
        ("--guard", "--vigiar"),
        "COL:TOL[:lower|:higher]",
        N_("Guardrails"),
        N_("a column that B may worsen by at most TOL, like 0.01, 1% or 1.2x; repeat it for each"),
        default=(),
    )
    start: Rule[date | None] = Rule(
        _day, ("--from", "--de"), "DAY", N_("First day"), N_("the first day, as YYYY-MM-DD"), None
    )
    end: Rule[date | None] = Rule(
        _day, ("--to", "--ate"), "DAY", N_("Last day"), N_("the last day, counted in full"), None
    )
    split: Rule[float] = Rule(
        _share, ("--split",), "SHARE", N_("B's share"), N_("B's planned share (default: 0.5)"), 0.5
    )
    a: Rule[str | None] = Rule(
        str, ("--a",), "LABEL", N_("Arm A"), N_("the current version's label (default: A)"), None
    )
    b: Rule[str | None] = Rule(
        str, ("--b",), "LABEL", N_("Arm B"), N_("the candidate's label (default: B)"), None
    )
    unit: Rule[Unit | None] = Rule(
        _unit,
        ("--unit",),
        "COL[:sum]",
        N_("Unit"),
        N_("the column of users or cases, whose rows are averaged or summed into one value"),
        default=None,
    )

    def __post_init__(self) -> None:
        if self.start and self.end and self.start > self.end:
            raise InputError(
                _("the window starts on {start}, after its end on {end}", **vars(self))
            )
        named = [*self.columns, *([self.unit.column] if self.unit else [])]
        folded = [fold(column) for column in named]
        if twice := next((column for column in named if folded.count(fold(column)) > 1), None):
            raise InputError(_("{column} is named twice in the rules", column=twice))

    @property
    def columns(self) -> tuple[str, ...]:
        """The metric's column, then each guardrail's."""
        return (self.metric.column, *(guard.column for guard in self.guards))

    def typed(self) -> dict[str, Any]:
        """Each rule that is set, as it would be typed. `Rules(**rules.typed())` is `rules`."""
        return {name: _typed(rule) for name, rule in vars(self).items() if rule is not None}

    def differences(self, other: "Rules") -> dict[str, tuple[str, str]]:
        """By flag, each rule here and in `other` where they do not mean the same."""
        return {
            rule.flags[0]: (before, after)
            for name, rule in RULES.items()
            if (before := spelled(vars(self)[name])) != (after := spelled(vars(other)[name]))
        }


RULES: dict[str, Rule[Any]] = {
    name: rule for name, rule in vars(Rules).items() if isinstance(rule, Rule)
}


def spelled(rule: object) -> str:
    """A field of `Rules`, or one guardrail, written so that the same meaning compares equal."""
    if isinstance(rule, tuple):
        return " ".join(sorted(map(spelled, rule))) or "–"
    return fold(str(rule)).removesuffix(":lower" if isinstance(rule, Guardrail) else "")


def _typed(rule: object) -> str | list[str]:
    if isinstance(rule, tuple):
        return [str(guard) for guard in rule]
    return number_text(rule) if isinstance(rule, float) else str(rule)
