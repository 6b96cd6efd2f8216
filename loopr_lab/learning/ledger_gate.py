"""The evidence gate: a lesson is remembered only if the loop's ledger bears it out."""

import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from loopr_lab.errors import LooprError
from loopr_lab.language import _
from loopr_lab.learning.gates import as_read
from loopr_lab.learning.proposal import Gate, GateDecision, Proposal, Remove, Target
from loopr_lab.learning.result import Err, Ok, Result

if TYPE_CHECKING:  # The headless loop imports this package, and needs no statistics.
    from loopr_lab.promotion import Experiment, Loop

# E0002, e2, E-2, E 0002, 0002, exp. 2, experiment #2. A plain "e 2" is Portuguese.
NAME = (
    r"(?:e(?:[-‐–_#]| (?=0))?|exp(?:erimento?s?)?[-‐–_.:# ]{0,3}(?:no\.? ?)?"
    r"|(?<![.,=])(?=000\d\b))\d{1,9}"
)
THROUGH = r"(?: ?(?:[-‐–—]|\.\.+) ?| (?:to|through|a|ate) )"
AND = r"(?:,? (?:and|e|&) |, ?)"
# Bare numbers follow only a plural, as in "experiments 2, 3 and 5-7": "E0002 - 30% more" names one.
MENTION = re.compile(
    r"(?<![a-z0-9])"
    rf"(?:experimento?s \d{{1,9}}(?:(?:{AND}|{THROUGH})\d{{1,9}})*|{NAME}(?:{THROUGH}{NAME})?)"
)
SPAN = re.compile(rf"(\d+)(?:{THROUGH}\D*(\d+))?")
VERSION = re.compile(r"(?<![a-z0-9])(?:v|version |versao )(\d+)")


def evidence_gate(loop: "Loop") -> Gate:
    """Admits a note only if each experiment that it names won, was approved and still stands.

    A note for `memory` must name one, or leaving the name out would get any claim through.
    The score plays no part, and the ledger is read afresh for each proposal.
    """

    def gate(proposal: Proposal) -> Result[GateDecision]:
        if isinstance(proposal.op, Remove):
            return Ok(GateDecision(True, _("a removal claims nothing")))
        try:
            experiments = loop.experiments()
            named = _named(proposal.op.content, experiments)
            objections = [why for name in named if (why := _objection(name, experiments))]
        except (LooprError, OSError) as error:
            return Err(error)
        if objections:
            return Ok(GateDecision(False, "; ".join(objections)))
        if named:
            return Ok(GateDecision(True, _("the ledger bears out {names}", names=", ".join(named))))
        if proposal.target == "user":
            return Ok(GateDecision(True, _("a note on the user, not on an experiment")))
        return Ok(GateDecision(False, _("names no experiment, so the ledger cannot bear it out")))

    return gate


def stale_claims(loop: "Loop", entries: Iterable[str], target: Target = "memory") -> list[Proposal]:
    """A removal for each entry that rests on a win which no longer stands."""
    experiments = loop.experiments()
    fallen = {
        name: why
        for name, experiment in experiments.items()
        if (why := _objection(name, experiments))
        and any(judged.outcome == "B_GANHOU" for judged in experiment.verdicts)
    }
    return [
        Proposal(target, Remove(entry), "; ".join(reasons), score=1.0)
        for entry in entries
        if (reasons := [fallen[name] for name in _named(entry, experiments) if name in fallen])
    ]


def _named(text: str, experiments: Mapping[str, "Experiment"]) -> list[str]:
    """The experiments in `text`. A promoted version stands for the one that made it."""
    text = as_read(text)
    numbers = set()
    for ends in SPAN.findall(";".join(MENTION.findall(text))):
        first, last = sorted(int(end or ends[0]) for end in ends)
        numbers |= {first, last, *range(first, min(last, len(experiments) + 1))}
    versions = {f"v{number}" for number in VERSION.findall(text)}
    origins = {name for name, experiment in experiments.items() if experiment.version in versions}
    return sorted({f"E{number:04}" for number in numbers} | origins)


def _objection(name: str, experiments: Mapping[str, "Experiment"]) -> str | None:
    if (experiment := experiments.get(name)) is None:
        return _("{name} is not in the ledger", name=name)
    if not experiment.won:
        return _("{name} did not win: {outcome}", name=name, outcome=experiment.latest.outcome)
    if not experiment.approved:
        return _("{name} won, but is not approved", name=name)
    if experiment.rolled_back:
        return _("{name} was rolled back", name=name)
    # A prompt may win twice and be promoted on its second win. Its rollback undoes both.
    for later in experiments.values():
        is_same = later.name > name and later.latest.candidate == experiment.latest.candidate
        if is_same and later.rolled_back:
            return _(
                "{name} tested the prompt that was rolled back as {version}",
                name=name,
                version=later.version,
            )
    return None
