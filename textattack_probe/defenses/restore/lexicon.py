"""How likely words are, alone and in pairs: from the training texts, backed by wordfreq's list of the language."""

import math
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import groupby, pairwise
from typing import Self

import regex
from more_itertools import map_reduce
from wordfreq import get_frequency_dict

from textattack_probe.defenses.restore.glyphs import fits_runs, skeleton
from textattack_probe.defenses.spelling.vocabulary import key_of
from textattack_probe.language.morphology import is_real_word, lemmas
from textattack_probe.language.profiles import get_language

_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*(?:['’]\p{L}+)*")
_SPELT = regex.compile(r"\p{L}[\p{L}\p{M}]*(?:'\p{L}+)*")
_RAREST_TARGET = 1e-7
# The training texts count for as much as the language at large once they have this many words, and never for more.
_FULL_WEIGHT = 20_000
_PAIR_SMOOTHING = 20
# The logarithm of an unlisted word's chance: this, and so much more for each letter.
_UNLISTED, _A_LETTER = -9.0, -0.35
_COMMON = 1e-5
_LONG = 8


class Lexicon:
    """Look words up by `key_of`. Logarithms are to base 10.

    Args:
        counts: Of the training texts' words, as they are written.
        pairs: Of neighbouring keys, with the space or the hyphen between them.
    """

    def __init__(self, language: str, counts: Mapping[str, int], pairs: Mapping[str, int]) -> None:
        self.language, self.counts, self.pairs = get_language(language), dict(counts), dict(pairs)
        self._keys: Counter[str] = Counter()
        for word, count in self.counts.items():
            self._keys[key_of(word)] += count
        self._total = max(self._keys.total(), _FULL_WEIGHT)

    @classmethod
    def of(cls, texts: Iterable[str], language: str) -> Self:
        counts: Counter[str] = Counter()
        pairs: Counter[str] = Counter()
        for text in texts:
            words = list(_WORD.finditer(text := unicodedata.normalize("NFC", text)))
            counts.update(word[0] for word in words)
            between = ((left, text[left.end() : right.start()], right) for left, right in pairwise(words))
            pairs.update(key_of(left[0] + gap + right[0]) for left, gap, right in between if gap in (" ", "-"))
        return cls(language, counts, pairs)

    @cached_property
    def targets(self) -> frozenset[str]:
        """What a text may be restored to. wordfreq's keys are case-folded, which also turns ß into ss."""
        listed = (word for word, share in get_frequency_dict(self.language.code).items() if share >= _RAREST_TARGET)
        return frozenset(word.casefold() for word in (*listed, *self._keys) if _SPELT.fullmatch(word))

    def with_the_skeleton_of(self, key: str) -> list[str]:
        """The targets that become the key by other accents and by repeating letters."""
        return [word for word in self._by_skeleton.get(skeleton(key), ()) if fits_runs(word, key)]

    @cached_property
    def _by_skeleton(self) -> dict[str, list[str]]:
        return map_reduce(sorted(self.targets), skeleton)

    def with_the_consonants_of(self, key: str) -> list[str]:
        """The long real words that have the key's consonants."""
        return self._by_consonants.get(self._consonants(key), [])

    @cached_property
    def _by_consonants(self) -> dict[str, list[str]]:
        least = 10 ** (self.language.real_word_zipf - 9) / 2
        words = (word for word in self.targets if len(word) >= _LONG and self.share(word) >= least)
        return map_reduce(words, self._consonants)

    def _consonants(self, key: str) -> str:
        return "".join(letter for letter, _ in groupby(one for one in key if one not in self.language.vowels))

    def is_real(self, word: str) -> bool:
        """Whether a reader takes it for a word. No typo or disguise of our threats spells one."""
        word = word.replace("’", "'")
        if not _SPELT.fullmatch(word):  # wordfreq would judge the pieces of `id*ot`.
            return False
        return is_real_word(word, self.language.code) or self.language.is_negation(key_of(word))

    def is_seen(self, key: str) -> bool:
        return key in self._keys

    def is_ordinary(self, key: str) -> bool:
        """Whether it is known to be more than a name."""
        if key in self.counts or key in self.language.stop_words:
            return True
        return bool(lemmas(key)) if self.language.code == "en" else self.is_seen(key) or self.share(key) >= _COMMON

    def is_a_word(self, key: str) -> bool:
        """Whether it is a word for sure. A short spelling can pass for real as an abbreviation, so it needs more."""
        return self.is_ordinary(key) or self.is_seen(key) or (len(key) > 4 and self.is_real(key))

    def share(self, key: str) -> float:
        listed: float = get_frequency_dict(self.language.code).get(key.casefold(), 0)
        return (self._keys[key] / self._total + listed) / 2

    def log_share(self, key: str) -> float:
        share = self.share(key)
        return math.log10(share) if share else _UNLISTED + _A_LETTER * len(key)

    def log_chance(self, keys: Sequence[str]) -> float:
        """The logarithm of the chance of words in a row. No pair counts across the empty key, which is a break."""
        return sum(self._log_chance_after(before, key) for before, key in pairwise(["", *keys]) if key)

    def _log_chance_after(self, before: str, key: str) -> float:
        if not (seen := self._keys[before]):
            return self.log_share(key)
        together = self.pairs.get(f"{before} {key}", 0) + self.pairs.get(f"{before}-{key}", 0)
        unseen = _PAIR_SMOOTHING + seen
        if together:
            return math.log10(together + unseen * self.share(key)) - math.log10(seen + unseen)
        return math.log10(unseen) + self.log_share(key) - math.log10(seen + unseen)

    def joined(self, left: str, right: str) -> str:
        """The two words with a space between them, or with a hyphen if the training texts have that more often."""
        spaced, hyphenated = f"{left} {right}", f"{left}-{right}"
        return hyphenated if self.pairs.get(key_of(hyphenated), 0) > self.pairs.get(key_of(spaced), 0) else spaced

    def usual_spellings(self, keys: Iterable[str]) -> list[str]:
        """The keys that are targets, one for each entry of wordfreq's list: `wasser`, and not `waßer` too."""
        targets = self.targets
        found = sorted({key for key in keys if key.casefold() in targets})
        found.sort(key=lambda key: (self._keys[key], key == key.upper().lower()))
        return list({key.casefold(): key for key in found}.values())
