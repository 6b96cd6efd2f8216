"""The verdict rule."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from loopr_lab.errors import InputError
from loopr_lab.language import _
from loopr_lab.verdict import periods, stats
from loopr_lab.verdict.counts import Comparison, Mean, Rate, Tally
from loopr_lab.verdict.findings import Outcome
from loopr_lab.verdict.result import Verdict
from loopr_lab.verdict.rules import Rules

BROKEN_SPLIT_P = 0.001

ArmCount = tuple[int, int] | Rate | Mean
Counts = Mapping[str, tuple[ArmCount, ArmCount] | Comparison]


def decide(tally: Tally, rules: Rules, look: int = 1, failed_before: Iterable[str] = ()) -> Verdict:
    """B wins with a full sample, a significant gain and every guardrail within its tolerance.

    `look` counts the verdicts on a full sample, this one included. `failed_before` names the
    guardrails that failed in the earlier ones.
    """
    _require_usable_guardrails(tally, rules)
    seen = Verdict(Outcome.A_SEGUE, rules, tally, look, tuple(failed_before))
    if min(seen.metric.a.n, seen.metric.b.n) < rules.min_n:
        return replace(seen, outcome=Outcome.AMOSTRA_INSUFICIENTE)
    _require_planned_split(tally, rules)

    if not seen.significant or seen.blanks_could_decide:
        return seen
    if seen.failed_before or not all(guard.passed for guard in seen.guards):
        return seen
    if same_day := periods.contradiction(tally, rules, stats.bar(look)):
        return replace(seen, same_day=same_day)
    return replace(seen, outcome=Outcome.B_GANHOU)


def judge_counts(counts: Counts, rules: Rules, look: int = 1) -> Verdict:
    """The verdict for bare counts: `{"resposta": ((58, 300), (88, 300)), ...}`.

    Each column has A's then B's `(yes, n)`, or a `Mean` for each if it is numeric. Paired cases
    are a `Comparison` with their `differences`.
    """
    columns = {name: _comparison(name, counts) for name in rules.columns}
    metric = columns[rules.metric.column]
    if any(arm.variance is None and arm.n > 1 for arm in (metric.a, metric.b)):
        raise InputError(_("a numeric metric needs its variance: Mean(total, n, variance)"))
    rows = max(c.a.n for c in columns.values()), max(c.b.n for c in columns.values())
    return decide(Tally(columns, rows), rules, look)


def _comparison(name: str, counts: Counts) -> Comparison:
    if name not in counts:
        raise InputError(
            _("no counts for {name}; there are counts for {all}", name=name, all=", ".join(counts))
        )
    if isinstance(given := counts[name], Comparison):
        return given
    try:
        a, b = (arm if isinstance(arm, Rate | Mean) else Rate(*arm) for arm in given)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except (TypeError, ValueError):
        raise InputError(
            _("{name}: give A's (yes, n) and B's, like ((58, 300), (88, 300))", name=name)
        ) from None
    if type(a) is not type(b):
        raise InputError(_("{name}: one arm is a rate and the other a mean", name=name))
    return Comparison(a, b)


def _require_usable_guardrails(tally: Tally, rules: Rules) -> None:
    for guard in rules.guards:
        observed = tally.columns[guard.column]
        if not observed.is_numeric:
            if observed.delta is not None:  # a column with no values is of no known kind
                guard.require_it_can_fail()
        elif guard.better is None:
            raise guard.needs_direction()
        elif guard.is_ratio and (observed.a.value or 0) < 0:
            raise InputError(
                _(
                    "{column} is below 0 in A, where a ratio means nothing; give a difference",
                    column=guard.column,
                )
            )


def _require_planned_split(tally: Tally, rules: Rules) -> None:
    """Arms of unplanned sizes mean that rows were lost or misassigned, which biases any result."""
    a, b = tally.size
    if not tally.is_paired and (p := stats.split_p_value(a, b, rules.split)) < BROKEN_SPLIT_P:
        raise InputError(
            _(
                "the split is off: A has {a} and B has {b}, but B's planned share is {split:g} "
                "(p={p:.2g}). Look for lost or misassigned rows, a split that changed over time, "
                "or days from before the test; if the split was planned, give it with --split",
                a=a,
                b=b,
                split=rules.split,
                p=p,
            )
        )
