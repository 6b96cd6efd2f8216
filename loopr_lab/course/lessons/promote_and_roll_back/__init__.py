"""Lesson 2, Promote and roll back: all that its notebook imports."""
