"""The keep-or-discard rule beside "keep whatever looks better", on seeded synthetic scores."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count
from pathlib import Path
from random import Random
from statistics import fmean

from loopr_lab.longrun.keep import Keeper

HEADER = ("Case", "Keep whatever looks better", "The loop's rule")
RUNS = 1000
IDLE = [0.0] * 30

# A version is its true score. Noise is a function of the generator and the measurements so far.
Noise = Callable[[Random, int], float]
Rule = Callable[[Callable[[float], float], Sequence[float]], list[bool]]
NOISES: dict[str, Noise] = {
    "normal noise": lambda rng, _n: rng.gauss(0, 1),
    "skewed noise": lambda rng, _n: rng.expovariate(1),
    "a score that is 1 higher once in ten": lambda rng, _n: float(rng.random() < 0.1),
    "a machine that drifts by 1 sd in 50 measurements": lambda rng, n: rng.gauss(n / 50, 1),
    "no noise": lambda _rng, _n: 0.0,
}


def greedy(score: Callable[[float], float], gains: Sequence[float]) -> list[bool]:
    version, record, kept = 0.0, score(0.0), []
    for gain in gains:
        seen = score(version + gain)
        kept.append(seen > record)
        if kept[-1]:
            version, record = version + gain, seen
    return kept


def careful(score: Callable[[float], float], gains: Sequence[float]) -> list[bool]:
    keeper = Keeper(0.0, score, better="higher")
    return [keeper.judge(keeper.best + gain).kept for gain in gains]


def one_run(rule: Rule, noise: Noise, gains: Sequence[float], seed: int) -> tuple[list[bool], int]:
    """Which ideas were kept, and how many measurements that took."""
    rng, taken = Random(seed), count()
    return rule(lambda version: version + noise(rng, next(taken)), gains), next(taken)


def false_keeps(rule: Rule, noise: Noise, runs: int = RUNS) -> tuple[float, float]:
    """The mean keeps and measurements over 30 ideas that do nothing."""
    results = [one_run(rule, noise, IDLE, seed) for seed in range(runs)]
    return fmean(sum(kept) for kept, _n in results), fmean(n for _kept, n in results)


def true_keeps(rule: Rule, gain: float, after: int, runs: int = RUNS) -> float:
    """How often a true gain is kept when it comes after some ideas that do nothing."""
    gains = [*IDLE[:after], gain]
    return fmean(one_run(rule, NOISES["normal noise"], gains, seed)[0][-1] for seed in range(runs))


def measure(folder: Path) -> Iterator[tuple[str, ...]]:
    for name, noise in NOISES.items():
        results = (false_keeps(rule, noise) for rule in (greedy, careful))
        cells = (f"{keeps:.2f} kept, {taken:.0f} measurements" for keeps, taken in results)
        yield f"30 ideas that do nothing, {name}", *cells
    for gain, after in ((3, 0), (3, 15), (2, 0), (2, 15), (1, 0)):
        cells = (f"{true_keeps(rule, gain, after):.0%} kept" for rule in (greedy, careful))
        yield f"A true gain of {gain} sd, as idea {after + 1}", *cells
