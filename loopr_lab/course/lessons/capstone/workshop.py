"""Where the agent writes a candidate: the real headless loop, under a frozen rubric."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from loopr_lab.course.lessons.capstone import fake_agent
from loopr_lab.course.lessons.headless_loop.practice import FILES, Practice
from loopr_lab.errors import LooprError
from loopr_lab.longrun import Ending, Run

TEMPLATE = f"""\
Write the clinic's follow-up message.
- Describe the treatment and its price.
- {fake_agent.OPT_OUT}.
"""
RUBRIC = """\
from pathlib import Path

PROMPT = Path("candidate.md").read_text()

def test_gives_the_price(): assert "price" in PROMPT
def test_lets_clients_opt_out(): assert "STOP" in PROMPT
def test_is_short(): assert 0 < len(PROMPT.split()) <= 100
"""
PROJECT = {
    "template.md": TEMPLATE,
    "candidate.md": "",
    "tests/test_rubric.py": RUBRIC,
    "pytest.ini": FILES["pytest.ini"],
}


class Workshop(Practice):
    base_files = PROJECT


@contextmanager
def drafted(briefing: str) -> Iterator[tuple[Path, Run]]:
    """Run the fake agent in a temp project, until its draft passes the rubric."""
    with Workshop.throwaway(PERMITIDOS="candidate.md") as workshop:
        (workshop.run_folder / "prompt.md").write_text(briefing, encoding="utf-8")
        run = workshop.run(shlex.join([sys.executable, "-I", fake_agent.__file__]), show=False)
        if run.ending is not Ending.DONE:
            raise LooprError(f"the agent's draft did not pass the rubric:\n{run}")
        yield workshop.project / "candidate.md", run
