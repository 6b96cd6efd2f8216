"""A verdict as one HTML page that needs no other file, no script and no network."""

from collections.abc import Iterator, Mapping, Sequence
from html import escape
from pathlib import Path

from loopr_lab.course.kit.markup import Tone, callout, preformatted, table
from loopr_lab.course.lessons.verdicts.figures import (
    plot_guardrails,
    plot_rates,
    plot_weekly,
    plot_z,
)
from loopr_lab.files import write_atomically
from loopr_lab.promotion import Card
from loopr_lab.verdict import Outcome, Verdict

MEANINGS: dict[Outcome, tuple[Tone, str]] = {
    Outcome.B_GANHOU: ("good", "B won. A person still has to approve it."),
    Outcome.A_SEGUE: ("bad", "A stays: B needs a significant gain and every guardrail."),
    Outcome.AMOSTRA_INSUFICIENTE: ("warn", "An arm is still below the minimum N."),
}
STYLE = (
    "body{font:16px/1.5 system-ui,sans-serif;color:#222;background:#fff;max-width:54em;"
    "margin:2em auto;padding:0 1em}pre{font-size:13px;overflow-wrap:anywhere}"
    "img{display:block;margin:1em 0}h3{margin:1.5em 0 .4em}"
)


def report_body(
    card: Card, weeks: Sequence[Verdict] = (), code: Mapping[str, str] | None = None
) -> str:
    """The card first, then the evidence. `code` has ways to repeat the verdict, by heading."""
    verdict = card.verdict
    charts = [plot_rates(verdict), plot_z(verdict)]
    charts += [plot_guardrails(verdict)] if verdict.guards else []
    charts += [plot_weekly(weeks)] if len(weeks) > 1 else []
    sections = {
        "Card": preformatted(str(card)),
        "Evidence": preformatted(str(verdict)) + "".join(chart.html() for chart in charts),
        "Rules": table(("Rule", "Value"), _rules(verdict)),
        **{heading: preformatted(text) for heading, text in (code or {}).items()},
    }
    tone, meaning = MEANINGS[verdict.outcome]
    return callout(tone, f"{verdict.outcome}.", meaning) + "".join(
        f"<h3>{escape(heading)}</h3>{html}" for heading, html in sections.items()
    )


def save_report(
    path: str | Path,
    card: Card,
    weeks: Sequence[Verdict] = (),
    code: Mapping[str, str] | None = None,
) -> Path:
    """Write the page. It holds counts and figures, and none of the rows."""
    title = escape(card.hypothesis)
    write_atomically(
        Path(path),
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width,initial-scale=1">'
        f"<title>{title}</title><style>{STYLE}</style></head>\n"
        f"<body><main><h2>{title}</h2>{report_body(card, weeks, code)}</main></body></html>\n",
    )
    return Path(path)


def _rules(verdict: Verdict) -> Iterator[tuple[str, str]]:
    rules, tally = verdict.rules, verdict.tally
    yield "Test metric", f"{rules.metric.column}, better when {rules.metric.better}"
    yield "Minimum N", f"{rules.min_n:,} in each arm"
    yield "Arms", f"{rules.a or 'A'} against {rules.b or 'B'}, with {rules.split:.0%} planned for B"
    if rules.start or rules.end:
        yield "Window", f"{rules.start or 'the first row'} to {rules.end or 'the last row'}"
    if tally.first_day:
        yield "Rows counted", f"{sum(tally.rows):,}, from {tally.first_day} to {tally.last_day}"
    for guard in rules.guards:
        harm = "fall" if guard.better == "higher" else "rise"
        yield "Guardrail", f"{guard.column} may {harm} by at most {guard.tolerance:g}"
