"""Where the agent writes a candidate: the real headless loop, under a frozen rubric."""

import shlex
import sys
from functools import cache

from loopr_lab.course.lessons.capstone import fake_agent
from loopr_lab.course.lessons.headless_loop.practice import Practice
from loopr_lab.errors import LooprError
from loopr_lab.language import N_, _
from loopr_lab.longrun import Ending, Run

TEMPLATE = N_(
    "Write the clinic's follow-up message.\n"
    "- Describe the treatment, and give its price in R$.\n"
    "- Tell the client that replying STOP ends the messages.\n"
)
RUBRIC = """\
set -e
grep -qF 'R$' candidate.md            # gives the price
grep -q STOP candidate.md             # lets clients opt out
[ $(wc -w < candidate.md) -le 100 ]   # is short
"""
CHECK = "sh tests/rubric.sh"
SETTINGS = {"TESTE_RAPIDO": CHECK, "TESTE_FINAL": CHECK, "PERMITIDOS": "candidate.md"}


@cache  # the fake agent answers the same briefing in the same way
def drafted(briefing: str) -> tuple[str, Run]:
    """Run the fake agent in a temp project, until its draft passes the rubric."""
    files = {"template.md": _(TEMPLATE), "candidate.md": "", "tests/rubric.sh": RUBRIC}
    with Practice.throwaway(files, **SETTINGS) as workshop:
        (workshop.run_folder / "prompt.md").write_text(briefing, encoding="utf-8")
        run = workshop.run(shlex.join([sys.executable, "-IS", fake_agent.__file__]), show=False)
        if run.ending is not Ending.DONE:
            raise LooprError(_("the agent's draft did not pass the rubric: {run}", run=run))
        return (workshop.project / "candidate.md").read_text("utf-8"), run
