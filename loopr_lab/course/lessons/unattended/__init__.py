"""Lesson 7, Unattended: all that its notebook imports."""

from loopr_lab.course.lessons.headless_loop.practice import HONEST, SLOW, Practice
from loopr_lab.course.lessons.unattended.example_machine import example_machine, print_wrapped
from loopr_lab.course.lessons.unattended.figures import plot_caps
from loopr_lab.course.lessons.unattended.story import LIMITED, ONE_LINE_TEST, PAID, real_watchdog
from loopr_lab.course.lessons.unattended.widgets import watchdog_view

__all__ = [
    "HONEST",
    "LIMITED",
    "ONE_LINE_TEST",
    "PAID",
    "SLOW",
    "Practice",
    "example_machine",
    "plot_caps",
    "print_wrapped",
    "real_watchdog",
    "watchdog_view",
]
