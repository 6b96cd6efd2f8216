"""Lesson 1, Verdicts: all that its notebook imports, and the figures that later lessons reuse."""

from loopr_lab.course.lessons.verdicts.figures import (
    plot_guardrails,
    plot_rates,
    plot_weekly,
    plot_z,
)
from loopr_lab.course.lessons.verdicts.story import (
    Arm,
    as_table,
    plot_assignment,
    plot_chance,
    try_awkward_tests,
)
from loopr_lab.course.lessons.verdicts.widgets import what_if

__all__ = [
    "Arm",
    "as_table",
    "plot_assignment",
    "plot_chance",
    "plot_guardrails",
    "plot_rates",
    "plot_weekly",
    "plot_z",
    "try_awkward_tests",
    "what_if",
]
