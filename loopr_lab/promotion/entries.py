"""The things that can happen to a loop. A `digest` is the SHA-256 of a file's bytes."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, ClassVar, Literal, get_args

from loopr_lab.errors import InputError
from loopr_lab.language import N_, Printable, _, one_line
from loopr_lab.verdict import Outcome, Verdict, card_html
from loopr_lab.verdict.serialize import from_dict

Decision = Literal["approved", "rejected", "wait"]
DECISIONS: dict[str, Decision] = {word: word for word in get_args(Decision)}
DECISIONS |= {"aprovado": "approved", "rejeitado": "rejected", "esperar": "wait"}
DECISION_WORDS = {"approved": N_("approved"), "rejected": N_("rejected"), "wait": N_("wait")}


@dataclass(frozen=True)
class Entry(Printable, ABC):
    """One line of the ledger. `when` is an ISO time in UTC."""

    event: ClassVar[str]
    when: str = field(default_factory=lambda: f"{datetime.now(UTC):%FT%TZ}", kw_only=True)

    @abstractmethod
    def headline(self) -> str:
        """What happened, with none of the text that a person typed."""

    def __str__(self) -> str:
        return self.headline()


@dataclass(frozen=True)
class Started(Entry):
    event = "init"
    version: str
    digest: str
    candidate: str

    def headline(self) -> str:
        return _("loop started: versoes/atual → {version}", version=self.version)


@dataclass(frozen=True)
class CandidateSet(Entry):
    event = "candidate"
    candidate: str

    def headline(self) -> str:
        return _("candidate set: {digest}", digest=self.candidate[:12])


@dataclass(frozen=True)
class VerdictEntry(Entry):
    """A verdict on the bytes `candidate` against the version `base`, over `start` to `end`."""

    experiment: str
    start: str
    end: str
    amendment: str | None
    candidate: str
    base: str
    base_digest: str
    facts: dict[str, Any] = field(repr=False)

    @property
    def outcome(self) -> Outcome:
        return self.verdict.outcome

    @property
    def is_full(self) -> bool:
        return self.outcome is not Outcome.AMOSTRA_INSUFICIENTE

    @cached_property
    def verdict(self) -> Verdict:
        # Built on demand: a long ledger holds thousands, and most commands need one.
        try:
            return from_dict(self.facts)
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            damage = _("the ledger's verdict of {when} is damaged: {cause}")
            raise InputError(damage.format(when=self.when, cause=error)) from None


@dataclass(frozen=True)
class Judged(VerdictEntry):
    """A verdict on the candidate. `plan` is the digest of the plan that it was held to."""

    event = "verdict"
    plan: str | None = None
    hypothesis: str | None = None

    def headline(self) -> str:
        return _("verdict recorded: {name} {outcome}", name=self.experiment, outcome=self.outcome)


def advises_rollback(holdback: Verdict) -> bool:
    """Whether, at a full sample, B is significantly worse or is past a guardrail's tolerance."""
    is_full = holdback.outcome is not Outcome.AMOSTRA_INSUFICIENTE
    return is_full and (holdback.b_is_worse or any(guard.breached for guard in holdback.guards))


@dataclass(frozen=True)
class HeldBack(VerdictEntry):
    """A verdict on the promoted `version`, as B, against the version before it, as A."""

    event = "holdback"
    version: str

    @property
    def advises_rollback(self) -> bool:
        return advises_rollback(self.verdict)

    def headline(self) -> str:
        if self.advises_rollback:
            advice = _("HOLDBACK: {new} does worse than {old}; a rollback is advised")
        elif not self.is_full:
            advice = _("HOLDBACK: too few rows yet to compare {new} with {old}")
        elif self.outcome is Outcome.B_GANHOU:
            advice = _("HOLDBACK: {new} still beats {old}; keep it")
        else:
            advice = _("HOLDBACK: {new} is neither clearly better nor worse than {old}; you decide")
        return advice.format(new=self.version, old=self.base)

    def html(self) -> str:
        arms = _("A is {old}, and B is {new}", old=self.base, new=self.version)
        kept = "good" if self.outcome is Outcome.B_GANHOU else "wait"
        tone = "bad" if self.advises_rollback else kept
        return card_html.frame(self.headline(), arms, card_html.verdict_rows(self.verdict), tone)

    def _repr_mimebundle_(self, **_options: object) -> dict[str, str]:
        return {"text/plain": f"{self.verdict}\n{self}", "text/html": self.html()}


@dataclass(frozen=True)
class Decided(Entry):
    """A person's answer to the verdict just before it."""

    event = "decision"
    experiment: str
    decision: Decision
    by: str

    @property
    def word(self) -> str:
        return _(DECISION_WORDS[self.decision])

    def headline(self) -> str:
        return _("decision recorded: {decision}", decision=self.word)

    def __str__(self) -> str:
        return _("{headline} (by {name})", headline=self.headline(), name=one_line(self.by))


@dataclass(frozen=True)
class Promoted(Entry):
    event = "promote"
    experiment: str
    version: str
    digest: str

    def headline(self) -> str:
        return _("PROMOTED: versoes/atual → {version}", version=self.version)


@dataclass(frozen=True)
class RolledBack(Entry):
    """The loop left the version `left` and went back to `version`.

    `edit` is the digest of what `version` held, if someone had edited it since it was judged.
    """

    event = "rollback"
    left: str
    version: str
    reason: str
    edit: str | None = None

    def headline(self) -> str:
        line = _("ROLLBACK: versoes/atual → {version} (the {left} folder is still there)")
        if self.edit:
            line = _(
                "ROLLBACK: versoes/atual → {version} (the {left} folder is still there). "
                "{version} had been edited since it was judged: its judged text is restored, "
                "and the edit is kept as memoria/prompts/{edit:.12}.md"
            )
        return line.format(version=self.version, left=self.left, edit=self.edit)

    def __str__(self) -> str:
        reason = one_line(self.reason)
        return _("{headline}. Reason: {reason}", headline=self.headline(), reason=reason)
