"""A simulated clinic. Each line of a prompt has a true effect, which only shows through rows."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Rates(NamedTuple):
    """Shares of clients, or changes in those shares."""

    replies: float
    complaints: float


COLUMNS = ("resposta", "reclamou")
WEEKLY = 100  # messages, half in each arm
START = Rates(0.20, 0.01)

# The agent's ideas, in the order in which it has them.
IDEAS = (
    "Open with a finding from the assessment",
    "Say that the offer ends tonight",
    "Add a cheerful emoji",
    "Ask for a one-digit answer",
    "List the other treatments",
    "Mention a client who came back",
    "Sign with the therapist's name",
    "Keep it under 60 words",
)
# Each clinic deals these out to the ideas anew: two help, two annoy, and four are useless.
EFFECTS = (
    Rates(+0.10, 0),
    Rates(+0.08, 0),
    Rates(+0.08, +0.05),
    Rates(+0.02, +0.03),
    Rates(0, 0),
    Rates(-0.01, 0),
    Rates(-0.02, 0),
    Rates(-0.04, 0),
)


def ideas_in(prompt: str) -> list[str]:
    return [idea for idea in IDEAS if idea in prompt]


class Clinic:
    def __init__(self, seed: int) -> None:
        self.seed = seed
        dealt = np.random.default_rng(seed).permutation(len(EFFECTS))
        self.effects = {idea: EFFECTS[card] for idea, card in zip(IDEAS, dealt, strict=True)}

    def truth(self, ideas: Iterable[str]) -> Rates:
        """The true rates of a prompt that holds these ideas."""
        return Rates(*map(sum, zip(START, *(self.effects[idea] for idea in ideas), strict=True)))

    def clients(self, a: Rates, b: Rates, weeks: int, draw: tuple[int, bool]) -> NDArray[np.bool_]:
        """Who replied and who complained, by week, client, arm and column.

        `draw` is the round, and whether this is its holdback. The same draw meets the same
        clients, so two ways of deciding differ by their decisions and not by their luck.
        """
        luck = np.random.default_rng([self.seed, *draw]).random((weeks, WEEKLY // 2, 2, 2))
        return luck < np.array([a, b])
