"""Lesson 0, Start here: all that its notebook imports."""

from loopr_lab.course.lessons.start_here.setup_check import check_setup
from loopr_lab.course.lessons.start_here.widgets import my_progress

__all__ = ["check_setup", "my_progress"]
