"""Lesson 7, Unattended: all that its notebook imports."""
