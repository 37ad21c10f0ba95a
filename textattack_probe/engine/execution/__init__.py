"""Runs many examples at once: in the lanes of one process, or on Ray."""
