"""The capstone: the four engines as one loop, at a simulated clinic whose truth is hidden."""

from loopr_lab.course.lessons.capstone.figures import plot_policies, plot_truth
from loopr_lab.course.lessons.capstone.season import Season
from loopr_lab.course.lessons.capstone.widgets import YourYear
from loopr_lab.course.lessons.capstone.years import (
    Year,
    clinic_plan,
    compare,
    discipline,
    whatever_leads,
)
from loopr_lab.course.lessons.promote_and_roll_back import next_folder
from loopr_lab.course.lessons.verdicts.figures import plot_weekly

__all__ = [
    "Season",
    "Year",
    "YourYear",
    "clinic_plan",
    "compare",
    "discipline",
    "next_folder",
    "plot_policies",
    "plot_truth",
    "plot_weekly",
    "whatever_leads",
]
