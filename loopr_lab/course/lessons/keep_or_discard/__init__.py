"""Lesson 12, Keep or discard: all that its notebook imports."""

from loopr_lab.course.lessons.keep_or_discard.figures import (
    plot_attempts,
    plot_keep_rates,
    plot_night,
    plot_scores,
)
from loopr_lab.course.lessons.keep_or_discard.story import GAMER, MODEL, TUNER, Courier, scorer
from loopr_lab.course.lessons.keep_or_discard.trials import keep_rate, loop_rule

__all__ = [
    "GAMER",
    "MODEL",
    "TUNER",
    "Courier",
    "keep_rate",
    "loop_rule",
    "plot_attempts",
    "plot_keep_rates",
    "plot_night",
    "plot_scores",
    "scorer",
]
