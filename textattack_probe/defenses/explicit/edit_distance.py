"""Finds the words that a spelling could be a typo of, and how likely each slip is."""

from collections import defaultdict
from collections.abc import Sequence

from rapidfuzz import process
from rapidfuzz.distance import OSA, Prefix

from textattack_probe.language.keyboards import neighbours

# Logarithms of the chance that a writer makes one particular slip.
_DROPPED = _SWAPPED = -2.0
_DOUBLED = -2.3
_NEXT_KEY = -2.7
_INSERTED = -3.2
_OTHER_LETTER = -3.5
_AT_THE_START, _AT_THE_END = -1.0, -0.7
_TWO_SLIPS = -6.5
_SHORTEST_WITH_TWO = 6


class EditDistanceMatcher:
    """Looks one edit away, and two for a long word with nothing nearer."""

    def __init__(self, words: Sequence[str], keyboard: str) -> None:
        self._keys = neighbours(keyboard)
        # One edit changes the start or the end of a word, and never both.
        self._by_end: dict[tuple[int, int, str], list[str]] = defaultdict(list)
        for word in words:
            for side in (0, -1):
                self._by_end[len(word), side, word[side]].append(word)

    def near(self, typo: str, *, far: bool = False) -> dict[str, float]:
        """Each word with the logarithm of the chance of typing it so. `far` allows the second edit."""
        if found := self._within(typo, 1):
            return {word: self._chance(word, typo) for word in found}
        return dict.fromkeys(self._within(typo, 2), _TWO_SLIPS) if far and len(typo) >= _SHORTEST_WITH_TWO else {}

    def _within(self, typo: str, edits: int) -> list[str]:
        lengths = range(len(typo) - edits, len(typo) + edits + 1)
        words = [
            word for size in lengths for side in (0, -1) for word in self._by_end.get((size, side, typo[side]), ())
        ]
        matches = process.extract(typo, words, scorer=OSA.distance, score_cutoff=edits, limit=None)
        found = {word for word, _, _ in matches}
        return sorted(found - {typo})

    def _chance(self, word: str, typo: str) -> float:
        at = Prefix.similarity(word, typo)
        if len(typo) < len(word):
            slip = _DROPPED
        elif len(typo) > len(word):
            slip = _DOUBLED if typo[at - 1 : at] == typo[at] else _INSERTED
        elif word[at + 1 :] != typo[at + 1 :]:
            slip = _SWAPPED
        else:
            slip = _NEXT_KEY if typo[at] in self._keys.get(word[at], "") else _OTHER_LETTER
        return slip + _AT_THE_START * (word[0] != typo[0]) + _AT_THE_END * (word[-1] != typo[-1])
