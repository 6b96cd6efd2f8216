"""Lesson 6, Catch the cheat: all that its notebook imports."""
