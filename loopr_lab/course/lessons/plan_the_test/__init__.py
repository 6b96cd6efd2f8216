"""Lesson 3, Plan the test: all that its notebook imports."""
