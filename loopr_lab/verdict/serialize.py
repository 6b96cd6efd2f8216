"""A verdict as JSON-ready data, and back: for `--json` and for the ledger."""

import json
import math
from collections.abc import Mapping
from dataclasses import asdict, replace
from datetime import date
from typing import Any

from loopr_lab.numbers import whole_number
from loopr_lab.verdict.counts import Comparison, Mean, Rate, Tally
from loopr_lab.verdict.findings import Outcome
from loopr_lab.verdict.periods import SameDay
from loopr_lab.verdict.result import Verdict
from loopr_lab.verdict.rules import Rules
from loopr_lab.verdict.significance import Effect
from loopr_lab.verdict.terms import Guardrail, Metric, Unit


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
    data = asdict(replace(verdict, tally=replace(verdict.tally, days={})))
    tally = data.pop("tally")
    del tally["days"]
    if not (verdict.same_day and tally["dated_by"]):
        del tally["dated_by"]
    # Release 0.1 stored only `a` and `b`, and equal counts should look alike.
    counts = {
        name: {part: value for part, value in column.items() if value}
        for name, column in tally.pop("columns").items()
    }
    z = verdict.z if math.isfinite(verdict.z) else None
    data |= {"z": z, "p": verdict.p, "counts": counts, **tally}
    return dict(json.loads(json.dumps(data, default=date.isoformat)))


def from_dict(data: Mapping[str, Any]) -> Verdict:
    """The verdict as it was given, not judged again. What release 0.1 did not store is optional."""
    stored = dict(data["rules"])
    stored["metric"] = Metric(**stored["metric"])
    stored["guards"] = [Guardrail(**guard) for guard in stored["guards"]]
    stored["unit"] = Unit(**stored["unit"]) if stored.get("unit") else None
    rules = Rules(**stored)
    first, last = _day(data["first_day"]), _day(data["last_day"])
    columns = {name: _comparison(**data["counts"][name]) for name in rules.columns}
    rows, units = _pair(data["rows"]), _pair(data["units"]) if data.get("units") else None
    cases = str(data["cases"]) if data.get("cases") else None
    left_out, dated_by = dict(data["left_out"]), data.get("dated_by")
    tally = Tally(columns, rows, left_out, first, last, units, cases, dated_by=dated_by)
    look, failed = data.get("look", 1), tuple(map(str, data.get("failed_before", ())))
    same_day = _same_day(rules, *data["same_day"]) if data.get("same_day") else None
    return Verdict(Outcome(data["outcome"]), rules, tally, look, failed, same_day)


def _difference(observed: Comparison, effect: Effect) -> dict[str, Any]:
    return {
        "a": observed.a.value,
        "b": observed.b.value,
        "delta": effect.estimate,
        "interval": effect.interval and list(effect.interval),
        "test": effect.kind,
    }


def _comparison(a: Any, b: Any, differences: Any = None, is_share: bool = False) -> Comparison:
    arms = (Rate(**arm) if "yes" in arm else Mean(**arm) for arm in (a, b))
    pairs = Mean(**differences) if differences else None
    return Comparison(next(arms), next(arms), pairs, bool(is_share))


def _same_day(rules: Rules, column: str, delta: float | None) -> SameDay:
    if column not in rules.columns:
        raise KeyError(column)
    return SameDay(column, None if delta is None else float(delta))


def _pair(counts: Any) -> tuple[int, int]:
    a, b = (whole_number(count, "rows") for count in counts)
    return a, b


def _day(text: str | None) -> date | None:
    return None if text is None else date.fromisoformat(text)
