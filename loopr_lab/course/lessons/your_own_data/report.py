"""A verdict as one HTML page that needs no other file, no script and no network."""

from collections.abc import Sequence
from html import escape
from pathlib import Path

from loopr_lab.course.kit.markup import details, preformatted, table
from loopr_lab.course.lessons.verdicts import plot_guardrails, plot_rates, plot_weekly, plot_z
from loopr_lab.files import write_atomically
from loopr_lab.language import _, current_language
from loopr_lab.promotion import Card
from loopr_lab.verdict import RULES, Verdict

STYLE = (
    "body{font:16px/1.5 system-ui,sans-serif;color:#222;background:#fff;max-width:54em;"
    "margin:2em auto;padding:0 1em}pre{font-size:13px;overflow-wrap:anywhere}"
    "img{display:block;margin:1em 0}h3{margin:1.5em 0 .4em}"
)


def report_body(card: Card, weeks: Sequence[Verdict] = ()) -> str:
    """The card first, then the evidence and the rules."""
    verdict = card.verdict
    charts = [plot_rates(verdict)]
    charts += [plot_guardrails(verdict)] if verdict.guards else []
    charts += [plot_weekly(weeks)] if len(weeks) > 1 else []
    rules = [
        (_(RULES[name].label), rule if isinstance(rule, str) else " · ".join(rule) or "–")
        for name, rule in verdict.rules.typed().items()
    ]
    return (
        f"{card.html()}<h3>{_('The evidence')}</h3>{''.join(chart.html() for chart in charts)}"
        + details(_("The statistics"), preformatted(str(verdict)) + plot_z(verdict).html())
        + details(_("The rules"), table((_("Rule"), _("Value")), rules))
    )


def save_report(path: str | Path, card: Card, weeks: Sequence[Verdict] = ()) -> Path:
    """Write the page. It holds counts and figures, and none of the rows."""
    title = escape(card.hypothesis)
    write_atomically(
        Path(path),
        f'<!doctype html>\n<html lang="{current_language()}"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width,initial-scale=1">'
        f"<title>{title}</title><style>{STYLE}</style></head>\n"
        f"<body><main><h2>{title}</h2>{report_body(card, weeks)}</main></body></html>\n",
    )
    return Path(path)
