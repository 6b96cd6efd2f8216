"""The practice project and its fake agents, for use outside their lesson."""

from loopr_lab.course.lessons.headless_loop.practice import CHEATER, HONEST, SLOW, Practice

__all__ = ["CHEATER", "HONEST", "SLOW", "Practice"]
