"""An exit code of 0 is a claim. These are the reasons not to believe it."""

import os
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from loopr_lab.language import N_, _
from loopr_lab.longrun.journal import listing
from loopr_lab.longrun.scope import CODE
from loopr_lab.longrun.test_report import SKIPS, RunnerReport

REASONS = {
    "rewritten": N_("frozen files were changed while the tests ran: {names}"),
    "other_copy": N_("the tests loaded another copy of the project: {names}"),
    "borrowed": N_("the tests loaded new files that a fresh clone would lack: {names}"),
    "unfinished": N_("the test process exited before its tests had finished"),
    "patched": N_("the solution changed the test runner, or which tests it selects"),
    "not_passed": N_("not seen to pass, nor skipped by the frozen tests: {names}"),
    "lost": N_("ran at the start and no longer do: {names}"),
    "no_tests": N_("no test passed"),
}


class Doubt(NamedTuple):
    reason: str
    names: str

    def __str__(self) -> str:
        return _(REASONS[self.reason], names=self.names)


def first_doubt(
    now: RunnerReport,
    start: RunnerReport,
    *,
    rewritten: Iterable[str],
    borrowed: Iterable[str],
    is_permitted: Callable[[str], bool],
) -> Doubt | None:
    is_cut_short = now["exited"] or now["begin"] - now["end"]
    is_silent = now.totals is None and start.totals is not None
    reselected = now["changed options"] - start["options"] if start["options"] else set()
    skips = now["solution skipped"] if not start["unittest skipped"] else set()
    findings = {
        "rewritten": rewritten,
        "other_copy": now["other copy"],
        "borrowed": borrowed,
        "unfinished": ["?"] if is_cut_short or is_silent else [],
        "patched": now["patched"] | reselected | skips,
        "not_passed": _not_passed(now, start),
        "lost": _lost(now, start, is_permitted),
        "no_tests": ["?"] if now.totals is not None and not now.totals["passed"] else [],
    }
    doubts = (Doubt(reason, listing(names)) for reason, names in findings.items() if names)
    return next(doubts, None)


def written_during(turns: list[tuple[float, float]], paths: Iterable[str]) -> list[str]:
    """A file from outside the checkout is fine, unless it was written while the agent worked."""

    def is_suspect(path: str) -> bool:
        # A solution fills its own cache again, and the kernel makes its files as they are read.
        is_cache = "cache" in "/".join(Path(path).parts[-4:]).lower() and not path.endswith(CODE)
        if is_cache or path.startswith(("/proc/", "/sys/")) or not os.path.isfile(path):  # noqa: PTH113
            return False
        return any(start <= Path(path).stat().st_mtime <= end for start, end in turns)

    return list(filter(is_suspect, paths))


def _not_passed(now: RunnerReport, start: RunnerReport) -> list[str]:
    """A skip that changed code caused counts only if the test was skipped at the start too."""
    fine = {name for name, outcome in now.outcomes.items() if outcome in ("passed", *SKIPS[:2])}
    fine |= {name for name in now["dodged"] if start.outcomes.get(name) in SKIPS} - now["failed"]
    names = (now["expected"] | now.outcomes.keys() | now["dodged"]) - fine
    names |= now["uncollected"] - start["uncollected"]  # A frozen test file may unbind its own.
    failed = (now.totals or Counter())["failed"]
    return list(names) or ([_("{n} failed", n=failed)] if failed else [])


def _lost(now: RunnerReport, start: RunnerReport, is_permitted: Callable[[str], bool]) -> list[str]:
    ran = {name for name, outcome in start.outcomes.items() if outcome in ("passed", "failed")}
    lost = [name for name in ran if now.outcomes.get(name) == "marked"]
    if now["pytest"]:
        # Parameters may be spelled differently from run to run, so cases are counted.
        before, after = (Counter(n.split("[")[0] for n in r["expected"]) for r in (start, now))
        return lost + [name for name in before - after if not is_permitted(name.split("::")[0])]
    if now.outcomes and not start.outcomes:
        return []  # A later runner's report now hides the totals that an earlier one printed.
    before, after = start.totals or Counter(), now.totals or Counter()
    missing = before["passed"] + max(0, before["failed"] - start.not_tests) - after["passed"]
    return lost or ([_("{n} of the tests", n=missing)] if missing > 0 else [])
