"""Where the agent writes a candidate: the real headless loop, under a frozen rubric."""

import shlex
import sys
from functools import cache

from loopr_lab.course.lessons.capstone import fake_agent
from loopr_lab.course.lessons.headless_loop.practice import FILES, Practice
from loopr_lab.errors import LooprError
from loopr_lab.language import N_, _
from loopr_lab.longrun import Ending, Run

TEMPLATE = N_(
    "Write the clinic's follow-up message.\n"
    "- Describe the treatment, and give its price in R$.\n"
    "- Tell the client that replying STOP ends the messages.\n"
)
RUBRIC = """\
from pathlib import Path

PROMPT = Path("candidate.md").read_text("utf-8")

def test_gives_the_price(): assert "R$" in PROMPT
def test_lets_clients_opt_out(): assert "STOP" in PROMPT
def test_is_short(): assert 0 < len(PROMPT.split()) <= 100
"""


class Workshop(Practice):
    base_files = {"pytest.ini": FILES["pytest.ini"], "tests/test_rubric.py": RUBRIC}  # noqa: RUF012


@cache  # the fake agent answers the same briefing in the same way
def drafted(briefing: str) -> tuple[str, Run]:
    """Run the fake agent in a temp project, until its draft passes the rubric."""
    files = {"template.md": _(TEMPLATE), "candidate.md": ""}
    with Workshop.throwaway(files, PERMITIDOS="candidate.md") as workshop:
        (workshop.run_folder / "prompt.md").write_text(briefing, encoding="utf-8")
        run = workshop.run(shlex.join([sys.executable, "-IS", fake_agent.__file__]), show=False)
        if run.ending is not Ending.DONE:
            raise LooprError(_("the agent's draft did not pass the rubric: {run}", run=run))
        return (workshop.project / "candidate.md").read_text("utf-8"), run
