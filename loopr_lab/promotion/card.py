"""The five lines that a person reads before deciding."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

from loopr_lab.errors import InputError
from loopr_lab.language import Printable, _, ngettext, one_line
from loopr_lab.promotion.experiment import Experiment, Loss, count_candidates, losses_of
from loopr_lab.verdict import Rate, Verdict, card_html, phrases
from loopr_lab.verdict.card_html import Row


@dataclass(frozen=True)
class Card(Printable):
    """`Card(verdict, hypothesis)` needs no loop. `Loop.card` adds what the ledger knows."""

    verdict: Verdict
    hypothesis: str
    tokens: int | None = None
    amendments: tuple[str, ...] = ()
    losses: tuple[Loss, ...] = ()  # the candidate's, before this verdict
    candidates: int = 0  # that the same eval cases have served
    planned: str | None = None  # the plan's hypothesis

    def __post_init__(self) -> None:
        if not self.hypothesis.strip():
            raise InputError(_("the card needs a hypothesis: give --hypothesis, or write a plan"))
        if self.tokens is not None and self.tokens < 0:
            raise InputError(_("the tokens must be 0 or more, not {n}", n=self.tokens))

    @classmethod
    def of(
        cls,
        tested: Experiment,
        experiments: Collection[Experiment],
        hypothesis: str | None = None,
        tokens: int | None = None,
    ) -> Self:
        latest = tested.latest
        shown = [(tested.name, guard.rule, guard.observed) for guard in latest.verdict.guards]
        losses = losses_of(latest.candidate, experiments)
        return cls(
            latest.verdict,
            (latest.hypothesis or "") if hypothesis is None else hypothesis,
            tokens,
            tested.amendments,
            tuple(Loss(name, g) for name, g in losses if (name, g.rule, g.observed) not in shown),
            count_candidates(latest, experiments),
            latest.hypothesis,
        )

    @property
    def looks(self) -> int:
        return self.verdict.look

    def __str__(self) -> str:
        guards = " · ".join(map(phrases.guard_phrase, self.verdict.guards)) or _("none")
        verdict = _("VERDICT: {outcome}", outcome=self.verdict.outcome)
        cautions = [verdict, *phrases.notes(self.verdict), *self._cautions()]
        lines = (
            _('CYCLE — hypothesis: "{text}"', text=self.hypothesis.strip()),
            _("Result:      {text}", text=_noted(phrases.metric_phrase(self.verdict), cautions)),
            _("Guardrails:  {text}", text=_noted(guards, self._earlier_losses())),
            _("Cost:        {text}", text=self._cost()),
            _("Decision:    {text}", text=_("approve / reject / wait for more data")),
        )
        return "\n".join(map(one_line, lines))

    def published(self) -> str:
        """The published lines. They suit a plain test of two rates; any other card says more."""
        verdict, a, b = self.verdict, self.verdict.metric.a, self.verdict.metric.b
        is_plain = not (self.amendments or phrases.notes(verdict))
        if not (is_plain and isinstance(a, Rate) and isinstance(b, Rate) and a.n and b.n):
            return str(self)
        words = {"passed": "ok", "breached": "FALHA"}
        guards = (f"{g.rule.column} {words.get(g.status, 'SEM DADOS')}" for g in verdict.guards)
        lines = (
            f'CICLO — hipótese: "{self.hypothesis.strip()}"',
            f"Resultado:   {verdict.rules.metric.column} {a.value:.4f} → {b.value:.4f}  "
            f"(({a.yes}/{a.n}) vs ({b.yes}/{b.n}), z={verdict.z:.4f}, p={verdict.p:.4f})  "
            f"[VEREDITO: {verdict.outcome}]",
            f"Vigiado:     {' · '.join(guards) or 'nada'}",
            f"Custo:       {self._cost()}",
            "Decisão:     aprovar / rejeitar / esperar mais dados",
        )
        return "\n".join(map(one_line, lines))

    def html(self) -> str:
        rows = [
            Row(_("Hypothesis"), self.hypothesis.strip()),
            *card_html.verdict_rows(self.verdict),
            *(Row(_("Earlier"), loss, tone="bad") for loss in self._earlier_losses()),
            *(Row(_("Note"), caution, tone="wait") for caution in self._cautions()),
            Row(_("Cost"), self._cost()),
            Row(_("Your decision"), _("approve / reject / wait for more data")),
        ]
        title, outcome = phrases.headline(self.verdict), self.verdict.outcome
        return card_html.frame(title, outcome, rows, card_html.TONES[outcome])

    def _repr_mimebundle_(self, **_options: object) -> dict[str, str]:
        return {"text/plain": str(self), "text/html": self.html()}

    def _cautions(self) -> list[str]:
        cautions = [_("AMENDED: {reason}", reason=reason) for reason in self.amendments]
        if self.planned and self.planned != self.hypothesis.strip():
            cautions.append(_('the plan\'s hypothesis was "{text}"', text=self.planned))
        if self.candidates:
            served = ngettext(
                "these cases have served {n} candidate",
                "these cases have served {n} candidates",
                self.candidates,
            )
            cautions.append(served)
        return cautions

    def _earlier_losses(self) -> list[str]:
        """One sentence for each experiment and guardrail, with the counts of its last failure."""
        grouped: dict[tuple[str, str], list[str]] = {}
        for name, guard in self.losses:
            grouped.setdefault((name, guard.rule.column), []).append(phrases.guard_phrase(guard))
        return [
            ngettext(
                "this candidate failed a guardrail in {name}: {guard}",
                "this candidate failed a guardrail {n} times in {name}, last with {guard}",
                len(set(failures)),
                name=name,
                guard=failures[-1],
            )
            for (name, _column), failures in grouped.items()
        ]

    def _cost(self) -> str:
        if self.tokens is None:
            return _("not given")
        return _("{tokens:,} tokens this cycle (taken from the quota)", tokens=self.tokens)


def _noted(text: str, notes: list[str]) -> str:
    return "  ".join([text, *(f"[{note}]" for note in notes)])
