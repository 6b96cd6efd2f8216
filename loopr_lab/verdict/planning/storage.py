"""A plan on disk, as hipotese.md. The page's reader is imported on first use: it takes 40 ms."""

import re
from collections.abc import Iterable
from pathlib import Path

from loopr_lab.errors import InputError, Refused
from loopr_lab.files import read_text, typed_path, write_atomically
from loopr_lab.language import _
from loopr_lab.numbers import number_text
from loopr_lab.verdict.planning.plan import Plan
from loopr_lab.verdict.planning.wording import forecast_lines

PLAN_FILE = "hipotese.md"
MARKUP = re.compile(r"[\\|<\[~&$*`]|(?<![^\W_])_|_(?![^\W_])")


def parse_plan(text: str) -> Plan:
    """The plan that a page's Markdown states."""
    from loopr_lab.verdict.planning.page import Page

    page = Page(text)
    rules, given = page.rules(), page.values.get
    spread = {rules.metric.column: page.values["spread"]} if "spread" in page.values else {}
    return Plan(
        page.hypothesis,
        rules,
        given("baseline"),
        given("target"),
        given("weekly"),
        page.base_rates,
        page.spreads | spread,
        given("paired", False),
    )


def read_plan(path: str | Path = PLAN_FILE) -> Plan:
    """The plan on a page, or on the hipotese.md in a folder."""
    path = plan_path(path)
    if not path.exists():
        raise InputError(
            _("there is no plan at {path}; `loopr plan --help` shows how to write one", path=path)
        )
    text = read_text(path)
    try:
        return parse_plan(text)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def write_plan(plan: Plan, path: str | Path = PLAN_FILE, *, overwrite: bool = False) -> Path:
    """Write the page. One that holds the same plan stays as it is, with any notes on it."""
    path = plan_path(path)
    if path.exists() and not overwrite:
        if _holds(path, plan):
            return path
        raise Refused(
            _(
                "REFUSED: {path} holds another plan. Edit it, or replace it with --overwrite "
                "(overwrite=True in Python)",
                path=path,
            )
        )
    text = _page_text(plan)
    parse_plan(text)  # a page that could not be read back is never written
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, text)
    return path


def plan_path(path: str | Path) -> Path:
    """`path` if it names a page, or the hipotese.md in it if it names a folder."""
    path = typed_path(path)
    names_page = path.is_file() or (path.suffix and not path.is_dir())
    return path if names_page else path / PLAN_FILE


def _holds(path: Path, plan: Plan) -> bool:
    try:
        return read_plan(path) == plan
    except InputError:
        return False


def _page_text(plan: Plan) -> str:
    """The headings and tables are read back, so they are the same in every language."""
    from loopr_lab.verdict.planning.labels import FORMAT, VALUES

    metric = plan.rules.metric
    values = vars(plan) | plan.rules.typed() | {"metric": metric.column, "better": metric.better}
    values |= {"format": FORMAT, "spread": plan.spread, "paired": "yes" if plan.paired else None}
    rules = [(label, values.get(name)) for name, (label, _read) in VALUES.items()]
    headers = ("Guardrail", "Tolerance", "Better when (lower if blank)", "Base rate", "Spread")
    guards = [
        (g.column, g.amount, g.better, plan.base_rates.get(g.column), plan.spreads.get(g.column))
        for g in plan.rules.guards
    ]
    parts = [
        "# " + _("Test plan"),
        _("The verdict reads its rules from the two tables. Commit this page before the test."),
        _table(("Rule", "Value"), [row for row in rules if row[1] is not None]),
        "## Guardrails",
        _table(headers, guards) if guards else "None.",
        "## Forecast",
        _("This is for the numbers as first written. After an edit, run `loopr plan`."),
        "\n".join(f"- {_cell(line)}" for line in forecast_lines(plan, plan.known_risks)),
    ]
    return "\n\n".join(parts) + "\n"


def _table(headers: tuple[str, ...], rows: Iterable[tuple[object, ...]]) -> str:
    lines = [list(map(_cell, row)) for row in (headers, ["---"] * len(headers), *rows)]
    widths = [min(30, max(map(len, column))) for column in zip(*lines, strict=True)]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def _cell(value: object) -> str:
    """`value` on one line, as Markdown that shows it as it is."""
    if isinstance(value, float):
        return number_text(value)
    return "" if value is None else MARKUP.sub(r"\\\g<0>", " ".join(str(value).split()))
