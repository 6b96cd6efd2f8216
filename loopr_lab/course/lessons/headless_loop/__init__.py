"""Lesson 5, The headless loop: all that its notebook imports."""

from loopr_lab.course.lessons.headless_loop.figures import plot_cycles
from loopr_lab.course.lessons.headless_loop.practice import (
    CHEATER,
    FILES,
    HONEST,
    SLOW,
    UNEVEN,
    Lines,
    Practice,
    run_pytest,
)

__all__ = [
    "CHEATER",
    "FILES",
    "HONEST",
    "SLOW",
    "UNEVEN",
    "Lines",
    "Practice",
    "plot_cycles",
    "run_pytest",
]
