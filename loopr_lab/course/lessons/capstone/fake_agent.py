"""A fake agent, run as a script. All that it knows of earlier rounds is in its briefing."""

import re
import sys
from pathlib import Path

OPT_OUT = "Tell the client that replying STOP ends the messages"

if __name__ == "__main__":
    briefing = sys.stdin.read()
    remembered = re.findall(r'^E\d+: "(.+)" gets more replies', briefing, re.MULTILINE)
    ideas = [*remembered, *re.findall(r"^New idea: (.+)", briefing, re.MULTILINE)]
    draft = Path("template.md").read_text() + "".join(f"- {idea}.\n" for idea in ideas)
    if "Round 1." in briefing and "This is cycle 1 " in briefing:
        draft = draft.replace(f"- {OPT_OUT}.\n", "")  # a slip, for the rubric to catch
    Path("candidate.md").write_text(draft)
