"""The capstone: the four engines as one loop, at a simulated clinic whose truth is hidden."""

from loopr_lab.course.lessons.capstone.season import Season
from loopr_lab.course.lessons.capstone.years import (
    DISCIPLINE,
    WHATEVER_LEADS,
    Policy,
    clinic_plan,
    compare,
)

__all__ = ["DISCIPLINE", "WHATEVER_LEADS", "Policy", "Season", "clinic_plan", "compare"]
