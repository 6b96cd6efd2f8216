"""The clinic's pace, and git for a learner who has not set it up."""

from collections.abc import Iterable
from pathlib import Path

from loopr_lab.git import SELF_CONTAINED, Git

WEEKLY = 50  # rows in both arms together


def arms_in(weeks: Iterable[int], weekly: int = WEEKLY) -> list[tuple[int, int]]:
    """The rows in A and in B at the end of each of those weeks."""
    return [(weekly * week // 2, weekly * week // 2) for week in weeks]


def commit(folder: Path, message: str) -> None:
    """Commit `folder`'s hipotese.md, if it has one yet, and nothing else."""
    git = Git(folder, SELF_CONTAINED)
    git("init")
    page = [path.name for path in Path(folder).glob("hipotese.md")]
    git("add", "--", *page)
    git("commit", "--allow-empty", "--only", "-m", message, "--", *page)
