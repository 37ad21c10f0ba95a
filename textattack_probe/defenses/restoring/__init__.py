"""Finds what a text said before it was disguised or misspelt."""
