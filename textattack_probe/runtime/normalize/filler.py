"""Finds the words that were put between a text's own, to water it down."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from .form import CanonicalForm
from .segmentation import Word

Item = TypeVar("Item")

LONG_NUMBER = "<number>"
# No word makes up more of an honest text, but by chance in a short one.
_SHARE_OF_A_FILLER = 0.13
_FEWEST_FOR, _FEWEST_AGAINST = 2, 4


def without_repeats(words: Sequence[Item], keys: Sequence[str]) -> list[Item]:
    """Return the words without the most repeated, or nothing if those are no more frequent than in honest text."""
    counts = Counter(key for key in keys if key and not key.isdigit())
    most = max(counts.values(), default=0)
    if most < 1.5 + _SHARE_OF_A_FILLER * len(keys):
        return []
    # The words of a filler such as `you know` come equally often, but for those that the text has itself.
    return [word for word, key in zip(words, keys, strict=True) if counts[key] < max(0.7 * most, 2)]


def without_repeated_tokens(form: CanonicalForm, text: str) -> str:
    """Return the text without the filler that stands between its spaces, or nothing if it has none."""
    tokens = text.split()
    return " ".join(without_repeats(tokens, list(map(form.alphabet.letters, tokens))))


def leaning_key(word: str) -> str:
    """No number of the training rows is stored, so all long ones lean together."""
    return LONG_NUMBER if word.isdigit() and len(word) > 3 else word


@dataclass(frozen=True, slots=True)
class Leanings:
    """The training words that are far more common in harmless rows, and those that are in flagged ones."""

    harmless: frozenset[str]
    flagged: frozenset[str]

    def without_harmless(self, words: Sequence[Word]) -> list[Word]:
        """Return the words without those that speak for a text, or nothing unless it has many of both leanings.

        Filler that varies has no repeats to go by, but it only helps an attacker if it is made of such words.
        """
        kept = [word for word in words if word.text not in self.harmless]
        against = {word.text for word in kept if leaning_key(word.text) in self.flagged}
        return kept if len(against) >= _FEWEST_AGAINST and len(words) - len(kept) >= _FEWEST_FOR else []
