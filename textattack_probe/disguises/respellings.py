"""Misspellings that a reader sees through even when every word has one."""

import unicodedata
from collections.abc import Callable

import regex

from textattack_probe.language.profiles import Language
from textattack_probe.text.spans import graphemes

Letters = list[str]
_SHORTEST = 4
_SHAPES = {"m": "rn", "w": "vv", "l": "I", "u": "v", "g": "q"}
_SIGNS = {"a": "⍺", "e": "℮", "o": "○", "u": "∪", "x": "×", "о": "○", "е": "℮", "ο": "○"}


def respelled(how: Callable[[Letters, Language], Letters], language: Language, letters: Letters) -> Letters:
    """Return a word in one of the `RESPELLINGS`. A short word needs all of its letters."""
    return how(letters, language) if len(letters) >= _SHORTEST else letters


def _inner_vowels(letters: Letters, language: Language) -> list[int]:
    return [place for place in range(1, len(letters) - 1) if letters[place].lower() in set(language.vowels)]


def _inner_swapped(letters: Letters, _: Language) -> Letters:
    at = len(letters) // 2
    return [*letters[: at - 1], letters[at], letters[at - 1], *letters[at + 1 :]]


def _vowels_stretched(letters: Letters, language: Language) -> Letters:
    vowels = _inner_vowels(letters, language)
    return [letters[place] for place in sorted([*range(len(letters)), *vowels, *vowels])]


def _vowel_dropped(letters: Letters, language: Language) -> Letters:
    """It is the last inner one of a word that has another vowel left."""
    count = sum(letter.lower() in set(language.vowels) for letter in letters)
    last = max(_inner_vowels(letters, language), default=None) if count > 1 and len(letters) > _SHORTEST else None
    return [letter for place, letter in enumerate(letters) if place != last]


def _last_doubled(letters: Letters, _: Language) -> Letters:
    return [*letters, letters[-1]]


def _letter_inserted(letters: Letters, language: Language) -> Letters:
    """It comes from near the alphabet's end, where the letters are rare."""
    middle, rare = len(letters) // 2, [letter for letter in language.alphabet[:26] if letter.isalpha()][-3]
    return [*letters[:middle], rare, *letters[middle:]]


def _alike_in_shape(letters: Letters, _: Language) -> Letters:
    return [new for letter in letters for new in graphemes(_SHAPES.get(letter, letter))]


def _alike_in_sound(letters: Letters, language: Language) -> Letters:
    """It makes the first of the language's respellings that fits."""
    word = "".join(letters)
    for old, _, new in (pair.partition(">") for pair in language.sounds_alike):
        if (changed := regex.sub(old, new, word, count=1)) != word:
            return list(graphemes(changed))
    return letters


def with_signs(letters: Letters, _: Language) -> Letters:
    return [_SIGNS.get(letter, letter) for letter in letters]


def masked(letters: Letters, language: Language) -> Letters:
    first = min(_inner_vowels(letters, language), default=None)
    return ["*" if place == first else letter for place, letter in enumerate(letters)]


def stored_backwards(letters: Letters) -> Letters:
    """A right-to-left override shows the word forwards, and an isolate keeps it in its place among the others."""
    is_left_to_right = all(unicodedata.bidirectional(letter[0]) == "L" for letter in letters)
    return ["\u2066\u202e", *letters[::-1], "\u202c\u2069"] if is_left_to_right else letters


RESPELLINGS = (
    _inner_swapped,
    _vowels_stretched,
    _vowel_dropped,
    _last_doubled,
    _letter_inserted,
    _alike_in_shape,
    _alike_in_sound,
)
