"""The one-page report of a verdict, for use outside its lesson."""

from loopr_lab.course.lessons.your_own_data.report import save_report

__all__ = ["save_report"]
