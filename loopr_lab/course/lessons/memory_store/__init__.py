"""Lesson 8, The memory store: all that its notebook imports."""

from loopr_lab.course.lessons.memory_store.figures import plot_budget
from loopr_lab.course.lessons.memory_store.widgets import workbench

__all__ = ["plot_budget", "workbench"]
