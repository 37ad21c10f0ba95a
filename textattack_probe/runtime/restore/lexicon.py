"""How likely words are, alone and in pairs: from the training texts, backed by wordfreq's list of the language."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise

from ..language.frequencies import frequencies
from ..language.spelling import Spelling
from .folding import fits_runs
from .index import RAREST_TARGET, SPELT, Index
from .words import LONGEST_WORD, WORDS_KEPT, key_of

# The training texts count for as much as the language at large once they have this many words, and never for more.
_FULL_WEIGHT = 20_000
_PAIR_SMOOTHING = 20
# The logarithm of an unlisted word's chance: this, and so much more for each letter, and again beyond `_LONG`.
_UNLISTED, _A_LETTER, _A_LATE_LETTER = -9.0, -0.35, -0.5
_COMMON = 1e-5
_LONG = 9  # Chance seldom puts another word one typo from one of so many letters, so it may be as rare as any.


class Lexicon:
    """Look words up by `key_of`. Logarithms are to base 10.

    Args:
        counts: Of the training texts' words, as they are written.
        pairs: Of neighbouring keys, with the space or the hyphen between them.
    """

    def __init__(self, language: str, counts: Mapping[str, int], pairs: Mapping[str, int]) -> None:
        self.language, self.counts, self.pairs = Spelling.read(language), counts, pairs
        self._listed: dict[str, float] = frequencies(language)
        self.seen: Counter[str] = Counter()
        for word, count in counts.items():
            self.seen[key_of(word)] += count
        self._total = max(self.seen.total(), _FULL_WEIGHT)
        self.weight = self.seen.total() / self._total  # of the training texts, from 0 to 1
        # wordfreq's keys are case-folded, which also turns ß into ss.
        self._own_targets = {key.casefold() for key in self.seen}
        self.index = Index(self.language, self._own_targets)
        self.log_share = lru_cache(WORDS_KEPT)(self._log_share)
        self._is_real = lru_cache(WORDS_KEPT)(self._is_real_word)

    def __reduce__(self) -> tuple[object, ...]:
        return Lexicon, (self.language.code, self.counts, self.pairs)

    def is_target(self, key: str) -> bool:
        """Whether a text may be restored to this word."""
        folded = key.casefold()
        is_listed = folded in self._listed and (len(folded) >= _LONG or self._listed[folded] >= RAREST_TARGET)
        is_known = is_listed or folded in self._own_targets
        return is_known and (folded.isalpha() or bool(SPELT.fullmatch(folded)))

    def with_the_skeleton_of(self, key: str) -> list[str]:
        """The targets that become the key by other accents and by repeating letters."""
        return [word for word in self.index.by_skeleton(key) if fits_runs(word, key)]

    def is_real(self, word: str) -> bool:
        """Whether a reader takes it for a word. No typo or disguise of our threats spells one."""
        return len(word) <= 2 * LONGEST_WORD and self._is_real(word)

    def _is_real_word(self, word: str) -> bool:
        word = word.replace("’", "'")
        if not SPELT.fullmatch(word):  # wordfreq would judge the pieces of `id*ot`.
            return False
        # wordfreq is quickest with small letters, and only Turkish has its own way to them.
        small = word.lower() if word.isascii() and self.language.code != "tr" else word
        return self.language.is_real_word(small) or self.language.is_negation(key_of(word))

    def is_ordinary(self, key: str) -> bool:
        """Whether it is known to be more than a name."""
        if key in self.counts or key in self.language.stop_words:
            return True
        if self.language.dictionary:
            return key in self.language.dictionary
        return key in self.seen or self.share(key) >= _COMMON

    def is_a_word(self, key: str) -> bool:
        """Whether it is a word for sure. A short spelling can pass for real as an abbreviation, so it needs more."""
        return self.is_ordinary(key) or key in self.seen or (len(key) > 4 and self.is_real(key))

    def share(self, key: str) -> float:
        return (self.seen.get(key, 0) / self._total + self._listed.get(key.casefold(), 0)) / 2

    def _log_share(self, key: str) -> float:
        share = self.share(key)
        if share:
            return math.log10(share)
        return _UNLISTED + _A_LETTER * len(key) + _A_LATE_LETTER * max(len(key) - _LONG, 0)

    def log_chance(self, keys: Sequence[str]) -> float:
        """The logarithm of the chance of words in a row. No pair counts across the empty key, which is a break."""
        return sum([self._log_chance_after(before, key) for before, key in pairwise(["", *keys]) if key])

    def _log_chance_after(self, before: str, key: str) -> float:
        if not (seen := self.seen.get(before)):
            return self.log_share(key)
        together = self.pairs.get(f"{before} {key}", 0) + self.pairs.get(f"{before}-{key}", 0)
        unseen = _PAIR_SMOOTHING + seen
        if together:
            return math.log10((together + unseen * self.share(key)) / (seen + unseen))
        return math.log10(unseen / (seen + unseen)) + self.log_share(key)

    def joined(self, left: str, right: str) -> str:
        """The two words with a space between them, or with a hyphen if the training texts have that more often."""
        spaced, hyphenated = f"{left} {right}", f"{left}-{right}"
        return hyphenated if self.pairs.get(key_of(hyphenated), 0) > self.pairs.get(key_of(spaced), 0) else spaced

    def usual_spellings(self, keys: Iterable[str]) -> list[str]:
        """The keys that are targets, one for each entry of wordfreq's list: `wasser`, and not `waßer` too."""
        listed, own = self._listed, self._own_targets
        found = sorted(
            filter(self.is_target, {key for key in keys if key in listed or key in own or not key.isascii()})
        )
        found.sort(key=lambda key: (self.seen[key], key == key.upper().lower()))
        return list({key.casefold(): key for key in found}.values())
