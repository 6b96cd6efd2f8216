"""`loopr learn`."""

from loopr_lab.cli.call import Call
from loopr_lab.language import _, one_line
from loopr_lab.learning import Proposal
from loopr_lab.learning.secrets_gate import looks_secret
from loopr_lab.longrun.learn import learn_from_run
from loopr_lab.numbers import read_number


def learn(call: Call) -> int:
    call.add_argument("run_folder", help=_("a run that has ended, with MEMORY_DIR in its loop.env"))
    call.add_argument(
        "--proposer",
        required=True,
        metavar="COMMAND",
        help=_("a shell command that reads the run's summary and prints proposals as JSON"),
    )
    call.add_argument("--threshold", default="0.7", help=_("the least score that is admitted"))
    call.add_argument("--timeout", default="300", help=_("seconds that the proposer may take"))
    call.add_argument(
        "--any-run",
        action="store_true",
        help=_("learn even from a run that neither finished nor kept a gain"),
    )
    arguments = call.parse()
    review = learn_from_run(
        arguments.run_folder,
        arguments.proposer,
        threshold=read_number(arguments.threshold),
        timeout=read_number(arguments.timeout),
        any_run=arguments.any_run,
    )
    print(review.headline)
    for proposal in review.applied:
        print(" ", _("applied: {change}", change=_change(proposal)))
    for each in review.rejected:
        print(" ", _("rejected: {change} ({why})", change=_change(each.proposal), why=each.reason))
    for each in review.failed:
        print(" ", _("failed: {change} ({why})", change=_change(each.proposal), why=each.reason))
    return 0


def _change(proposal: Proposal) -> str:
    """Like `memory Add "Closed on Sundays"`. Output ends up in logs, so a secret is left out."""
    texts = vars(proposal.op).values()
    quoted = [_("[not shown]") if looks_secret(text) else f'"{one_line(text)}"' for text in texts]
    return f"{proposal.target} {type(proposal.op).__name__} {' → '.join(quoted)}"
