"""`loopr plan`: write a test plan, show one, or check that it came before the test."""

import argparse
import re
from collections.abc import Callable
from typing import Any

from loopr_lab.cli.call import Call
from loopr_lab.cli.verdict import add_rule_flags
from loopr_lab.errors import InputError
from loopr_lab.language import _
from loopr_lab.numbers import read_count, read_number
from loopr_lab.verdict import PLAN_FILE, Metric, check_plan, make_plan, read_plan, write_plan

NEEDED = ("metric", "baseline", "target")


def plan(call: Call) -> int:
    _add_arguments(call)
    given = vars(call.parse())
    path, check = given.pop("file"), given.pop("check")
    if check and given:
        call.error(_("--check reads the committed plan, so it takes no other option"))
    if check:
        print(check_plan(path))
    elif not given:
        print(read_plan(path))
    elif missing := [f"--{name}" for name in NEEDED if name not in given]:
        call.error(_("a new plan also needs {flags}", flags=", ".join(missing)))
    else:
        overwrite = given.pop("overwrite", False)
        metric = Metric.parse(given["metric"]).column
        given["base_rates"] = _by_column("--base-rate", given.get("base_rates", []))
        spreads = [text if ":" in text else f"{metric}:{text}" for text in given.get("spreads", [])]
        made = make_plan(**{"hypothesis": "", **given, "spreads": _by_column("--spread", spreads)})
        written = write_plan(made, path, overwrite=overwrite)
        print(made)
        print(_("The plan is in {path}. Commit it before the test starts.", path=written))
    return 0


def _by_column(flag: str, texts: list[str]) -> dict[str, float]:
    numbers = {}
    for text in texts:
        parts = re.fullmatch(r"(.+):([^:]*\d[^:]*)(:\D+)?", text)
        if not parts:
            raise InputError(_("write {flag} as COLUMN:NUMBER, not {text!r}", flag=flag, text=text))
        numbers[parts[1] + (parts[3] or "")] = read_number(parts[2])
    if len(numbers) < len(texts):
        raise InputError(_("{flag} is given twice for one column", flag=flag))
    return numbers


def _typed(read: Callable[[str], float]) -> Callable[[str], float]:
    """`read` as argparse wants it, so that an error names the flag and keeps its words."""

    def convert(text: str) -> float:
        try:
            return read(text)
        except InputError as error:
            raise argparse.ArgumentTypeError(error) from None

    return convert


def _add_arguments(call: Call) -> None:
    call.epilog = _("With no options, it shows the plan in FILE and how often it will err.")
    add: Any = call.add_argument
    add("file", nargs="?", default=PLAN_FILE, metavar="FILE", help=_("a page, or its folder"))
    add("--check", action="store_true", help=_("confirm that the plan came before its keeps"))

    group = call.add_argument_group(_("writing a plan"), argument_default=argparse.SUPPRESS)
    add, number, count = group.add_argument, _typed(read_number), _typed(read_count)
    add("--hypothesis", metavar="TEXT", help=_("what B changes, and why that should help"))
    add_rule_flags(group, ["metric", "guards", "min_n", "start", "split", "unit"])
    add("--baseline", type=number, metavar="VALUE", help=_("the metric's rate or mean today"))
    add("--target", type=number, metavar="VALUE", help=_("what would make B worth shipping"))
    add("--weekly", type=count, metavar="N", help=_("rows or units a week, in both arms together"))
    add(
        "--base-rate",
        dest="base_rates",
        action="append",
        metavar="COL:VALUE[:lower|:higher]",
        help=_("a guardrail and its rate or mean today, which gives its tolerance"),
    )
    add(
        "--spread",
        dest="spreads",
        action="append",
        metavar="[COL:]SD",
        help=_("the standard deviation of a numeric metric or guardrail; if paired, of B minus A"),
    )
    add("--paired", action="store_true", help=_("every unit will be in both arms"))
    add("--overwrite", action="store_true", help=_("replace a different plan in FILE"))
