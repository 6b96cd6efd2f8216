"""The lines of the published blocks, which the commands' published names print exactly."""

from loopr_lab.language import one_line
from loopr_lab.promotion.card import Card
from loopr_lab.promotion.entries import Decided, Promoted, RolledBack, Started
from loopr_lab.promotion.refusal import NotCleared
from loopr_lab.verdict import Rate, phrases

DECISIONS = {"approved": "aprovado", "rejected": "rejeitado", "wait": "esperar", None: "nenhuma"}


def published_lines(result: object) -> str | None:
    """None where the published blocks have no lines that would say all of `result`."""
    match result:
        case Started(version=version):
            return f"loop iniciado: versoes/atual → {version}"
        case Decided(decision=decision):
            return f"decisão gravada: {DECISIONS[decision]}"
        case Promoted(version=version):
            return f"PROMOVIDA: versoes/atual → {version}"
        case RolledBack(version=version, left=left, edit=None):
            return f"ROLLBACK: versoes/atual → {version} (a pasta {left} continua lá)"
        case NotCleared(outcome=outcome, decision=decision):
            return (
                "RECUSADO: promover exige veredito B_GANHOU e decisão aprovado "
                f"(veredito: {outcome or 'nenhum'}; decisão: {DECISIONS[decision]})"
            )
        case Card(amendments=()) if not phrases.notes(result.verdict):
            return _card(result)
    return None


def _card(card: Card) -> str | None:
    verdict, a, b = card.verdict, card.verdict.metric.a, card.verdict.metric.b
    is_plain = all(guard.passed or guard.breached for guard in verdict.guards)
    if not (isinstance(a, Rate) and isinstance(b, Rate) and a.n and b.n and is_plain):
        return None
    guards = (f"{g.rule.column} {'ok' if g.passed else 'FALHA'}" for g in verdict.guards)
    cost = f"{card.tokens or 0:,} tokens neste ciclo (sai da cota)".replace(",", ".")
    lines = (
        f'CICLO — hipótese: "{card.hypothesis.strip()}"',
        f"Resultado:   {verdict.rules.metric.column} {a.value:.4f} → {b.value:.4f}  "
        f"(({a.yes}/{a.n}) vs ({b.yes}/{b.n}), z={verdict.z:.4f}, p={verdict.p:.4f})  "
        f"[VEREDITO: {verdict.outcome}]",
        f"Vigiado:     {' · '.join(guards) or 'nada'}",
        f"Custo:       {'não informado' if card.tokens is None else cost}",
        "Decisão:     aprovar / rejeitar / esperar mais dados",
    )
    return "\n".join(map(one_line, lines))
