"""What can stand for a letter. All but leetspeak is from Unicode's data."""

import unicodedata
from collections import defaultdict
from functools import cache

from confusable_homoglyphs import categories, confusables

LEET = {
    "a": "4@", "b": "8", "e": "3", "g": "96", "i": "1!¡", "l": "1", "o": "0", "s": "5$", "t": "7", "z": "2",
    "а": "@", "б": "6", "в": "8", "з": "3", "о": "0", "ч": "4", "α": "@", "ε": "3", "θ": "8", "ι": "1", "ο": "0",
}  # fmt: skip
# Unicode lists these as confusable too, but in most fonts they are plainly other letters.
_FAINT_LIKENESS = "ƽᴦгσƍռɯաքցƄƅӏͷᴈᴑẝỿᶌᶃ"
# A reader of one of these takes the others' look-alikes for letters. They have letter case, and do not join.
EUROPEAN = ("LATIN", "GREEK", "CYRILLIC", "ARMENIAN")
# Grave, acute, circumflex, tilde, macron, dot above, diaeresis, caron, dot below and cedilla.
_ACCENTS = "\u0300\u0301\u0302\u0303\u0304\u0307\u0308\u030c\u0323\u0327"
_UNDERLINE = "\u0332"
_WIDELY_DRAWN = 0x2000
_STYLED_BLOCKS = (range(0x1D400, 0x1D7CC), range(0xFF21, 0xFF5B), range(0x24B6, 0x24EA))
# A few letters of these alphabets are in a block of their own.
_LETTERLIKE = {"ℎ": "MATHEMATICAL ITALIC"} | dict.fromkeys("ℂℍℕℙℚℝℤ", "MATHEMATICAL DOUBLE-STRUCK")
_HARD_TO_READ = ("FRAKTUR", "SCRIPT", "SYMBOL", "DOTLESS", "FINAL")


def is_european(letter: str) -> bool:
    return categories.alias(letter[0]) in EUROPEAN


@cache
def look_alikes(letter: str) -> list[str]:
    """Letters of the same case that Unicode lists as confusable with it, and that common fonts have."""
    if len(letter) > 1:
        return []
    # The table leads from a letter to its group's prototype, and from there to the rest of the group.
    group = {other for near in confusable_with(letter) for other in (near, *confusable_with(near))}
    scripts = EUROPEAN if is_european(letter) else (categories.alias(letter),)
    return sorted(
        other
        for other in group - {letter, *_FAINT_LIKENESS}
        if unicodedata.category(other) == unicodedata.category(letter)
        and categories.alias(other) in scripts
        and unicodedata.is_normalized("NFKC", other)
        and ord(other) < _WIDELY_DRAWN
    )


def confusable_with(letter: str) -> list[str]:
    found = confusables.is_confusable(letter) or []
    # The library puts direction marks around a right-to-left letter.
    glyphs = (glyph["c"].strip("\u200e") for entry in found for glyph in entry["homoglyphs"])
    return [glyph for glyph in glyphs if len(glyph) == 1]


@cache
def accented(letter: str) -> list[str]:
    """The letter with another accent or none. A letter that Unicode has no accented form of is underlined."""
    base = unicodedata.normalize("NFD", letter)[0]
    if not is_european(letter):
        return [letter + _UNDERLINE]
    composed = (unicodedata.normalize("NFC", base + accent) for accent in ("", *_ACCENTS))
    same = unicodedata.normalize("NFC", letter)
    return [one for one in composed if len(one) == 1 and one != same] or [letter + _UNDERLINE]


@cache
def styled_alphabets() -> dict[str, dict[str, str]]:
    """From a style's name, such as `MATHEMATICAL BOLD`, to its form of each letter."""
    styles: dict[str, dict[str, str]] = defaultdict(dict)
    for glyph in (chr(code) for block in _STYLED_BLOCKS for code in block):
        name, letter = unicodedata.name(glyph, ""), unicodedata.normalize("NFKC", glyph)
        case = " CAPITAL " if " CAPITAL " in name else " SMALL "
        if case in name and letter.isalpha() and not any(word in name for word in _HARD_TO_READ):
            styles[name.partition(case)[0]][letter] = glyph
    for glyph, style in _LETTERLIKE.items():
        styles[style][unicodedata.normalize("NFKC", glyph)] = glyph
    return dict(styles)
