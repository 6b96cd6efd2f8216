"""Lesson 3, Plan the test: all that its notebook imports."""

from loopr_lab.course.lessons.plan_the_test.figures import plot_fates, plot_later_looks
from loopr_lab.course.lessons.plan_the_test.story import commit
from loopr_lab.course.lessons.plan_the_test.widgets import peeking, sample_size, trade_off
from loopr_lab.course.lessons.verdicts import as_table

__all__ = [
    "as_table",
    "commit",
    "peeking",
    "plot_fates",
    "plot_later_looks",
    "sample_size",
    "trade_off",
]
