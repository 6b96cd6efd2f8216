"""Lesson 9, The learning pass: all that its notebook imports."""
