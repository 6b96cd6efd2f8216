"""What a verdict may not do without an amendment: change the rules, or count rows twice."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from datetime import date

from loopr_lab.files import fold
from loopr_lab.language import _
from loopr_lab.promotion.entries import HeldBack, Judged, VerdictEntry
from loopr_lab.promotion.experiment import (
    Experiment,
    count_looks,
    counts_of,
    losses_of,
    same_prompts,
)
from loopr_lab.promotion.refusal import Refusal
from loopr_lab.promotion.state import State
from loopr_lab.verdict import Outcome, Plan, Verdict
from loopr_lab.verdict.decide import decide
from loopr_lab.verdict.serialize import facts

UNDATED = date.min.isoformat()


def window_of(verdict: Verdict) -> tuple[str, str]:
    """The days as declared, else as seen. Undated rows may be of any day up to today."""
    start = verdict.rules.start or verdict.tally.first_day or date.min
    end = verdict.rules.end or verdict.tally.last_day or max(start, date.today())
    return start.isoformat(), end.isoformat()


def admit(new: Judged, verdict: Verdict, state: State, plan: Plan | None) -> Judged:
    """`new` in its experiment, judged as the look that it is. Unamended, it keeps the rules."""
    experiments = state.experiments.values()
    own = _continued_by(new, (e for e in experiments if e.name in state.active))
    if not new.amendment:
        if own:
            _require_same_rules(new, own)
        if plan:
            _require_planned_rules(new, plan, own)
        _require_new_rows(new, experiments, own)
        if not own:
            _require_lost_guardrails(new, experiments)
    new = replace(new, experiment=own.name) if own else new
    verdict = decide(
        verdict.tally,  # with its days, which the ledger does not keep
        verdict.rules,
        look=max(1, count_looks(new, experiments)),
        failed_before=own.failed_guards if own and not new.amendment else (),
    )
    return replace(new, facts=facts(verdict))


def _continued_by(new: Judged, active: Iterable[Experiment]) -> Experiment | None:
    """The experiment on the same two prompts whose window `new` overlaps, or whose eval it is."""
    window = new.start, new.end
    continuable = [
        experiment
        for experiment in active
        if same_prompts(old := experiment.latest, new)
        if (_is_eval(old) and _is_eval(new))
        or _overlap((old.start, old.end), window)
        or _counted(experiment, window)
    ]
    return max(reversed(continuable), key=lambda e: e.latest.start == new.start, default=None)


def _require_planned_rules(new: Judged, plan: Plan, own: Experiment | None) -> None:
    if own and own.amendments and own.latest.plan == new.plan:
        return  # an amendment has replaced this plan's rules
    rules = new.verdict.rules
    left_open = {name: getattr(rules, name) for name, r in vars(plan.rules).items() if r is None}
    if changes := replace(plan.rules, **left_open).differences(rules):
        why = _(
            "the plan in hipotese.md fixes this experiment's rules, and this verdict changes "
            "{changes}. Follow the plan, or give --amend REASON"
        )
        raise Refusal(why.format(changes=_listed(changes)))


def _require_same_rules(new: Judged, own: Experiment) -> None:
    """A later look may have more days and more rows, and nothing else may differ."""
    old = own.latest
    before, after = (
        replace(rules, start=None, end=None, a=rules.a or "A", b=rules.b or "B")
        for rules in (old.verdict.rules, new.verdict.rules)
    )
    changes = before.differences(after)
    if old.start != new.start and not (_is_eval(old) and _is_eval(new)):
        changes["--from"] = _day(old.start), _day(new.start)
    size_before, size_after = old.verdict.tally.size, new.verdict.tally.size
    if new.verdict.rules.end and new.end < old.end:
        changes["--to"] = old.end, new.end
    elif not changes and any(now < then for now, then in zip(size_after, size_before, strict=True)):
        changes["N"] = "{} vs {}".format(*size_before), "{} vs {}".format(*size_after)
    if changes:
        why = _(
            "the rules of {name} were fixed by its first verdict, and this one changes {changes}. "
            "Only the end day may be extended; otherwise give --amend REASON"
        )
        raise Refusal(why.format(name=own.name, changes=_listed(changes)))


def _require_lost_guardrails(new: Judged, experiments: Iterable[Experiment]) -> None:
    """A candidate that broke a guardrail is tested again under one that would still catch that."""
    guards = {fold(guard.column): guard for guard in new.verdict.rules.guards}
    for name, lost in losses_of(new.candidate, experiments):
        guard = guards.get(fold(lost.rule.column))
        if guard is None or not replace(lost, rule=guard).breached:
            why = _(
                "this candidate lost {name} on the guardrail {guard}, and these rules would not "
                "catch that harm. Keep the guardrail, or give --amend REASON"
            )
            raise Refusal(why.format(name=name, guard=lost.rule))


def _require_new_rows(
    new: Judged, experiments: Collection[Experiment], own: Experiment | None
) -> None:
    """Rows count for one experiment. Eval cases may serve many, each with its own results."""
    for other in experiments:
        if other is own:
            continue
        if _is_eval(new):
            if not own and new.outcome is Outcome.B_GANHOU and _repeats(new, other):
                why = _(
                    "these results are exactly those of {name}. Run the cases with this "
                    "candidate; if you did, say so with --amend REASON"
                )
                raise Refusal(why.format(name=other.name))
        # Rows that `own` already shares with another were shared by an amendment.
        elif _counted(other, _seen(new)) and not (own and _counted(other, _seen(own.latest))):
            raise _rows_taken(new, other)


def require_later_rows(new: HeldBack, origin: Experiment) -> None:
    """The rows that won the promotion cannot also confirm it."""
    days_tell = UNDATED not in (new.start, origin.latest.start) and not _is_eval(new)
    if _counted(origin, _seen(new)) if days_tell else _repeats(new, origin):
        raise _rows_taken(new, origin)


def _rows_taken(new: VerdictEntry, other: Experiment) -> Refusal:
    why = _(
        "rows of this window were counted in {name}, and cannot count again. "
        "Use a later, separate window, or give --amend REASON"
    )
    if UNDATED in (new.start, other.latest.start):
        why = _(
            "without dates, these rows cannot be told from those of {name}. "
            "If they are new, say so with --amend REASON"
        )
    return Refusal(why.format(name=other.name))


def _is_eval(entry: VerdictEntry) -> bool:
    return entry.verdict.tally.is_paired


def _repeats(new: VerdictEntry, experiment: Experiment) -> bool:
    """Whether a verdict had these counts, in each column that both have."""
    counts = counts_of(new)
    for earlier in map(counts_of, experiment.verdicts):
        shared = counts.keys() & earlier.keys()
        if shared and all(counts[column] == earlier[column] for column in shared):
            return True
    return False


def _counted(experiment: Experiment, days: tuple[str, str]) -> bool:
    """Whether any of its verdicts counted live rows from these days."""
    nearby = (v for v in experiment.verdicts if _overlap((v.start, v.end), days))
    live = (v for v in nearby if any(v.verdict.tally.rows) and not _is_eval(v))
    return any(_overlap(_seen(judged), days) for judged in live)


def _seen(entry: VerdictEntry) -> tuple[str, str]:
    """The first and last day of its rows, which may fill only part of the window."""
    tally = entry.verdict.tally
    return str(tally.first_day or entry.start), str(tally.last_day or entry.end)


def _overlap(one: tuple[str, str], other: tuple[str, str]) -> bool:
    return one[0] <= other[1] and other[0] <= one[1]


def _day(start: str) -> str:
    return _("undated") if start == UNDATED else start


def _listed(changes: Mapping[str, tuple[str, str]]) -> str:
    return ", ".join(f"{flag} ({before} → {after})" for flag, (before, after) in changes.items())
