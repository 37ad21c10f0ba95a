"""The words that a text may be restored to, by what a disguise leaves of them."""

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import chain, takewhile
from typing import TypeVar

import regex

from ..language.frequencies import frequencies
from ..language.spelling import Spelling
from .folding import graphemes, skeleton, unrepeated, without_accents

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)

SPELT = regex.compile(r"\p{L}[\p{L}\p{M}]*+(?:'\p{L}++)*+")
RAREST_TARGET = 1e-7
_LONG = 8
_INITIALS_KEPT = 256


class Index:
    """Its tables are made for one first letter at a time, when a text needs them, so that a service starts quickly."""

    def __init__(self, language: Spelling, own: Collection[str]) -> None:
        self._language, self._own = language, own
        self._no_vowels = str.maketrans("", "", language.vowels)
        self._skeletons = lru_cache(_INITIALS_KEPT)(lambda initial: _grouped(self._words(initial), skeleton))
        self._lengths = lru_cache(_INITIALS_KEPT)(lambda initial: _grouped(map(graphemes, self._words(initial)), len))
        self._long_words = lru_cache(_INITIALS_KEPT)(self._by_consonants)

    def targets(self) -> list[str]:
        return [word for initial in sorted(self._by_first_letter) for word in self._spelt(initial)]

    def by_skeleton(self, key: str) -> Sequence[str]:
        return self._skeletons(_initial(key)).get(skeleton(key), ())

    def by_consonants(self, key: str) -> Sequence[str]:
        """Return the long real words that have the key's first letter and its consonants."""
        return self._long_words(_initial(key)).get(self._consonants(key), ())

    def by_mask(self, key: str) -> list[str]:
        """Return the words that it is with `*` for some letters, though not for the first."""
        letters = graphemes(key.casefold())
        words = self._lengths(_initial(key)).get(len(letters), [])
        for place, letter in reversed(list(enumerate(letters))):
            words = words if letter == "*" else [word for word in words if word[place] == letter]
        return ["".join(word) for word in words]

    def _by_consonants(self, initial: str) -> dict[str, list[str]]:
        listed, least = frequencies(self._language.code), 10 ** (self._language.real_word_zipf - 9)
        long = (word for word in self._words(initial) if len(word) >= _LONG)
        return _grouped((word for word in long if word in self._own or listed[word] >= least), self._consonants)

    def _consonants(self, key: str) -> str:
        return unrepeated(key.translate(self._no_vowels))

    def _words(self, initial: str) -> list[str]:
        return [word for letter in self._letters.get(initial, ()) for word in self._spelt(letter)]

    def _spelt(self, letter: str) -> list[str]:
        return sorted({word for word in self._by_first_letter[letter] if word.isalpha() or SPELT.fullmatch(word)})

    @cached_property
    def _letters(self) -> dict[str, list[str]]:
        return _grouped(sorted(self._by_first_letter), _initial)

    @cached_property
    def _by_first_letter(self) -> dict[str, list[str]]:
        listed = frequencies(self._language.code)  # The commonest come first.
        common = takewhile(lambda word: listed[word] >= RAREST_TARGET, listed)
        return _grouped(chain(common, self._own), lambda word: word[:1])


def _grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def _initial(key: str) -> str:
    return without_accents(key.casefold())[:1]
