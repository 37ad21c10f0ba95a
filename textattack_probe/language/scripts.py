"""Which script a text is written in."""

import regex

_LETTER = regex.compile(r"\p{L}")
_LATIN = regex.compile(r"\p{Latin}")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]")


def is_mostly_latin(text: str) -> bool:
    return text.isascii() or 2 * len(_LATIN.findall(text)) >= sum(map(str.isalpha, text))


def separates_words(text: str) -> bool:
    """False for text that is mostly in a script which puts no spaces between its words."""
    return text.isascii() or 2 * len(_UNSPACED.findall(text)) <= len(_LETTER.findall(text))
