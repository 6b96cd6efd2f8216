"""Lesson 2, Promote and roll back: all that its notebook imports."""

from loopr_lab.course.lessons.promote_and_roll_back.figures import plot_history, show
from loopr_lab.course.lessons.promote_and_roll_back.story import next_folder, two_rollbacks
from loopr_lab.course.lessons.promote_and_roll_back.widgets import talk_to_marta

__all__ = ["next_folder", "plot_history", "show", "talk_to_marta", "two_rollbacks"]
