"""Lesson 5, The headless loop: all that its notebook imports."""
