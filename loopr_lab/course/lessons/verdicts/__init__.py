"""Lesson 1, Verdicts: all that its notebook imports."""
