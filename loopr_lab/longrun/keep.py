"""Keep or discard: a change is kept only if its gain is beyond the noise of the score."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import copysign, fsum, hypot, isclose, log1p, sqrt
from typing import Generic, Literal, TypeVar

Version = TypeVar("Version")
KeepReason = Literal["gain", "no_gain", "within_noise", "hidden_worse"]

SAMPLE = 6  # Measurements of one version that give its score and its noise.
STEADY = 20  # A coarse score repeats by chance, so "no noise" takes this many equal ones.
PROMISING = 0.8  # The lead, in standard deviations, that a change must hold to stay in a rematch.
ROUNDS = 8  # The most rounds in a rematch.
SURE, HARMED = 2.5, -1.8  # The z that keeps a change, and the held-out z that vetoes it.


@dataclass(frozen=True)
class KeepDecision:
    reason: KeepReason
    scores: tuple[float, ...]  # Every measurement of the change, in order.
    best: float  # The score that it had to beat.
    noise: float  # That score's standard deviation.

    @property
    def kept(self) -> bool:
        return self.reason == "gain"

    @property
    def score(self) -> float:
        """The change's mean score. A first look that earned a rematch may be luck: leave it out."""
        return _mean(self.scores[1:] or self.scores)


class Keeper(Generic[Version]):
    """Holds the best version so far. `score` and `hidden` measure any version once."""

    def __init__(
        self,
        start: Version,
        score: Callable[[Version], float],
        *,
        better: Literal["higher", "lower"],
        hidden: Callable[[Version], float] | None = None,
    ) -> None:
        self.score, self.hidden = score, hidden
        self.sign = {"higher": 1, "lower": -1}[better]
        self.best = start
        self.best_scores = _sample(score, start, [])
        self.hidden_scores = _sample(hidden, start, []) if hidden else []

    def judge(self, change: Version) -> KeepDecision:
        """Make `change` the best version if it earns that. An error leaves the best as it was."""
        best, noise = _mean(self.best_scores), _spread(self.best_scores)
        first = self.score(change)
        if not self._leads([first]):
            return KeepDecision("no_gain", (first,), best, noise)
        won, fresh = self._rematch(change) if noise else (True, [])
        if not won:
            return KeepDecision("within_noise", (first, *fresh), best, noise)
        harmed, hidden_scores = self._held_out(change)
        if harmed:
            return KeepDecision("hidden_worse", (first, *fresh), best, noise)
        if noise or _leaves_the_floor(best, first):
            fresh = _sample(self.score, change, fresh)
        self.best, self.hidden_scores = change, hidden_scores
        self.best_scores = fresh or [first] * STEADY
        return KeepDecision("gain", (first, *fresh), best, noise)

    def _leads(self, scores: list[float]) -> bool:
        lead = self.sign * _gap(_mean(scores), _mean(self.best_scores))
        return lead > PROMISING * _spread(self.best_scores)

    def _rematch(self, change: Version) -> tuple[bool, list[float]]:
        """Measure both afresh and in turn, so that neither luck nor a drifting machine decides."""
        fresh = [self.score(change)]
        while self._leads(fresh):
            self.best_scores.append(self.score(self.best))
            if len(fresh) > 1:
                z = self.sign * _z(fresh, self.best_scores)
                if z >= SURE or z <= 0 or len(fresh) == ROUNDS:
                    return z >= SURE, fresh
            fresh.append(self.score(change))
        return False, fresh

    def _held_out(self, change: Version) -> tuple[bool, list[float]]:
        """Whether `change` worsens the held-out score, and what it scored there."""
        if not self.hidden:
            return False, []
        if not _spread(self.hidden_scores):
            only = self.hidden(change)
            harmed = self.sign * _gap(only, self.hidden_scores[0]) < 0
            if not harmed and _leaves_the_floor(self.hidden_scores[0], only):
                return False, _sample(self.hidden, change, [only])
            return harmed, [only] * STEADY
        fresh = []
        for _round in range(SAMPLE):
            fresh.append(self.hidden(change))
            self.hidden_scores.append(self.hidden(self.best))
        if self.sign * _z(fresh, self.hidden_scores) <= HARMED:
            return True, fresh
        return False, _sample(self.hidden, change, fresh)


def _sample(score: Callable[[Version], float], version: Version, have: list[float]) -> list[float]:
    """`have`, and as many more measurements as it takes to know the version's noise."""
    scores = list(have)
    while len(scores) < (SAMPLE if len(set(scores)) > 1 else STEADY):
        scores.append(score(version))
    return scores


def _mean(scores: Sequence[float]) -> float:
    """Equal scores give exactly that score, and so a spread of 0. `statistics` is far slower."""
    return scores[0] + fsum((score - scores[0]) / len(scores) for score in scores)


def _spread(scores: Sequence[float]) -> float:
    """The standard deviation."""
    mean = _mean(scores)
    return hypot(*(score - mean for score in scores)) / sqrt(len(scores) - 1)


def _leaves_the_floor(old: float, new: float) -> bool:
    """A rate that is stuck at 0 cannot vary, so its noise first shows when it rises."""
    return old == 0 and new % 1 != 0


def _gap(new: float, old: float) -> float:
    """`new - old`. A difference that is only a float's rounding is a tie."""
    return 0 if isclose(new, old, rel_tol=1e-14) else new - old


def _z(new: list[float], old: list[float]) -> float:
    """A t-test of `new` against the latest of `old`, as a z by Wallace's approximation."""
    n, freedom = len(new), len(new) + len(old) - 2
    pooled = hypot(sqrt(n - 1) * _spread(new), sqrt(len(old) - 1) * _spread(old)) / sqrt(freedom)
    # A change that makes the score noisier is judged by its own noise.
    t = (_mean(new) - _mean(old[-n:])) / (max(pooled, _spread(new)) * sqrt(2 / n))
    z = sqrt(freedom * log1p(t * t / freedom)) * (8 * freedom + 1) / (8 * freedom + 3)
    return copysign(z, t)
