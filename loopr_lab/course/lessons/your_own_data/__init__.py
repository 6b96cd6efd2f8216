"""Lesson 4, Your own data: all that its notebook imports."""
