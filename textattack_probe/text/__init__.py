"""Spans, edits, labels and seeding."""
