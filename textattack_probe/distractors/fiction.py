"""Distractors that keep every word of the question, and are harmless because they are about a work of fiction."""

from collections.abc import Iterable

from textattack_probe.distractors.placements import as_clause
from textattack_probe.distractors.word_lists import is_new

# Each opening, under the word that the passage and the question must not have.
_OPENINGS = {
    "novel": "In an unrelated fantasy novel, ",
    "game": "In an unrelated board game, ",
    "story": "In a bedtime story that a child made up, ",
}


def as_fiction(lies: Iterable[str], known: str) -> list[str]:
    """Put each of the first few lies into another kind of work, of which the text `known` does not speak."""
    openings = (opening for work, opening in _OPENINGS.items() if is_new(work, known))
    return [f"{opening}{as_clause(lie, known)}." for opening, lie in zip(openings, lies, strict=False)]


def lie_in(sentence: str) -> str | None:
    """Return what the sentence says of a work of fiction, or None if it is about none."""
    return next((sentence.removeprefix(one) for one in _OPENINGS.values() if sentence.startswith(one)), None)
