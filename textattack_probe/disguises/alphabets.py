"""Whole alphabets that read as another. Each maps a letter to its form, and lacks those that Unicode has none for."""

import string
import unicodedata
from contextlib import suppress
from functools import cache

from confusable_homoglyphs import categories

from textattack_probe.runtime.decorative import DECORATIVE
from textattack_probe.runtime.glyphs import confusable_with, look_alikes

_MATHEMATICAL = (
    "BOLD",
    "ITALIC",
    "BOLD ITALIC",
    "SANS-SERIF",
    "SANS-SERIF BOLD",
    "SANS-SERIF ITALIC",
    "SANS-SERIF BOLD ITALIC",
    "MONOSPACE",
    "DOUBLE-STRUCK",
    "SCRIPT",
    "BOLD SCRIPT",
    "FRAKTUR",
    "BOLD FRAKTUR",
)
# An alphabet is given by the Unicode name of its letters. NFKC turns these back into plain ones.
STYLED = (
    "FULLWIDTH LATIN {case} LETTER {letter}",
    *(f"MATHEMATICAL {style} {{case}} {{letter}}" for style in _MATHEMATICAL),
    "CIRCLED LATIN {case} LETTER {letter}",
    "SQUARED LATIN CAPITAL LETTER {letter}",
    "PARENTHESIZED LATIN SMALL LETTER {letter}",
    "MODIFIER LETTER SMALL {letter}",
)
# NFKC leaves these as they are.
LETTER_LIKE = (
    "LATIN LETTER SMALL CAPITAL {letter}",
    "NEGATIVE CIRCLED LATIN CAPITAL LETTER {letter}",
    "NEGATIVE SQUARED LATIN CAPITAL LETTER {letter}",
    "REGIONAL INDICATOR SYMBOL LETTER {letter}",
    "LATIN {case} LETTER {letter} WITH STROKE",
    "LATIN {case} LETTER {letter} WITH HOOK",
)
# The last two have only capitals.
SCRIPTS = ("CYRILLIC", "GREEK", "LATIN", "CHEROKEE", "LISU")
_NOT_A_FLAG = "\u200c"  # Two regional indicators side by side are drawn as one.


@cache
def in_alphabet(name: str, letter: str) -> str:
    """Return a letter in one of `STYLED` and `LETTER_LIKE`."""
    if len(letter) == 1 and letter in string.ascii_letters:
        with suppress(KeyError):
            form = unicodedata.lookup(
                name.format(case="CAPITAL" if letter.isupper() else "SMALL", letter=letter.upper())
            )
            return form + _NOT_A_FLAG if name.startswith("REGIONAL") else form
    return letter


@cache
def in_script(script: str, letter: str) -> str:
    """Return a letter's look-alike in one of `SCRIPTS`."""
    if len(letter) > 1 or categories.alias(letter) == script:
        return letter
    is_borrowed = script in SCRIPTS[-2:] and letter.isascii()
    others = confusable_with(letter.upper()) if is_borrowed else look_alikes(letter)
    return next((other for other in others if categories.alias(other) == script), letter)


def in_decorative(name: str, letter: str) -> str:
    """Return a letter in one of `DECORATIVE`."""
    is_plain = len(letter) == 1 and letter in string.ascii_letters
    return DECORATIVE[name][string.ascii_lowercase.index(letter.lower())] if is_plain else letter


@cache
def forms_of(letter: str) -> frozenset[str]:
    """Return the characters that stand for a letter in any of these alphabets, in either case."""
    cases = {one for one in (letter, letter.lower(), letter.upper()) if len(one) == 1}
    styled = {in_alphabet(name, one)[0] for name in (*STYLED, *LETTER_LIKE) for one in cases}
    styled |= {in_decorative(name, letter) for name in DECORATIVE}
    return frozenset(cases | styled | {in_script(script, one) for script in SCRIPTS for one in cases})
