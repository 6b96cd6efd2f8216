"""What a loop answers when one of its safety rules says no."""

from loopr_lab.errors import Refused
from loopr_lab.language import Printable, _, one_line
from loopr_lab.promotion.entries import DECISION_WORDS, Decision
from loopr_lab.verdict import Outcome


class Refusal(Printable, Refused):
    def __init__(self, why: str) -> None:
        self.why = one_line(why)
        super().__init__(_("REFUSED: {why}", why=self.why))


class NotCleared(Refusal):
    """A promotion lacks the win or the approval."""

    def __init__(self, outcome: Outcome | None = None, decision: Decision | None = None) -> None:
        self.outcome, self.decision = outcome, decision
        super().__init__(
            _(
                "promoting needs verdict B_GANHOU and decision approved "
                "(verdict: {outcome}; decision: {decision})",
                outcome=outcome or _("none"),
                decision=_(DECISION_WORDS[decision]) if decision else _("none"),
            )
        )
