"""Lesson 8, The memory store: all that its notebook imports."""
