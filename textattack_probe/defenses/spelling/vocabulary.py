"""Which words exist and how common they are, in the training texts and in the language at large."""

import math
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import pairwise
from typing import Self

import regex
from wordfreq import get_frequency_dict

from textattack_probe.language.morphology import is_real_word
from textattack_probe.language.profiles import plain
from textattack_probe.utils.validation import check_choice

# The corrector strips accents and reads other scripts as look-alikes, which would harm other languages.
CORRECTED = ("en", "de")
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*(?:['’]\p{L}+)*")
_AFFIXES = regex.compile(r"^(?:un|non|over|anti)|(?:ly|ness|less|ish|s|keit|heit)$")
_RAREST_TARGET = 1e-7
# The training texts count for as much as the language at large once they have this many words, and never for more.
_FULL_WEIGHT = 20_000
_PAIR_SMOOTHING = 300
_MOST_CONTEXT = 2.0


def key_of(word: str) -> str:
    return unicodedata.normalize("NFC", plain(word))


class Vocabulary:
    """Counts of the training texts' words and word pairs, backed by wordfreq's list. Look words up by `key_of`."""

    def __init__(self, language: str, counts: Mapping[str, int], pairs: Mapping[str, int]) -> None:
        check_choice("language for this corrector", language, CORRECTED)
        self.language, self.counts, self.pairs = language, dict(counts), dict(pairs)
        self._total = max(sum(self.counts.values()), _FULL_WEIGHT)

    @classmethod
    def of(cls, texts: Iterable[str], language: str) -> Self:
        counts: Counter[str] = Counter()
        pairs: Counter[str] = Counter()
        for text in texts:
            words = [key_of(word) for word in _WORD.findall(text)]
            counts.update(words)
            pairs.update(map(" ".join, pairwise(words)))
        return cls(language, counts, pairs)

    @cached_property
    def targets(self) -> list[str]:
        """The words that a typo may be corrected to."""
        own = {word.casefold() for word in self.counts}  # wordfreq spells ß as ss.
        general = get_frequency_dict(self.language).items()
        common = (word for word, share in general if share >= _RAREST_TARGET and word not in own)
        return sorted(word for word in {*self.counts, *common} if _WORD.fullmatch(word) and len(word) > 1)

    def is_real(self, word: str) -> bool:
        """Whether a word is beyond doubt. The rare end of wordfreq's list is full of misspellings."""
        return key_of(word) in self.counts or is_real_word(key_of(word), self.language)

    def is_coined(self, key: str) -> bool:
        """Whether it is a real word with a prefix or an ending that writers add freely."""
        stem = _AFFIXES.sub("", key)
        return stem != key and len(stem) > 3 and (self.is_real(stem) or self.is_real(stem.removesuffix("i") + "y"))

    def share(self, key: str) -> float:
        return (self.counts.get(key, 0) / self._total + get_frequency_dict(self.language).get(key.casefold(), 0)) / 2

    def zipf(self, key: str) -> float:
        """The logarithm of a word's uses in a billion words. For an unlisted word it falls with the length."""
        share = self.share(key)
        return math.log10(share) + 9 if share else -0.35 * len(key)

    def fit(self, before: str, key: str, after: str) -> float:
        """The logarithm of how much likelier a word is between these two than anywhere."""
        seen = (self.pairs.get(pair, 0) for pair in (f"{before} {key}", f"{key} {after}"))
        return sum(min(_MOST_CONTEXT, math.log10(1 + n / (_PAIR_SMOOTHING * self.share(key)))) for n in seen if n)
