"""How much of a text may change."""

import math
from collections.abc import Sequence

from textattack.shared import AttackedText

from textattack_probe.constraints.base import TextConstraint
from textattack_probe.errors import ProbeError
from textattack_probe.text.attacked import columns_of
from textattack_probe.text.changes import WORD, character_edits, word_edits
from textattack_probe.text.spans import Columns
from textattack_probe.utils.validation import check_count, check_share


class EditBudget(TextConstraint):
    """Every limit that is given holds. Words are compared by alignment, so an added word counts once.

    Args:
        max_percent: The share of the words that may change, from 0 to 1, rounded down.
        max_words: The number of words that may change.
        max_char_edits: The Levenshtein distance allowed. Swapping two letters counts two.
    """

    def __init__(
        self, max_percent: float | None = None, *, max_words: int | None = None, max_char_edits: int | None = None
    ) -> None:
        super().__init__()
        if max_percent is max_words is max_char_edits is None:
            raise ProbeError("An edit budget needs max_percent, max_words or max_char_edits.")
        check_share("max_percent", max_percent, optional=True)
        check_count("max_words", max_words, 0, optional=True)
        check_count("max_char_edits", max_char_edits, 0, optional=True)
        self.max_percent, self.max_words, self.max_char_edits = max_percent, max_words, max_char_edits

    def _limits(self, original: Columns) -> tuple[float, float]:
        words = math.inf if self.max_words is None else self.max_words
        if self.max_percent is not None:
            length = sum(len(WORD.findall(text)) for text in original.values())
            words = min(words, math.floor(self.max_percent * length + 1e-9))  # 0.29 * 100 is 28.999...
        return words, math.inf if self.max_char_edits is None else self.max_char_edits

    def _allows(self, original: Columns, candidates: Sequence[Columns]) -> list[bool]:
        words, characters = self._limits(original)
        return [
            word_edits(original, candidate) <= words
            and (characters == math.inf or character_edits(original, candidate) <= characters)
            for candidate in candidates
        ]

    def exhausted(self, text: AttackedText, original: AttackedText) -> bool:
        """Whether no further word can be changed."""
        old, new = columns_of(original), columns_of(text)
        words, characters = self._limits(old)
        return word_edits(old, new) >= words or (characters < math.inf and character_edits(old, new) >= characters)

    def extra_repr_keys(self) -> list[str]:
        return [key for key in ("max_percent", "max_words", "max_char_edits") if getattr(self, key) is not None]
