"""One turn of the agent in its clone, from the briefing to the changes that may stay."""

import os
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from loopr_lab.language import N_, _
from loopr_lab.longrun import events
from loopr_lab.longrun.agent_command import command_line
from loopr_lab.longrun.agent_output import AgentTurn
from loopr_lab.longrun.clone import AgentChanges, Clone
from loopr_lab.longrun.folders import FILE_CLOCK_LAG
from loopr_lab.longrun.journal import Journal, listing
from loopr_lab.longrun.notes import Notes
from loopr_lab.longrun.prompt import briefing, read_task
from loopr_lab.longrun.turns import take_turn
from loopr_lab.supervisor import Finished


@dataclass(frozen=True)
class Work:
    turn: AgentTurn
    changes: AgentChanges
    idea: str
    reason_to_give_up: str
    period: tuple[float, float]


class Worker:
    def __init__(self, clone: Clone, journal: Journal, stand_in: str) -> None:
        self.clone, self.journal, self.notes = clone, journal, Notes(journal, clone)
        environment, settings = clone.environment, clone.settings
        self.task = environment.relocate(read_task(journal.folder, settings), clone.root)
        # The agent is told these commands, and may run them, as they work in its clone.
        commands: dict[str, Any] = {
            name: environment.relocate_command(getattr(settings, name), clone.root)
            for name in ("quick_test", "final_test", "score", "setup")
        }
        self.settings = replace(settings, **commands)
        self.argv = command_line(
            settings.agent,
            model=settings.model,
            args=settings.agent_args,
            tests=commands.values(),
            cwd=settings.project,
            env=os.environ | settings.variables,
            command=environment.relocate_command(settings.agent_command, clone.root),
            stand_in=stand_in,
        )

    def work(self, number: int, commit: str, news: list[str], transcripts: Path) -> Work:
        clone, notes, settings = self.clone, self.notes, self.settings
        clone.begin_turn(commit)
        notes.hand_in()
        folder = os.path.relpath(clone.run_folder, clone.root / clone.scope.project)
        prompt = briefing(self.task, settings, folder, number, news)
        env = {"LOOPR_CYCLE": str(number), "LOOPR_RUN_FOLDER": str(clone.run_folder)}

        def attempt() -> Finished:
            return clone.run(self.argv, env, stdin=prompt, log=transcripts / f"agent-{number}.log")

        time.sleep(FILE_CLOCK_LAG)
        started = time.time() - FILE_CLOCK_LAG
        try:
            turn = take_turn(
                attempt,
                changed=lambda: bool(notes.changed() or clone.changed()),
                first=number == 1,
                max_wait=settings.max_wait,
                on_wait=self._announce,
            )
        finally:
            orders = notes.take_back()
        period, idea = (started, time.time()), notes.idea()
        changes = clone.collect(transcripts / f"kept/cycle-{number}")
        changes = replace(changes, protected=changes.protected | orders)
        idea = idea or "; ".join(changes.subjects)[:200] or listing(changes.accepted)
        return Work(turn, changes, idea, notes.reason_to_give_up(), period)

    def _announce(self, seconds: float, words: str) -> None:
        events.record(self.journal.folder, "waiting", seconds=seconds)
        line = N_("the agent failed and changed nothing; trying again in {seconds:.0f}s: {words}")
        self.journal.say(_(line, seconds=seconds, words=words))
