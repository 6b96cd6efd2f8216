"""Lesson 11, Two prompts, one eval: all that its notebook imports."""

from loopr_lab.course.lessons.two_prompts_one_eval.figures import plot_cases, plot_repeats
from loopr_lab.course.lessons.two_prompts_one_eval.widgets import cases_needed
from loopr_lab.course.lessons.verdicts import as_table, plot_guardrails

__all__ = ["as_table", "cases_needed", "plot_cases", "plot_guardrails", "plot_repeats"]
