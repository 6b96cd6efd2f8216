"""The commands that work on a loop folder."""

from collections.abc import Callable
from functools import wraps

from loopr_lab.cli.call import Call
from loopr_lab.language import _
from loopr_lab.numbers import read_count
from loopr_lab.promotion import Entry, Loop


def loop_command(command: Callable[[Call], object]) -> Callable[[Call], int]:
    """Gives a command its LOOP argument, and prints its result."""

    @wraps(command)
    def run(call: Call) -> int:
        call.add_argument("loop", metavar="LOOP", help=_("the loop folder"))
        result = command(call)
        print(result.headline() if isinstance(result, Entry) else result)
        return 0

    return run


@loop_command
def init(call: Call) -> object:
    call.add_argument("--v1", metavar="FILE", required=True, help=_("the prompt in use"))
    call.add_argument(
        "--candidate", "--candidata", metavar="FILE", required=True, help=_("the prompt to test")
    )
    args = call.parse()
    return Loop.init(args.loop, args.v1, args.candidate).history()[0]


@loop_command
def candidate(call: Call) -> object:
    call.add_argument("file", metavar="FILE", help=_("the prompt to test next"))
    args = call.parse()
    return Loop(args.loop).candidate(args.file)


@loop_command
def card(call: Call) -> object:
    what = _("what was changed (default: the plan's hypothesis)")
    call.add_argument("--hypothesis", "--hipotese", metavar="TEXT", help=what)
    call.add_argument("--tokens", metavar="N", help=_("what the cycle cost"))
    args = call.parse()
    tokens = None if args.tokens is None else read_count(args.tokens)
    made = Loop(args.loop).card(args.hypothesis, tokens)
    return made.published() if call.published else made


@loop_command
def decide(call: Call) -> object:
    choices = _("approved, rejected or wait (aprovado, rejeitado or esperar)")
    call.add_argument("decision", metavar="DECISION", help=choices)
    call.add_argument("--by", "--por", metavar="NAME", required=True, help=_("who decided"))
    args = call.parse()
    return Loop(args.loop).decide(args.decision, by=args.by)


@loop_command
def promote(call: Call) -> object:
    return Loop(call.parse().loop).promote()


@loop_command
def rollback(call: Call) -> object:
    why = _("why, for the ledger")
    call.add_argument("--reason", "--motivo", metavar="TEXT", required=True, help=why)
    args = call.parse()
    return Loop(args.loop).rollback(args.reason)
