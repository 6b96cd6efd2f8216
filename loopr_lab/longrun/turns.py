"""An agent's turn. One that fails having changed nothing is tried again, and is not a cycle."""

import time
from collections.abc import Callable
from dataclasses import replace

from loopr_lab.errors import LooprError
from loopr_lab.language import _
from loopr_lab.longrun.agent_output import AgentTurn, Cause, Spending, read_turn
from loopr_lab.supervisor import Finished

FIRST_WAIT, LONGEST_WAIT = 2, 15 * 60
UNPROVEN_SECONDS = 20  # How long an agent that has never worked may fail for no known reason.


class AgentUnavailable(LooprError):
    """The agent cannot work, and waiting will not help, or has not."""


def take_turn(
    attempt: Callable[[], Finished],
    changed: Callable[[], bool],
    *,
    first: bool,
    max_wait: float,
    on_wait: Callable[[float, str], object],
) -> AgentTurn:
    """Call `attempt` until the agent succeeds or changes something, for `max_wait` minutes."""
    started, pause, usage = time.time(), FIRST_WAIT, Spending()
    while True:
        turn = read_turn(attempt())
        usage += turn.usage
        if not (failure := turn.failure) or changed():
            return replace(turn, usage=usage)

        words, now = failure.words, time.time()
        left = started + max_wait * 60 - now
        unproven = first and failure.cause == Cause.UNKNOWN
        if failure.cause == Cause.PERMANENT or (
            unproven and now + pause > started + UNPROVEN_SECONDS
        ):
            raise AgentUnavailable(_("the agent cannot work: {words}", words=words))
        if left <= max(0, failure.resets_at - now):
            message = _(
                "the agent's limit or outage outlasts MAX_WAIT ({minutes:g} min): {words}",
                minutes=max_wait,
                words=words,
            )
            raise AgentUnavailable(message)

        seconds = min(left, max(pause, failure.resets_at - now + 1))
        on_wait(seconds, words)
        time.sleep(seconds)
        pause = min(2 * pause, LONGEST_WAIT)
