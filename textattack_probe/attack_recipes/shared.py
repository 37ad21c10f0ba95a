"""The constraints that all classifier recipes start from."""

from collections.abc import Sequence
from typing import Any

from textattack.constraints.pre_transformation import RepeatModification

from textattack_probe.constraints import ContentWordsOnly, EditBudget, ProtectedColumns


def word_limits(
    language: str,
    protect: str | Sequence[str],
    max_percent: float | None,
    max_words: int | None,
    max_char_edits: int | None,
    *,
    min_length: int = 1,
) -> list[Any]:
    """Content words only, each once, outside the protected columns and within the budget."""
    limits = [ContentWordsOnly(language, min_length=min_length), RepeatModification()]
    if protect:
        limits.append(ProtectedColumns(protect))
    if (max_percent, max_words, max_char_edits) != (None, None, None):
        limits.append(EditBudget(max_percent, max_words=max_words, max_char_edits=max_char_edits))
    return limits
