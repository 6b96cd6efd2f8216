"""`loopr new-run` and `loopr run`."""

from functools import partial

from loopr_lab import longrun
from loopr_lab.cli.call import Call
from loopr_lab.language import _


def new_run(call: Call) -> int:
    call.add_argument("project", help=_("the project's root folder"))
    call.add_argument("slug", help=_("a short name for the run"))
    arguments = call.parse()
    print(longrun.new_run(arguments.project, arguments.slug))
    return 0


def run(call: Call) -> int:
    call.add_argument("run_folder", help=_("the folder that holds loop.env and prompt.md"))
    call.epilog = _(
        "Exit 0: done. 1: reached a cap. 2: no progress. 3: another loop is running. "
        "4: could not start or go on. 5: the agent gave up. CODEX_BIN replaces the agent's program."
    )
    folder = call.parse().run_folder
    return longrun.run(folder, on_line=partial(print, flush=True)).exit_code
