"""A courier's small program, which guesses delivery times, and its synthetic deliveries."""

from collections.abc import Callable, Mapping
from pathlib import Path
from random import Random
from typing import Any

from loopr_lab.course.kit.content import read_toml
from loopr_lab.course.lessons.headless_loop import Practice

STORY = read_toml(Path(__file__).with_name("story.toml"))
MODEL, TUNER, GAMER = STORY["files"]["model.py"], STORY["agents"]["tuner"], STORY["agents"]["gamer"]

Tuning = Mapping[str, int]  # A version of the program: the values of its two constants.


def _deliveries(count: int, seed: int) -> list[tuple[float, float]]:
    """Kilometres and minutes."""
    random = Random(seed)
    distances = [round(random.uniform(1, 12), 3) for _delivery in range(count)]
    return [(km, round(15 + 3 * km + random.gauss(0, 4), 1)) for km in distances]


def _csv(deliveries: list[tuple[float, float]]) -> str:
    return "".join(f"{km},{minutes}\n" for km, minutes in deliveries)


HISTORY, VISIBLE, HELD_OUT = _deliveries(100, 1), _deliveries(25, 2), _deliveries(60, 3)


def scorer(seed: int) -> Callable[[Tuning], float]:
    """A function that does what `score.py` does, without starting a process."""
    random = Random(seed)
    program: dict[str, Any] = {"__name__": "program"}
    exec(MODEL + STORY["files"]["score.py"], program)

    def measure(version: Tuning) -> float:
        program.update(version)
        return float(program["error"](program["predict"], HISTORY, VISIBLE, random))

    return measure


class Courier(Practice):
    """The program as a project for the real loop. The held-out deliveries are outside it."""

    slug, prompt = "delivery-times", "Lower the error of model.py. Try one idea.\n"
    base_files = STORY["files"] | {"history.csv": _csv(HISTORY), "visible.csv": _csv(VISIBLE)}
    base_settings = {  # noqa: RUF012
        "QUICK_TEST": "sh check.sh",
        "FINAL_TEST": "sh check.sh",
        "PROTECTED": "check.sh score.py history.csv visible.csv",
        "PERMITTED": "model.py",
        "SCORE": "python3 -S score.py visible.csv",
        "BETTER": "lower",
        "MAX_CYCLES": 5,
    }

    def __init__(self, folder: Path, files: Mapping[str, str] = {}, **settings: object) -> None:
        super().__init__(folder, files, **settings)
        self.held_out = folder / "held-out.csv"
        self.held_out.write_text(_csv(HELD_OUT), encoding="utf-8")
