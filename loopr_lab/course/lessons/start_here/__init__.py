"""Lesson 0, Start here: all that its notebook imports."""
