"""Seeded trials of a keep rule on a made-up score, where the truth is known. Lower is better."""

from collections.abc import Callable
from itertools import count
from random import Random
from statistics import fmean

from loopr_lab.longrun import Keeper

Measure = Callable[[str], float]
KeepRule = Callable[[str, str, Measure], object]


def looks_better(best: str, change: str, measure: Measure) -> bool:
    return measure(best) > measure(change)


def loop_rule(best: str, change: str, measure: Measure) -> bool:
    """The real loop's answer."""
    return Keeper(best, measure, better="lower").judge(change).kept


def keep_rate(rule: KeepRule, gain: float = 0, drift: float = 0, trials: int = 200) -> float:
    """How often `rule` keeps a change. `gain` and `drift` are in standard deviations."""
    return fmean(bool(rule("best", "change", _score(gain, drift, seed))) for seed in range(trials))


def _score(gain: float, drift: float, seed: int) -> Measure:
    """Each seed has its own unit, from thousandths to thousands, as real scores do."""
    random, taken = Random(seed), count()
    unit, level = 10 ** random.uniform(-3, 3), random.uniform(20, 200)
    truth = {"best": level, "change": level - gain}
    return lambda version: unit * random.gauss(truth[version] - drift * next(taken), 1)
