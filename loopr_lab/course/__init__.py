"""The teaching side: lessons as data, exercises, widgets and plots over the four engines."""

from loopr_lab.course.kit.lesson import Lesson

__all__ = ["Lesson"]
