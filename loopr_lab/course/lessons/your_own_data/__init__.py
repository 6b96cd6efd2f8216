"""Lesson 4, Your own data: all that its notebook imports."""

from loopr_lab.course.lessons.verdicts import plot_guardrails, plot_rates
from loopr_lab.course.lessons.your_own_data.form import Form
from loopr_lab.course.lessons.your_own_data.story import reminders, shop_export, warehouse

__all__ = ["Form", "plot_guardrails", "plot_rates", "reminders", "shop_export", "warehouse"]
