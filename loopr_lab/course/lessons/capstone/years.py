"""Whole years in a moment: the same clinics and verdict rule, with a policy in your place."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from statistics import fmean

from loopr_lab.course.lessons.capstone.clinic import COLUMNS, IDEAS, START, WEEKLY, Clinic, Rates
from loopr_lab.errors import InputError
from loopr_lab.verdict import Outcome, Verdict, judge_counts
from loopr_lab.verdict.planning.plan import Plan, make_plan

YEAR = 52  # weeks
HOLDBACK = 4  # weeks
CLINICS = 1000


@dataclass(frozen=True)
class Policy:
    """`ships` reads a test's verdict. `keeps`, if there is one, reads the holdback's."""

    ships: Callable[[Verdict], bool]
    keeps: Callable[[Verdict], bool] | None = None


def leads(verdict: Verdict) -> bool:
    return verdict.z > 0


def wins(verdict: Verdict) -> bool:
    return verdict.outcome is Outcome.B_GANHOU


DISCIPLINE = Policy(ships=wins, keeps=leads)
WHATEVER_LEADS = Policy(ships=leads)


@dataclass(frozen=True)
class Year:
    """The ideas that are live when a year ends, and the truth about them."""

    clinic: Clinic
    live: tuple[str, ...]

    @property
    def rates(self) -> Rates:
        return self.clinic.truth(self.live)

    @property
    def harmful(self) -> bool:
        return self.rates.complaints > START.complaints

    @property
    def useless(self) -> int:
        return sum(self.clinic.effects[idea].replies <= 0 for idea in self.live)


@dataclass(frozen=True)
class Average:
    """A policy over many years: the points of replies gained, and how often it went wrong."""

    gain: float
    harmful: float
    useless: float  # the share of years that end with a useless line live


def clinic_plan(target: float) -> Plan:
    """The plan for finding a rise in replies to `target`, with complaints as the guardrail."""
    replies, complaints = COLUMNS
    hypothesis = "One new line gets more replies"
    guardrails = {complaints: START.complaints}
    plan = make_plan(hypothesis, replies, START.replies, target, WEEKLY, guardrails)
    weeks_of(plan)  # A test that cannot fit in the year is refused now, where it is chosen.
    return plan


def weeks_of(plan: Plan) -> int:
    if plan.weeks is None or plan.weekly != WEEKLY or plan.rules.split != 0.5:
        raise InputError(f"this clinic sends {WEEKLY} messages a week, half in each arm")
    if plan.weeks > YEAR:
        raise InputError(f"one test would take {plan.weeks} weeks; aim for a larger gain")
    return plan.weeks


def play_year(clinic: Clinic, plan: Plan, policy: Policy) -> Year:
    """Test one idea after another, for as long as a test fits in the year."""
    live: tuple[str, ...] = ()
    week, weeks = 0, weeks_of(plan)

    def judge(idea: str, weeks: int, draw: tuple[int, bool]) -> Verdict:
        said_yes = clinic.clients(clinic.truth(live), clinic.truth([*live, idea]), weeks, draw)
        n, columns = weeks * WEEKLY // 2, said_yes.sum(axis=(0, 1)).T.tolist()
        counts = {name: ((a, n), (b, n)) for name, (a, b) in zip(COLUMNS, columns, strict=True)}
        return judge_counts(counts, plan.rules)

    for number, idea in enumerate(IDEAS, 1):
        week += weeks
        if week > YEAR:
            break
        shipped = policy.ships(judge(idea, weeks, (number, False)))
        if shipped and policy.keeps:
            week += HOLDBACK
            shipped = policy.keeps(judge(idea, HOLDBACK, (number, True)))
        if shipped:
            live += (idea,)
    return Year(clinic, live)


def compare(plan: Plan, policies: Mapping[str, Policy]) -> dict[str, Average]:
    """Each policy's average over a year at each of the same `CLINICS` clinics."""
    clinics = [Clinic(seed) for seed in range(CLINICS)]
    return {
        name: _average([play_year(clinic, plan, policy) for clinic in clinics])
        for name, policy in policies.items()
    }


def _average(years: list[Year]) -> Average:
    return Average(
        gain=fmean(100 * (year.rates.replies - START.replies) for year in years),
        harmful=fmean(year.harmful for year in years),
        useless=fmean(year.useless > 0 for year in years),
    )
