"""A fake agent, run as a script. All that it knows of earlier rounds is in its briefing."""

import re
import sys
from pathlib import Path

if __name__ == "__main__":
    # Its memory and its new idea each quote a line, which ends in a [number].
    ideas = dict.fromkeys(re.findall(r'"([^"\n]+ \[\d\])"', sys.stdin.read()))
    *opening, opt_out = Path("template.md").read_text("utf-8").splitlines()
    candidate = Path("candidate.md")
    is_first_try = not candidate.read_text("utf-8")
    # Its very first draft has a slip, for the rubric to catch: it drops the way to opt out.
    slips = is_first_try and all(idea.endswith("[1]") for idea in ideas)
    lines = [*opening, *([] if slips else [opt_out]), *(f"- {idea}" for idea in ideas)]
    candidate.write_text("\n".join(lines) + "\n", "utf-8")
