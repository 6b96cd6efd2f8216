"""Whole years in a moment: the same clinics and verdict rule, with a policy in your place."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from statistics import fmean

from loopr_lab.course.lessons.capstone.clinic import COLUMNS, IDEAS, START, WEEKLY, Clinic, Rates
from loopr_lab.errors import InputError
from loopr_lab.language import _
from loopr_lab.promotion import advises_rollback
from loopr_lab.verdict import Outcome, Plan, Rules, Verdict, judge_counts, make_plan

YEAR = 52  # weeks
HOLDBACK = 4  # weeks
CLINICS = 1000


def clinic_plan(target: float) -> Plan:
    """The plan for finding a rise in replies to `target`, with complaints as the guardrail."""
    replies, complaints = COLUMNS
    hypothesis = _("One new line gets more replies")
    plan = make_plan(
        hypothesis, replies, START.replies, target, WEEKLY, {complaints: START.complaints}
    )
    weeks_of(plan)  # A test that cannot fit in the year is refused now, where it is chosen.
    return plan


def weeks_of(plan: Plan) -> int:
    weeks = -(-2 * plan.rules.min_n // WEEKLY)
    if weeks + HOLDBACK > YEAR:
        raise InputError(_("one test would take {weeks} weeks; aim for a larger gain", weeks=weeks))
    return weeks


@cache
def holdback_rules(rules: Rules) -> Rules:
    """A holdback is shorter than a test, and has the same metric and guardrail."""
    return replace(rules, min_n=HOLDBACK * WEEKLY // 2)


class Year:
    """One clinic's year. Each test and each holdback uses up some of its weeks."""

    def __init__(self, seed: int, plan: Plan) -> None:
        self.ideas = list(IDEAS)
        self.week = 0
        self._seed, self._rules, self._weeks = seed, plan.rules, weeks_of(plan)

    def has_time(self) -> bool:
        """Whether one more test, and a holdback after it, would fit in the year."""
        return self.week + self._weeks + HOLDBACK <= YEAR

    def test(self, live: Sequence[int], idea: int) -> Verdict:
        """A is the prompt with the `live` ideas, and B has `idea` too."""
        self.week += self._weeks
        return _verdict(self._seed, tuple(live), idea, self._rules, self._weeks, False)

    def hold_back(self, live: Sequence[int], idea: int) -> Verdict:
        """The same two prompts again, on fresh clients."""
        self.week += HOLDBACK
        return _verdict(self._seed, tuple(live), idea, self._rules, HOLDBACK, True)


Policy = Callable[[Year], list[int]]  # plays a year, and returns the ideas that it left live


def discipline(year: Year) -> list[int]:
    live: list[int] = []
    for idea in year.ideas:
        if not year.has_time():
            break
        if year.test(live, idea).outcome is not Outcome.B_GANHOU:
            continue
        if not advises_rollback(year.hold_back(live, idea)):
            live.append(idea)
    return live


def shipping(ships: Callable[[Verdict], bool]) -> Policy:
    """The policy that ships whatever `ships` likes, and never looks back."""

    def play(year: Year) -> list[int]:
        live: list[int] = []
        for idea in year.ideas:
            if year.has_time() and ships(year.test(live, idea)):
                live.append(idea)
        return live

    return play


whatever_leads = shipping(lambda verdict: verdict.z > 0)


@dataclass(frozen=True)
class Average:
    """A policy over many years: the points of replies gained, and how often it went wrong."""

    gain: float
    harmful: float  # the share of years that end with more complaints than they began with
    badly_harmful: float  # with more than four times as many
    useless: float  # with a line live that wins no replies


def compare(plan: Plan, policies: Mapping[str, Policy]) -> dict[str, Average]:
    """Each policy's average over a year at each of the same `CLINICS` clinics."""
    return {name: _average(policy, plan) for name, policy in policies.items()}


def _average(policy: Policy, plan: Plan) -> Average:
    ends: list[Rates] = []
    useless = 0
    for clinic in map(_clinic, range(CLINICS)):
        live = policy(Year(clinic.seed, plan))
        ends.append(clinic.truth(live))
        useless += any(clinic.effects[idea].replies <= 0 for idea in live)
    return Average(
        gain=fmean(100 * (end.replies - START.replies) for end in ends),
        harmful=fmean(end.complaints > START.complaints for end in ends),
        badly_harmful=fmean(end.complaints > 4 * START.complaints for end in ends),
        useless=useless / CLINICS,
    )


_clinic = lru_cache(CLINICS)(Clinic)


@lru_cache(20 * CLINICS)  # policies meet many of the same tests
def _verdict(
    seed: int, live: tuple[int, ...], idea: int, rules: Rules, weeks: int, holdback: bool
) -> Verdict:
    if idea in live or not {*live, idea} <= IDEAS.keys():
        raise InputError(_("take each idea from `year.ideas`, and test one that is not in `live`"))
    clinic, draw = _clinic(seed), (idea, holdback)
    said_yes = clinic.clients(clinic.truth(live), clinic.truth([*live, idea]), weeks, draw)
    n, columns = weeks * WEEKLY // 2, said_yes.T.reshape(2, 2, -1).sum(axis=2).tolist()
    counts = {name: ((a, n), (b, n)) for name, (a, b) in zip(COLUMNS, columns, strict=True)}
    return judge_counts(counts, holdback_rules(rules) if holdback else rules)
