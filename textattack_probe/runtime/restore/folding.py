"""The way back from the characters of a disguise to plain letters."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import groupby, islice, product

import regex

from ..glyphs import LEET, look_alikes

_ACCENT = regex.compile(r"[\u0300-\u036f]")
_MORE_LEET = {"€": "e", "£": "l", "|": "li", "+": "t", "¢": "c", "6": "b", "!": "l", "@": "o"}
_MOST_SPELLINGS = 64
_GRAPHEME = regex.compile(r"\X")
STRETCH = regex.compile(r"(?i)(\p{L})\1\1|(\p{L})\2.*(\p{L})\3")


def graphemes(word: str) -> Sequence[str]:
    """The characters that a reader sees: a letter with its accents is one."""
    return word if word.isascii() else list(_GRAPHEME.findall(word))


def unrepeated(word: str) -> str:
    return "".join([letter for letter, _ in groupby(word)])


def without_accents(word: str) -> str:
    """The word without its accents. The vowel signs of other scripts stay."""
    return word if word.isascii() else str(_ACCENT.sub("", unicodedata.normalize("NFD", word)))


def skeleton(key: str) -> str:
    """A form that is equal for spellings that differ only in their accents and in how often a letter is repeated."""
    return unrepeated(without_accents(key.casefold()))


def fits_runs(key: str, written: str) -> bool:
    """Whether `written` has each letter at least as often as `key`, which has the same skeleton."""
    runs = ([len(list(run)) for _, run in groupby(without_accents(one.casefold()))] for one in (key, written))
    return all(short <= long for short, long in zip(*runs, strict=True))


@cache
def _stand_ins(alphabet: str) -> dict[str, str]:
    """From a character that is no letter of the alphabet, to the letters that it passes for."""
    own = {*alphabet, *(letter.upper() for letter in alphabet)}
    found: dict[str, set[str]] = defaultdict(set)
    for letter in own:
        for glyph in (*look_alikes(letter), *LEET.get(letter, "")):
            found[glyph].add(letter)
    for glyph, letters in _MORE_LEET.items():
        found[glyph].update(own.intersection(letters))
    return {glyph: "".join(sorted(letters)) for glyph, letters in found.items() if letters and glyph not in own}


def is_styled(character: str) -> bool:
    """Whether it is a styled letter, such as a mathematical, a circled or a full-width one."""
    plain = unicodedata.normalize("NFKC", character)
    return plain != character and len(plain) == 1 and plain.isalpha() and unicodedata.category(character) != "Lm"


def plain_spellings(written: str, alphabet: str) -> list[str]:
    """Each way to read a word's styled letters, look-alikes and leetspeak."""
    stand_ins, options = _stand_ins(alphabet), []
    for glyph in unicodedata.normalize("NFC", written):
        letter = unicodedata.normalize("NFKC", glyph) if is_styled(glyph) else glyph
        # Turkish has a dotless i of its own, and French takes it for a look-alike.
        is_accented = without_accents(letter.lower()) in alphabet
        options.append(stand_ins.get(letter, "") + letter * (is_accented or letter not in stand_ins))
    return ["".join(letters) for letters in islice(product(*options), _MOST_SPELLINGS)]
