"""A verdict as JSON-ready data, and back: for `--json` and for the ledger."""

import math
from collections.abc import Mapping
from dataclasses import asdict
from datetime import date
from typing import Any

from loopr_lab.numbers import whole_number
from loopr_lab.verdict.counts import Comparison, Mean, Rate, Tally
from loopr_lab.verdict.findings import Outcome
from loopr_lab.verdict.periods import SameDay
from loopr_lab.verdict.result import Verdict
from loopr_lab.verdict.rules import RULES, Rules
from loopr_lab.verdict.significance import Effect
from loopr_lab.verdict.terms import Guardrail, Metric


def to_dict(verdict: Verdict) -> dict[str, Any]:
    """The verdict's `facts`, with the rates, intervals and guardrail results that follow."""
    return {
        **facts(verdict),
        "effect": _difference(verdict.metric, verdict.effect),
        "guardrails": [
            {
                **asdict(guard.rule),
                **_difference(guard.observed, guard.effect),
                "status": guard.status,
                "passed": guard.passed,
                "breached": guard.breached,
            }
            for guard in verdict.guards
        ],
        "blanks": {name: list(blank) for name, blank in verdict.tally.blanks.items()},
        "blanks_could_decide": verdict.blanks_could_decide,
        "may_stop_early": verdict.may_stop_early,
    }


def facts(verdict: Verdict) -> dict[str, Any]:
    """What `from_dict` needs, and the statistic for a person who reads it."""
    rules, tally = verdict.rules, verdict.tally
    return {
        "outcome": verdict.outcome.value,
        "z": verdict.z if math.isfinite(verdict.z) else None,
        "p": verdict.p,
        "look": verdict.look,
        "failed_before": list(verdict.failed_before),
        "same_day": verdict.same_day and verdict.same_day._asdict(),
        "counts": {name: _without_defaults(column) for name, column in tally.columns.items()},
        "rows": list(tally.rows),
        "units": tally.units and list(tally.units),
        "cases": tally.cases,
        "left_out": dict(tally.left_out),
        "first_day": tally.first_day and tally.first_day.isoformat(),
        "last_day": tally.last_day and tally.last_day.isoformat(),
        "rules": {
            **dict.fromkeys(RULES),
            **rules.typed(),
            "metric": asdict(rules.metric),
            "min_n": rules.min_n,
            "guards": [asdict(guard) for guard in rules.guards],
            "split": rules.split,
        },
    }


def from_dict(data: Mapping[str, Any]) -> Verdict:
    """The verdict as it was given, not judged again. What release 0.1 did not store is optional."""
    stored = dict(data["rules"])
    rules = Rules(
        metric=Metric(**stored.pop("metric")),
        guards=[Guardrail(**guard) for guard in stored.pop("guards")],
        **stored,
    )
    tally = Tally(
        {name: _comparison(**data["counts"][name]) for name in rules.columns},
        _pair(data["rows"]),
        dict(data["left_out"]),
        _day(data["first_day"]),
        _day(data["last_day"]),
        _pair(data["units"]) if data.get("units") else None,
        data.get("cases"),
    )
    look, failed = data.get("look", 1), data.get("failed_before", ())
    same_day = _same_day(**data["same_day"]) if data.get("same_day") else None
    return Verdict(Outcome(data["outcome"]), rules, tally, look, tuple(map(str, failed)), same_day)


def _difference(observed: Comparison, effect: Effect) -> dict[str, Any]:
    return {
        "a": observed.a.value,
        "b": observed.b.value,
        "delta": effect.estimate,
        "interval": effect.interval and list(effect.interval),
        "test": effect.kind,
    }


def _without_defaults(observed: Comparison) -> dict[str, Any]:
    """Equal counts are stored alike in every release, so the ledger can tell a repeated look."""
    return {name: value for name, value in asdict(observed).items() if value}


def _comparison(a: Any, b: Any, differences: Any = None, is_share: bool = False) -> Comparison:
    arms = (Rate(**arm) if "yes" in arm else Mean(**arm) for arm in (a, b))
    return Comparison(next(arms), next(arms), differences and Mean(**differences), is_share)


def _same_day(column: str, delta: float | None) -> SameDay:
    return SameDay(column, None if delta is None else float(delta))


def _pair(counts: Any) -> tuple[int, int]:
    a, b = (whole_number(count, "rows") for count in counts)
    return a, b


def _day(text: str | None) -> date | None:
    return date.fromisoformat(text) if text else None
