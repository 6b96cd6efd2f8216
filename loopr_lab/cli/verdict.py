"""`loopr verdict`: judge the rows of a file, and record the verdict if a loop is named."""

import argparse
import json
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, get_args

from loopr_lab.cli.call import Call
from loopr_lab.language import _
from loopr_lab.verdict import RULES, Columns, Outcome, Rules, Verdict, judge, read_plan
from loopr_lab.verdict.columns import LAYOUT_FLAGS, DecimalMark
from loopr_lab.verdict.serialize import to_dict
from loopr_lab.verdict.wording import verdict_lines


def verdict(call: Call) -> int:
    _add_arguments(call)
    args = call.parse()
    columns = Columns(**{name: getattr(args, name) for name in LAYOUT_FLAGS})
    if args.loop is None:
        if args.amend is not None or args.holdback:
            call.error(_("--amend and --holdback need a LOOP"))
        return _show(call, args, judge(args.csv, _rules(call, args), columns))

    from loopr_lab.promotion import Loop  # most verdicts need none of this

    loop = Loop(args.loop)
    if args.holdback:
        advice = loop.holdback(judge(args.csv, _rules(call, args), columns), amend=args.amend)
        _show(call, args, advice.verdict, advice)
        return int(advice.advises_rollback)
    result = judge(args.csv, _rules(call, args, loop.plan_file), columns)
    entry = loop.record(result, amend=args.amend, plan=args.plan)
    return _show(call, args, entry.verdict, None if call.published else entry)


def add_rule_flags(group: Any, names: Iterable[str]) -> None:
    for name in names:
        rule = RULES[name]
        group.add_argument(
            *rule.flags,
            dest=name,
            metavar=rule.metavar,
            action="append" if name == "guards" else "store",
            help=_(rule.help).replace("%", "%%"),
        )


def _rules(call: Call, args: argparse.Namespace, loops_plan: Any = None) -> Rules:
    given = {name: value for name in RULES if (value := getattr(args, name)) is not None}
    if args.plan:
        return read_plan(args.plan).rules_with(**given)
    if loops_plan:  # the loop refuses rules that differ from it, unless they are amended
        return replace(read_plan(loops_plan).rules, **given)
    if args.metric is None or args.min_n is None:
        call.error(_("give --metric and --min-n, or a --plan"))
    return Rules(**given)


def _show(call: Call, args: argparse.Namespace, result: Verdict, entry: object = None) -> int:
    if args.json:
        print(json.dumps(to_dict(result), indent=2))
    else:
        print(*verdict_lines(result, call.published), *filter(None, [entry]), sep="\n")
    return 0 if result.outcome is Outcome.B_GANHOU else 1


def _add_arguments(call: Call) -> None:
    call.epilog = _("Exit 0: B_GANHOU. 1: A_SEGUE, AMOSTRA_INSUFICIENTE or refused. 2: bad input.")
    add: Any = call.add_argument
    add("loop", metavar="LOOP", nargs="?", help=_("a loop folder to record it in"))
    kinds = _("the rows: CSV, Excel, Parquet or JSON Lines")
    add("--csv", "--data", metavar="FILE", required=True, help=kinds)
    add("--plan", metavar="FILE", help=_("take the rules from this hipotese.md"))
    add("--amend", metavar="REASON", help=_("why the experiment's rules are changing"))
    holdback = _("judge the current version (B) against the one before (A); exit 1 to roll back")
    add("--holdback", action="store_true", help=holdback)
    add("--json", action="store_true", help=_("print the verdict as JSON"))
    add_rule_flags(call.add_argument_group(_("rules")), RULES)

    add = call.add_argument_group(_("layout of the file")).add_argument
    add("--variant-col", dest="variant", metavar="COL", help=_("the arms (default: variante)"))
    add("--date-col", dest="date", metavar="COL", help=_("the dates (default: data)"))
    add("--id-col", dest="id", metavar="COL", help=_("the rows' ids (default: id)"))
    add("--date-format", metavar="FORMAT", help=_("like DD/MM/YYYY, if dates are ambiguous"))
    add("--decimal", choices=get_args(DecimalMark), help=_("if numbers like 1.234 are ambiguous"))
    add("--sheet", metavar="NAME", help=_("if several sheets have the columns"))
