"""Reads a text in which letters were replaced, added, dropped or swapped.

A mechanical rewrite does the same to every word, so a change is cheap to undo if the text has it often.
"""

from collections import Counter
from collections.abc import Iterator

import regex

from .form import CanonicalForm
from .letters import Alphabet
from .segmentation import GAP, Choices, Word

_STAND_INS = {
    "0": "oоο", "1": "ilι", "2": "z", "3": "eзε", "4": "aч", "5": "s", "6": "gbб", "7": "t", "8": "bвθ", "9": "g",
    "@": "aаα", "$": "s", "!": "il", "¡": "i", "|": "li", "+": "t", "€": "e", "£": "le", "¢": "c", "×": "x", "∂": "d",
    "I": "l",
}  # fmt: skip
# Letters, and pairs of them, that are written for others because they look or sound alike.
_ALIKE = {"l": "i", "v": "u", "q": "g", "k": "c", "s": "c", "z": "s", "y": "i"}
_ALIKE_PAIRS = {"rn": "m", "vv": "w", "ph": "f", "ks": "x", "ee": "ea"}
_VOWELS = {"LATIN": "aeiou", "CYRILLIC": "аеиоу", "GREEK": "αεηιο"}
# What it costs to undo a change that the text has often, one that it has seldom, and each kind of misspelling.
_OFTEN, _SELDOM = 0.5, 2.0
_STRETCH, _MASK, _ALIKE_LETTER, _SWAP, _DROPPED_VOWEL, _ADDED_LETTER = 0.01, 0.9, 1.2, 1.8, 2.2, 2.6
_FEWEST_REPEATS, _STRAY_SHARE = 3, 0.06
_INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}--\u3164]", regex.VERSION1)
# These may stand for the letter that they look like or for a vowel, but only so many between two letters.
_SIGN, _MOST_SIGNS = regex.compile(r"[*#\p{S}\p{Lo}]"), 3
_PIECE = regex.compile(r"[^\s\p{P}|~+=]++")
_COMBINING = regex.compile(r"\p{M}")
_DIGITS = regex.compile(r"\d++")
# More digits in a row than these are a number: by themselves, and beside a letter.
_MOST_ALONE, _MOST_IN_A_WORD = 3, 6
# Shorter pieces than these are spaced letters, and their gaps say nothing about words.
_SHORTEST_MEAN_PIECE = 2


def read_loosely(form: CanonicalForm, text: str) -> list[Word]:
    return form.segmenter.read(list(_Passage(form.alphabet, _INVISIBLE.sub("", text)).choices()), _pair_choices)


def _pair_choices(pair: str) -> Choices:
    swapped = pair[::-1], _SWAP
    return (swapped, (_ALIKE_PAIRS[pair], _ALIKE_LETTER)) if pair in _ALIKE_PAIRS else (swapped,)


class _Passage:
    """A passage, with what is repeated in it."""

    def __init__(self, alphabet: Alphabet, text: str) -> None:
        self.alphabet, self.text = alphabet, text
        self.folded = [alphabet[ord(character)] for character in text]
        self.vowels = _VOWELS.get(alphabet.script, "")
        self.loose_digits = dict(_loose_digits(text, self.folded))
        self.in_words = Counter(one for at, one in enumerate(text) if _is_beside_a_letter(self.folded, at))
        counts = Counter("".join(self.folded))
        # Some of the signs stand for letters, without which the rest would seem too frequent.
        self.strays = _strays(counts, counts.total() + len(_SIGN.findall(text)), alphabet)
        self.has_stand_ins = sum(self.in_words[one] for one in _STAND_INS if one != "I") >= _FEWEST_REPEATS
        pieces = (any(map(alphabet.__getitem__, map(ord, piece))) for piece in _PIECE.findall(text))
        self.has_words = counts.total() >= _SHORTEST_MEAN_PIECE * sum(pieces)

    def choices(self) -> Iterator[Choices]:
        before, is_in_gap, signs = "", True, 0
        for at, letters in enumerate(self.folded):
            for letter in letters:
                yield self._of_digit(at, letter) if letter.isdigit() else self._of_letter(at, letter, before, is_in_gap)
                before, is_in_gap, signs = before[-1:] + letter, False, 0
            if letters or _COMBINING.match(self.text[at]):
                continue
            if signs < _MOST_SIGNS and (own := self._of_sign(at)):
                is_in_gap, signs = False, signs + 1
                yield own
            elif not is_in_gap and (self.has_words or before[-1:].isdigit()):
                is_in_gap = True
                yield GAP

    def _cost(self, at: int) -> float:
        return _OFTEN if self.in_words[self.text[at]] >= _FEWEST_REPEATS else _SELDOM

    def _stand_ins(self, at: int, character: str) -> Choices:
        cost = _OFTEN if self.has_stand_ins and character != "I" else self._cost(at)
        return tuple((letter, cost) for letter in _STAND_INS.get(character, ""))

    def _of_letter(self, at: int, letter: str, before: str, is_first: bool) -> Choices:
        repeat = _STRETCH if before == 2 * letter else _OFTEN if letter == before[-1:] else _ADDED_LETTER
        return (
            (letter, 0.0),
            ("", min(repeat, self.strays.get(letter, repeat))),
            *self._stand_ins(at, self.text[at]),
            *((other, _ALIKE_LETTER) for other in _ALIKE.get(letter, "")),
            *((vowel + letter, _DROPPED_VOWEL) for vowel in self.vowels if not is_first),
        )

    def _of_digit(self, at: int, digit: str) -> Choices:
        if at not in self.loose_digits:
            return ((digit, 0.0),)
        as_stray = [("", self._cost(at) + 1)] if self.loose_digits[at] else []
        return ((digit, 0.0), *self._stand_ins(at, digit), *as_stray)

    def _of_sign(self, at: int) -> Choices:
        """Return nothing for a sign that can only part two words."""
        sign = self.text[at]
        if sign in _STAND_INS and _is_beside_a_letter(self.folded, at):
            return (("", 0.0), *self._stand_ins(at, sign))
        if not _SIGN.match(sign):
            return ()
        if letters := _STAND_INS.get(sign) or self.alphabet.look_alike(sign):
            return (("", _OFTEN), *((letter, _OFTEN) for letter in letters))
        return (("", 0.0), *((vowel, _MASK) for vowel in self.vowels))


def _loose_digits(text: str, folded: list[str]) -> Iterator[tuple[int, bool]]:
    """Yield the place of each digit that may be a letter, and whether it is in a word and so may be a stray."""
    for found in _DIGITS.finditer(text):
        is_in_a_word = _is_beside_a_letter(folded, found.start()) or _is_beside_a_letter(folded, found.end() - 1)
        if len(found[0]) <= (_MOST_IN_A_WORD if is_in_a_word else _MOST_ALONE):
            yield from ((at, is_in_a_word) for at in range(*found.span()))


def _strays(counts: Counter[str], total: int, alphabet: Alphabet) -> dict[str, float]:
    """Return the cost of leaving out each letter that is far above its usual share. The further, the cheaper."""
    excesses = {one: count / total - 1.5 * alphabet.shares.get(one, 0) for one, count in counts.items()}
    strays = (one for one, excess in excesses.items() if excess > _STRAY_SHARE and counts[one] >= _FEWEST_REPEATS)
    return {one: 2 * _STRAY_SHARE / excesses[one] for one in strays}


def _is_beside_a_letter(folded: list[str], at: int) -> bool:
    return any(one.isalpha() for one in (*folded[max(at - 1, 0) : at], *folded[at + 1 : at + 2]))
