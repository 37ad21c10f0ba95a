"""Spans, edits and the scoring of answers."""
