"""A verdict as a card. It inherits the page's ink and tints its ground, so any theme will do."""

from collections.abc import Iterable
from html import escape
from typing import NamedTuple

from loopr_lab.language import _
from loopr_lab.verdict import phrases
from loopr_lab.verdict.findings import Findings, GuardResult, Outcome

TONES = {Outcome.B_GANHOU: "good", Outcome.A_SEGUE: "bad", Outcome.AMOSTRA_INSUFICIENTE: "wait"}
COLOURS = {"good": "0,158,115", "bad": "213,94,0", "wait": "200,145,0", "": "128,128,128"}
MARKS = {"good": "✓", "bad": "✗", "wait": "…", "": ""}


class Row(NamedTuple):
    label: str
    text: str
    detail: str = ""
    tone: str = ""


def verdict_html(verdict: Findings) -> str:
    rows = verdict_rows(verdict)
    return frame(phrases.headline(verdict), verdict.outcome, rows, TONES[verdict.outcome])


def verdict_rows(verdict: Findings) -> list[Row]:
    """The three things that a win needs, then any remarks."""
    guards = [_guard_row(guard) for guard in verdict.guards]
    return [
        _sample_row(verdict),
        _metric_row(verdict),
        *(guards or [Row(_("Guardrails"), _("None was set, so no harm was looked for"))]),
        *(Row(_("Note"), note) for note in phrases.notes(verdict)),
    ]


def frame(title: str, subtitle: str, rows: Iterable[Row], tone: str) -> str:
    colour = COLOURS[tone]
    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="max-width:46em;margin:6px 0;'
        f"line-height:1.45;border:1px solid rgba({colour},0.55);border-radius:8px;"
        'overflow:hidden;overflow-wrap:anywhere">'
        '<div style="display:flex;flex-wrap:wrap;justify-content:space-between;gap:2px 16px;'
        f'align-items:baseline;padding:10px 14px;background-color:rgba({colour},0.16)">'
        f'<b style="font-size:1.2em">{escape(title)}</b>'
        f'<span style="font-family:monospace">{escape(subtitle)}</span></div>'
        f"{''.join(map(_row_html, rows))}</div>"
    )


def _row_html(row: Row) -> str:
    detail = f'<div style="opacity:0.8">{escape(row.detail)}</div>' if row.detail else ""
    return (
        '<div style="display:flex;flex-wrap:wrap;gap:0 8px;padding:7px 14px;'
        'border-top:1px solid rgba(128,128,128,0.25)">'
        f'<b style="width:1.1em;color:rgb({COLOURS[row.tone]})">{MARKS[row.tone]}</b> '
        f'<b style="width:8em">{escape(row.label)}</b> '
        f'<div style="flex:1 1 16em">{escape(row.text)}{detail}</div></div>'
    )


def _sample_row(verdict: Findings) -> Row:
    text = _(
        "{a:,} in A and {b:,} in B, for a minimum of {least:,} in each",
        a=verdict.metric.a.n,
        b=verdict.metric.b.n,
        least=verdict.rules.min_n,
    )
    is_short = verdict.outcome is Outcome.AMOSTRA_INSUFICIENTE
    return Row(_("Sample"), text, tone="wait" if is_short else "good")


def _metric_row(verdict: Findings) -> Row:
    column = verdict.rules.metric.column
    falls_within_days = verdict.same_day and verdict.same_day.column == column
    if verdict.outcome is Outcome.AMOSTRA_INSUFICIENTE:
        finding, tone = _("not judged yet"), "wait"
    elif verdict.blanks_could_decide or falls_within_days:
        finding, tone = _("looks better, but see the note"), "bad"
    elif verdict.significant:
        finding, tone = _("clearly better"), "good"
    else:
        finding, tone = _("clearly worse") if verdict.b_is_worse else _("could be chance"), "bad"
    text = f"{column} {phrases.levels_phrase(verdict.metric)}: {finding}"
    blanks = phrases.blanks_phrases(verdict.tally.blanks.get(column, (0, 0)))
    return Row(_("Result"), text, ", ".join([phrases.gain_phrase(verdict), *blanks]), tone)


def _guard_row(guard: GuardResult) -> Row:
    column, status = guard.rule.column, _(phrases.STATUSES[guard.status])
    tone = "good" if guard.passed else "wait" if guard.status in ("blanks", "no data") else "bad"
    text = f"{column} {phrases.counts_phrase(guard.observed)}: {status}"
    return Row(_("Guardrail"), text, phrases.limits_phrase(guard), tone)
