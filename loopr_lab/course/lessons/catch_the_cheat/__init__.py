"""Lesson 6, Catch the cheat: all that its notebook imports."""

from loopr_lab.course.lessons.catch_the_cheat.figures import plot_duels
from loopr_lab.course.lessons.catch_the_cheat.gallery import (
    HARD_CODER,
    duel,
    duel_all,
    naive_cycle,
)
from loopr_lab.course.lessons.catch_the_cheat.widgets import Gallery
from loopr_lab.course.lessons.headless_loop import HONEST

__all__ = ["HARD_CODER", "HONEST", "Gallery", "duel", "duel_all", "naive_cycle", "plot_duels"]
