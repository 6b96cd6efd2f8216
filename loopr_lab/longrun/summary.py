"""The morning after: how a folder's last run ended, what it did and cost, and what to type next."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from math import inf
from pathlib import Path

from loopr_lab.files import typed_path
from loopr_lab.git import Git
from loopr_lab.language import N_, Printable, _, localized, ngettext, one_line
from loopr_lab.longrun.agent_output import Spending
from loopr_lab.longrun.diagnosis import Diagnosis, Health, diagnose
from loopr_lab.longrun.events import LastRun
from loopr_lab.longrun.result import Cycle, CycleOutcome, Ending, read_latest_cycles

FILES_SHOWN = 20
ENDINGS: dict[str, str] = {
    Ending.DONE: N_("done: the final test passed"),
    Ending.IMPROVED: N_("the score improved"),
    Ending.CYCLE_CAP: N_("it reached the cap on cycles"),
    Ending.TOKEN_CAP: N_("it reached the cap on tokens"),
    Ending.COST_CAP: N_("it reached the cap on cost"),
    Ending.STAGNATION: N_("too many cycles made no progress"),
    Ending.BLOCKED: N_("the agent gave up: {words}"),
    "interrupted": N_("it was interrupted"),
    "error": N_("it could not start or go on: {words}"),
}
OUTCOMES = {
    CycleOutcome.DONE: N_("done"),
    CycleOutcome.BLOCKED: N_("blocked"),
    CycleOutcome.REVERTED: N_("reverted"),
    CycleOutcome.PROGRESS: N_("progress"),
    CycleOutcome.TIME_CAP: N_("time cap"),
    CycleOutcome.MEMORY_CAP: N_("memory cap"),
    CycleOutcome.NO_PROGRESS: N_("no progress"),
    CycleOutcome.INTERRUPTED: N_("interrupted"),
    CycleOutcome.KEPT: N_("kept"),
    CycleOutcome.DISCARDED: N_("discarded"),
}


@dataclass(frozen=True)
class RunSummary(Printable):
    found: Diagnosis
    cycles: tuple[Cycle, ...]

    @property
    def usage(self) -> Spending:
        used = (
            Spending(c.input_tokens, c.cached_tokens, c.output_tokens, c.cost) for c in self.cycles
        )
        return sum(used, Spending())

    def lines(self) -> list[str]:
        """All but the ending, which the loop says in its own last line."""
        lines = [ngettext("{n} cycle:", "{n} cycles:", len(self.cycles))] if self.cycles else []
        lines += [*map(_cycle_line, self.cycles), *self._cost()]
        if (run := self.found.run) and run.branch:
            lines += _branch_lines(Git(self.found.folder), run)
        if run and run.transcripts:
            lines.append(_("transcripts: {folder}", folder=run.transcripts))
        return [*map(one_line, lines)]

    def __str__(self) -> str:
        heading = one_line(f"{self.found.folder.name}: {ending_text(self.found)}")
        return "\n".join([heading, *self.lines()])

    def _cost(self) -> Iterator[str]:
        usage, tokens = self.usage, sum(cycle.tokens or 0 for cycle in self.cycles)
        if usage.tokens:
            yield _("tokens: {input:,} input, {cached:,} cached, {output:,} output", **vars(usage))
        elif tokens:  # Release 0.1 recorded only the total.
            yield _("tokens: {tokens:,}", tokens=tokens)
        if usage.cost is not None:
            yield _(
                "cost: US$ {cost:,.{places}f}", cost=usage.cost, places=2 + 2 * (usage.cost < 0.1)
            )
        elif self.cycles:
            yield _("cost: not reported by the agent")


def summarize(run_folder: str | Path) -> RunSummary:
    folder = typed_path(run_folder).resolve()
    cycles, found = read_latest_cycles(folder), diagnose(folder, inf)
    if (run := found.run) and cycles and not "" < run.started <= cycles[0].started:
        cycles = []  # They are an earlier run's.
    return RunSummary(found, tuple(cycles))


def ending_text(found: Diagnosis) -> str:
    run, line = found.run, found.last_line
    if found.health == Health.IDLE:
        return _("nothing has changed for {minutes:,} min", minutes=found.quiet_minutes)
    if found.health == Health.WORKING and not (run and run.ending):
        return _("running; last heard: {line}", line=line) if run or line else _("not started")
    if found.health == Health.VANISHED and not run:
        return _("no loop is alive after “{line}”", line=line)
    if not run:
        return line or _("closed by a person")
    if run.ending:
        return _(ENDINGS.get(run.ending, "{words}"), words=run.words)
    return (
        _("closed by a person") if run.closed else _("the loop was killed; run it again to resume")
    )


def _cycle_line(cycle: Cycle) -> str:
    parts = [_(OUTCOMES[cycle.outcome])]
    if cycle.score is not None:
        parts.append(_("score {score:.6g}", score=cycle.score))
    elif cycle.passing is not None:
        parts.append(_("{count} passing", count=cycle.passing))
    parts += [f"{localized(cycle.seconds, '.0f')}s", cycle.idea, ", ".join(cycle.reverted[:3])]
    return f"{cycle.cycle:3}. {' · '.join(filter(None, parts))}"


def _branch_lines(git: Git, run: LastRun) -> Iterator[str]:
    span = f"{run.base[:12]}..{run.branch}"
    counted = git.attempt("diff", "--numstat", "--no-renames", "--no-relative", "-z", span, "--")
    if counted.returncode:
        yield _("the branch {branch} is not in this repository", branch=run.branch)
        return
    rows = [row.split("\t", 2) for row in counted.stdout.decode(errors="replace").split("\0")[:-1]]
    if not rows:
        yield _("no file is changed on {branch}", branch=run.branch)
        return
    yield ngettext(
        "{n} file is changed on {branch}:",
        "{n} files are changed on {branch}:",
        len(rows),
        branch=run.branch,
    )
    for added, removed, path in rows[:FILES_SHOWN]:
        yield f"  {path}" if added == "-" else f"  {path}  +{added} -{removed}"
    if len(rows) > FILES_SHOWN:
        yield "  …"

    def command(*words: str) -> str:
        return shlex.join(["git", "-C", top, *words])

    top = git("rev-parse", "--show-toplevel")
    yield _("review:  {command}", command=command("diff", span))
    if git.attempt("merge-base", "--is-ancestor", run.branch, "HEAD").returncode:
        yield _("merge:   {command}", command=command("merge", run.branch))
        # After a rebase or an amend, a merge would bring the person's old commits back.
        if git.attempt("merge-base", "--is-ancestor", run.base, "HEAD").returncode:
            yield _("or only the run's commits: {command}", command=command("cherry-pick", span))
        yield _("discard: {command}", command=command("branch", "-D", run.branch))
    else:
        yield _("merged already; to undo: {command}", command=command("revert", "--no-edit", span))
