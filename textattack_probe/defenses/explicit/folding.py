"""Characters that look like Latin letters, or like nothing at all."""

import unicodedata
from collections.abc import Callable

import regex

# Cyrillic, Greek, Armenian and phonetic letters, each above the Latin one that it passes for.
_LOOK_ALIKES = str.maketrans(
    "аеорсухіјѕԁһԛԝӏкьгптѵАВЕКМНОРСТУХІЈЅ" "αεικνορτυχωγϲΑΒΕΖΗΙΚΜΝΟΡΤΥΧ" "օոսհցզ" "ɑɡıɩȷ",
    "aeopcyxijsdhqwlkbrntvABEKMHOPCTYXIJS" "aeikvoptuxwycABEZHIKMNOPTYX" "onuhgq" "agiij",
)  # fmt: skip
_DIGITS = str.maketrans("013457", "oieast")
_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")
_LATIN = regex.compile(r"\p{Latin}")
_ALL_LATIN = regex.compile(r"[\p{Latin}\p{M}\p{N}'’]+")
_DIGITS_INSIDE = regex.compile(r"\p{L}+(?:[013457]{1,2}\p{L}+)+")


def fold(word: str, is_word: Callable[[str], bool], *, among_latin: bool) -> str:
    """The word in plain Latin letters. A word that is really in another script comes back as it is.

    A word made of look-alikes alone is folded only `among_latin` words, and only into one that `is_word` knows.
    """
    if not word.isascii():
        plain = unicodedata.normalize("NFKC", _INVISIBLE.sub("", word))
        latin = plain.translate(_LOOK_ALIKES)
        if not _ALL_LATIN.fullmatch(latin) or (is_word(word) and plain == word and _ALL_LATIN.fullmatch(word)):
            return word
        if not _LATIN.search(plain) and not (among_latin and len(latin) > 1 and is_word(latin)):
            return word
        word = latin
    if _DIGITS_INSIDE.fullmatch(word) and len(word) > 3 and is_word(spelt := word.translate(_DIGITS)):
        return spelt.upper() if word.isupper() else spelt
    return word
