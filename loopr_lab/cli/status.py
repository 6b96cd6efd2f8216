"""`loopr status`. It imports only the engine that the folder belongs to."""

from pathlib import Path

from loopr_lab.cli.call import Call
from loopr_lab.language import _


def status(call: Call) -> int:
    call.add_argument("folder", metavar="FOLDER", help=_("a loop folder or a run folder"))
    folder = Path(call.parse().folder)
    if (folder / "loop.env").is_file():
        from loopr_lab.longrun.summary import summarize

        print(summarize(folder))
    else:
        from loopr_lab.promotion import Loop

        print(Loop(folder).status())
    return 0
