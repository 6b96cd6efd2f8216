"""From rows or counts to a verdict on an A/B test."""

from loopr_lab.verdict.columns import Columns
from loopr_lab.verdict.counts import Comparison, Mean, Rate, Tally
from loopr_lab.verdict.decide import decide, judge_counts
from loopr_lab.verdict.findings import GuardResult, Outcome
from loopr_lab.verdict.judging import judge, judge_weekly
from loopr_lab.verdict.planning.check import check_plan
from loopr_lab.verdict.planning.plan import Plan, make_plan
from loopr_lab.verdict.planning.sizes import least_tolerance, minimum_n
from loopr_lab.verdict.planning.storage import (
    PLAN_FILE,
    parse_plan,
    plan_path,
    read_plan,
    write_plan,
)
from loopr_lab.verdict.result import Verdict
from loopr_lab.verdict.rules import RULES, Rules
from loopr_lab.verdict.significance import Effect, arm_interval, compare
from loopr_lab.verdict.stats import Z_95, bar, breach_chance, z_score
from loopr_lab.verdict.terms import Guardrail, Metric, Unit

__all__ = [
    "PLAN_FILE",
    "RULES",
    "Z_95",
    "Columns",
    "Comparison",
    "Effect",
    "GuardResult",
    "Guardrail",
    "Mean",
    "Metric",
    "Outcome",
    "Plan",
    "Rate",
    "Rules",
    "Tally",
    "Unit",
    "Verdict",
    "arm_interval",
    "bar",
    "breach_chance",
    "check_plan",
    "compare",
    "decide",
    "judge",
    "judge_counts",
    "judge_weekly",
    "least_tolerance",
    "make_plan",
    "minimum_n",
    "parse_plan",
    "plan_path",
    "read_plan",
    "write_plan",
    "z_score",
]
