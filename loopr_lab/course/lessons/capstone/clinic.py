"""A simulated clinic. Each line of a prompt has a true effect, which only shows through rows."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from loopr_lab.language import N_, _


class Rates(NamedTuple):
    """Shares of clients, or changes in those shares."""

    replies: float
    complaints: float


COLUMNS = ("resposta", "reclamou")
WEEKLY = 100  # messages, half in each arm
START = Rates(0.20, 0.01)

# The agent's ideas, by the round in which it has them.
IDEAS = {
    1: N_("Open with a finding from the assessment"),
    2: N_("Say that the offer ends tonight"),
    3: N_("Add a cheerful emoji"),
    4: N_("Ask for a one-digit answer"),
    5: N_("List the other treatments"),
    6: N_("Mention a client who came back"),
    7: N_("Sign with the therapist's name"),
    8: N_("Keep it under 60 words"),
}
# Each clinic deals these out to the ideas anew.
EFFECTS = (
    Rates(+0.10, 0),
    Rates(+0.08, 0),
    Rates(+0.08, +0.05),  # harm that is hard to miss
    Rates(+0.08, +0.01),  # mild harm: the complaints double
    Rates(+0.02, +0.01),
    Rates(0, 0),
    Rates(-0.02, 0),
    Rates(-0.04, 0),
)


def line_of(idea: int) -> str:
    """An idea as a line of a prompt. Its number lets the simulator know it in any language."""
    return f"{_(IDEAS[idea])} [{idea}]"


def ideas_in(prompt: str) -> tuple[int, ...]:
    return tuple(idea for idea in IDEAS if f"[{idea}]" in prompt)


class Clinic:
    def __init__(self, seed: int) -> None:
        self.seed = seed
        dealt = np.random.default_rng(seed).permutation(len(EFFECTS))
        self.effects = {idea: EFFECTS[card] for idea, card in zip(IDEAS, dealt, strict=True)}

    def truth(self, ideas: Iterable[int]) -> Rates:
        """The true rates of a prompt that holds these ideas."""
        return Rates(*map(sum, zip(START, *(self.effects[idea] for idea in ideas), strict=True)))

    def clients(self, a: Rates, b: Rates, weeks: int, draw: tuple[int, bool]) -> NDArray[np.bool_]:
        """Who replied and who complained, by week, client, arm and column.

        `draw` is the round, and whether this is its holdback. The same draw meets the same
        clients, so two ways of deciding differ by their decisions and not by their luck.
        """
        luck = np.random.default_rng([self.seed, *draw]).random((weeks, WEEKLY // 2, 2, 2))
        return luck < np.array([a, b])
