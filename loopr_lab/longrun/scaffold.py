"""A new run folder, and the names of the files in one."""

import re
from datetime import date
from pathlib import Path

import platformdirs

from loopr_lab.errors import InputError
from loopr_lab.files import typed_path
from loopr_lab.language import N_, _

RUNS = "longrun"
LOG, FAILURES, CYCLES = "loop.log", "failures.md", "cycles.jsonl"
BLOCKED, IDEA, HIDDEN_SCORES = "BLOQUEADO.md", "idea.md", "hidden-scores"
# Who writes what: the person, the agent and the loop.
ORDERS = ("loop.env", "prompt.md", "goal.md")
NOTES = ("state.md", "plan.md", BLOCKED)
RECORDS = (CYCLES, "events.jsonl", HIDDEN_SCORES)
RUN_FILES = (*ORDERS, *NOTES, IDEA, LOG, FAILURES, *RECORDS)

# Or a stash or a switch during a run would take these away, and then refuse to put them back.
UNTRACKED = (".gitignore", LOG, FAILURES, *RECORDS, "agent-*.md")

TEMPLATES = {
    "goal.md": N_("# Goal: {slug}\n\nWhat must be true at the end, and which tests show it.\n"),
    "plan.md": N_("# Plan\n\n1. The first small step.\n"),
    "state.md": N_("# State\n\nNot started.\n"),
    "prompt.md": N_(
        "Read goal.md, plan.md and state.md in the run folder. Take the next small step\n"
        "towards the goal, run the tests, then note in state.md where the work stands.\n"
    ),
    "loop.env": N_("""\
# Required. The quick test measures progress and the final test decides.
QUICK_TEST=""
FINAL_TEST=""
# Required. Paths that are frozen, and paths that the agent may change.
PROTECTED=""
PERMITTED=""

# Cycles; minutes and memory for each; cycles in a row without progress.
MAX_CYCLES=6
CYCLE_MINUTES=20
MEM=8G
STAGNATION=3

# codex or claude. AGENT_CMD takes any other command.
AGENT=codex

# docs/headless-loop.md explains the rest: AGENT_MODEL, AGENT_ARGS, SETUP, HIDDEN_TEST,
# MAX_TOKENS, MAX_COST, MAX_WAIT, SCORE, BETTER, HIDDEN_SCORE and MEMORY_DIR.
"""),
    FAILURES: N_("# Failures\n\n"),
    LOG: "",
}


def state_folder() -> Path:
    return platformdirs.user_state_path("loopr")


def ignore_the_logs(run_folder: Path) -> None:
    if run_folder.parent.name == RUNS and not (path := run_folder / ".gitignore").exists():
        path.write_text("".join(f"/{name}\n" for name in UNTRACKED), encoding="utf-8")


def existing_folder(path: str | Path) -> Path:
    folder = typed_path(path).resolve()
    if not folder.is_dir():
        raise InputError(_("{folder} is not a folder", folder=folder))
    return folder


def new_run(project: str | Path, slug: str) -> Path:
    """Make PROJECT/longrun/YYYY-MM-DD-SLUG/ with its files, and return it."""
    root = existing_folder(project)
    if not re.fullmatch(r"\w[\w. -]*", slug):
        raise InputError(_("name the run with letters, digits and dashes, not {slug!r}", slug=slug))
    folder = root / RUNS / f"{date.today()}-{slug}"
    if folder.exists():
        raise InputError(_("{folder} already exists; choose another name", folder=folder))
    folder.mkdir(parents=True)
    for name, template in TEMPLATES.items():
        (folder / name).write_text(_(template, slug=slug), encoding="utf-8")
    return folder
