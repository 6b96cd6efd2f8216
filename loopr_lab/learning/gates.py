"""Gates: each is one rule about what may be remembered."""

import unicodedata
from collections.abc import Iterable

from loopr_lab.errors import InputError
from loopr_lab.files import fold
from loopr_lab.language import _
from loopr_lab.learning.proposal import Gate, GateDecision, Proposal, Remove, is_score
from loopr_lab.learning.result import Err, Ok, Result, attempt


def score_threshold_gate(threshold: float = 0.7) -> Gate:
    """Approves a proposal whose score is `threshold` or more."""
    if not is_score(threshold):
        raise InputError(
            _("the threshold must be a number from 0 to 1, not {value!r}", value=threshold)
        )

    def gate(proposal: Proposal) -> Result[GateDecision]:
        approved = bool(proposal.score >= threshold)
        sign = ">=" if approved else "<"
        reason = _(
            "score {score} {sign} threshold {threshold}",
            score=proposal.score,
            sign=sign,
            threshold=threshold,
        )
        return Ok(GateDecision(approved, reason))

    return gate


def banned_terms_gate(terms: str | Iterable[str]) -> Gate:
    """Refuses to store any of `terms`. The reason gets logged, so it never says which."""
    banned = [as_read(term) for term in ([terms] if isinstance(terms, str) else terms)]
    if not all(banned):
        raise InputError(_("a banned term is blank, which would ban everything"))

    def gate(proposal: Proposal) -> Result[GateDecision]:
        # Only what would be stored counts: taking a secret out must stay possible.
        stored = "" if isinstance(proposal.op, Remove) else as_read(proposal.op.content)
        if any(term in stored for term in banned):
            return Ok(GateDecision(False, _("contains banned term")))
        return Ok(GateDecision(True, _("no banned term")))

    return gate


def all_of(first: Gate, *others: Gate) -> Gate:
    """Approves what every gate approves. The first refusal or error is the answer."""

    def gate(proposal: Proposal) -> Result[GateDecision]:
        reasons = []
        for each in (first, *others):
            answer = ask_gate(each, proposal)
            if isinstance(answer, Err) or not answer.value.approved:
                return answer
            reasons.append(str(answer.value.reason))
        return Ok(GateDecision(True, "; ".join(reasons)))

    return gate


def ask_gate(gate: Gate, proposal: Proposal) -> Result[GateDecision]:
    """The gate's answer. Anything but a plain yes or no is an error, never a yes."""
    match attempt(gate, proposal):
        case Err() as error:
            return error
        case Ok(GateDecision(approved) as decision) if approved in (True, False):
            return Ok(decision)
    return Err(_("a gate must return Ok(GateDecision(True or False, reason)) or Err"))


def as_read(text: str) -> str:
    """`text` as a reader takes it in: no case, accents, spare spaces or invisible characters."""
    return fold(visible(text))


def visible(text: str) -> str:
    return "".join(c for c in text if unicodedata.category(c) != "Cf")
