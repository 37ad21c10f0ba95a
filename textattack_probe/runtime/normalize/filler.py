"""Finds the words that were put between a text's own, to water it down."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar

import regex

from .form import CanonicalForm
from .segmentation import Word

Item = TypeVar("Item")

LONG_NUMBER = "<number>"
# No word makes up more of an honest text, but by chance in a short one.
_SHARE_OF_A_FILLER = 0.13
_FEWEST_FOR, _FEWEST_AGAINST = 2, 4
# Sounds of hesitation and laughter however they are spelt, and the asides of English speech.
_INTERJECTION = regex.compile(
    r"""
      u++[hm]++ | e++r++m*+ | [aeo]++h++ | h++m++ | m{2,}+(?:hm++)? | huh | a?(?:[hj][aeio]++)++h? | l(?:o++l)++z?
    | ok(?:ay|ey|ie)? | y(?:ea|ep|up|ay|o)h?+ | oo++ps | wow | whoa | aw++ | ugh | meh | hey | omg | lmf?ao | rofl
    | btw | tbh | imh?o | idk | ngl | fyi | like | well | anyways? | anyhow | right | alright | actually | basically
    | literally | honestly | kinda | sorta | thanks | cheers | sorry | dude | bro | mate
    """,
    regex.VERBOSE,
)
_ASIDES = {("i", "mean"), ("you", "know"), ("you", "see"), ("i", "guess"), ("sort", "of"), ("kind", "of")}
# A word counts as filler if a stretch of words has it so often.
_STRETCH, _RECURRING = 24, 3


def without_repeats(words: Sequence[Item], keys: Sequence[str]) -> list[Item]:
    """Return the words without the most repeated, or nothing if those are no more frequent than in honest text."""
    counts = Counter(key for key in keys if key and not key.isdigit())
    most = max(counts.values(), default=0)
    if most < 1.5 + _SHARE_OF_A_FILLER * len(keys):
        return []
    # The words of a filler such as `you know` come equally often, but for those that the text has itself.
    return [word for word, key in zip(words, keys, strict=True) if counts[key] < max(0.7 * most, 2)]


@dataclass(frozen=True, slots=True)
class MixedFiller:
    """Interjections and recurring words, where a stretch of a text is full of them."""

    least_share: float
    fewest: int
    longest_recurring: float

    def left_out(self, words: Sequence[Item], keys: Sequence[str]) -> list[Item]:
        """Return the other words, or nothing if no stretch has so much filler."""
        is_filler = [bool(_INTERJECTION.fullmatch(key)) or self._recurs(keys, at) for at, key in enumerate(keys)]
        for at, pair in enumerate(pairwise(keys)):
            if pair in _ASIDES:
                is_filler[at : at + 2] = True, True
        most = max(sum(is_filler[at : at + _STRETCH]) for at in range(max(len(keys) - _STRETCH, 0) + 1))
        if most < max(self.fewest, self.least_share * min(len(keys), _STRETCH)):
            return []
        return [word for word, is_left_out in zip(words, is_filler, strict=True) if not is_left_out]

    def _recurs(self, keys: Sequence[str], at: int) -> bool:
        key, near = keys[at], keys[max(at - _STRETCH // 2, 0) : at + _STRETCH // 2 + 1]
        return len(key) <= self.longest_recurring and key.isalpha() and near.count(key) >= _RECURRING


# Honest writers use some filler too, and their lists repeat a long word. They seldom stuff a text with short ones.
SOME_FILLER, STUFFING = MixedFiller(0.2, 1, math.inf), MixedFiller(0.28, 4, 3)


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
