"""Counts in messages."""


def counted(count: int, noun: str) -> str:
    """`1 example`, `2 examples`. Only for a noun whose plural adds an s."""
    return f"{count} {noun}{'' if count == 1 else 's'}"
