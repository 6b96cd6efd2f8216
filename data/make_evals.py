"""Write the two synthetic eval files of lesson 11, from a fixed seed."""

import json
import random
from collections.abc import Iterable, Iterator
from pathlib import Path

SEED = 2026
# SWE-bench Verified's published totals: cases by whether A and B solved them, and mean costs.
CASES = {(True, True): 300, (True, False): 25, (False, True): 53, (False, False): 122}
MEAN_COST_CENTS = {"A": 28, "B": 56}

QUESTIONS, REPEATS = 60, 5
TRUE_GAIN = 0.2  # of the new prompt, on a score from 1 to 5


def costs(mean_cents: int, sizes: list[float], rng: random.Random) -> list[int]:
    """Skewed costs that grow with each case's size, and average exactly `mean_cents`."""
    weights = [size * rng.lognormvariate(0, 0.3) for size in sizes]
    total = mean_cents * len(sizes)
    cents = [round(total * weight / sum(weights)) for weight in weights]
    cents[cents.index(max(cents))] += total - sum(cents)
    return cents


def swe_bench_rows(rng: random.Random) -> Iterator[dict]:
    results = [solved for solved, count in CASES.items() for _each in range(count)]
    rng.shuffle(results)
    sizes = [rng.lognormvariate(0, 0.5) for _each in results]
    cents = {arm: costs(mean, sizes, rng) for arm, mean in MEAN_COST_CENTS.items()}
    for index, pair in enumerate(results):
        for arm, solved in zip("AB", pair, strict=True):
            case, cost = f"case-{index + 1:03}", cents[arm][index] / 100
            yield {"case": case, "arm": arm, "solved": solved, "cost": cost}


def support_rows(rng: random.Random) -> Iterator[dict]:
    for number in range(1, QUESTIONS + 1):
        ease, length = rng.gauss(3.2, 0.7), rng.lognormvariate(6, 0.3)
        for prompt, gain, wordiness in (("old", 0, 1), ("new", TRUE_GAIN, 1.1)):
            usual_score = ease + gain + rng.gauss(0, 0.6)
            for run in range(1, REPEATS + 1):
                yield {
                    "question": f"q{number:02}",
                    "prompt": prompt,
                    "run": run,
                    "score": min(5, max(1, round(rng.gauss(usual_score, 0.5)))),
                    "tokens": round(length * wordiness * rng.lognormvariate(0, 0.15)),
                }


def write_lines(name: str, rows: Iterable[dict]) -> None:
    text = "".join(json.dumps(row) + "\n" for row in rows)
    Path(__file__).with_name(name).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    write_lines("swe_bench_synthetic.jsonl", swe_bench_rows(random.Random(SEED)))
    write_lines("support_eval.jsonl", support_rows(random.Random(SEED)))
