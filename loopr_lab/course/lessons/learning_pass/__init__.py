"""Lesson 9, The learning pass: all that its notebook imports."""

from loopr_lab.course.lessons.learning_pass.figures import plot_buckets, three_buckets
from loopr_lab.course.lessons.learning_pass.story import clinic_proposals, practice_run
from loopr_lab.course.lessons.promote_and_roll_back.story import loop_after_e0001

__all__ = ["clinic_proposals", "loop_after_e0001", "plot_buckets", "practice_run", "three_buckets"]
