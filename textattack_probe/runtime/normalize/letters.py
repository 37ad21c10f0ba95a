"""The letters and digits of a text, which no change of spacing, marks, letter case or alphabet can move."""

import html.entities
import unicodedata
from collections import Counter
from collections.abc import Iterable
from string import ascii_lowercase

import regex
from anyascii import anyascii

from ..decorative import DECORATIVE

_REFERENCE = regex.compile(r"&(?:#(?:([0-9]++)|[xX]([0-9a-fA-F]++));?|[A-Za-z][A-Za-z0-9]{1,31};)")
_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")
# Alphabets that Unicode files under symbols: in brackets, circles and squares, regional indicators, and outlined.
_SYMBOL_ALPHABETS = (0x249C, 0x24B6, 0x24D0, 0x1F110, 0x1F130, 0x1F150, 0x1F170, 0x1F1E6, 0x1CCD6)
_SYMBOL_LETTERS = {chr(first + at): letter for first in _SYMBOL_ALPHABETS for at, letter in enumerate(ascii_lowercase)}
# People write these for Latin letters, and Unicode's confusables lack them or name another letter.
_LIKENESSES = dict(zip("ғҒиИпяЯшШщдДєЄεωμπδςΣΛ", "ffnnnrrwwwaaeeewundcea", strict=True)) | {
    glyph: letter
    for alphabet in DECORATIVE.values()
    for glyph, letter in zip(alphabet, ascii_lowercase, strict=True)
    if not glyph.isascii()
}
# These have too many letters to learn from the common words.
_LARGE_SCRIPTS = {"CJK", "HIRAGANA", "HANGUL"}
# Their vowel signs are marks to Unicode, and letters to a reader.
_VOWEL_SIGN_SCRIPTS = {"DEVANAGARI", "BENGALI", "TAMIL"}
_MOST_REMEMBERED = 30_000
_LONGEST_FOLD = 4


def without_references(text: str) -> str:
    """Return the text with each character reference, such as `&#102;` or `&eacute;`, read as a browser reads it."""
    return str(_REFERENCE.sub(_referred_to, text)) if "&" in text else text


def _referred_to(found: "regex.Match[str]") -> str:
    if not (number := found[1] or found[2]):
        return html.unescape(found[0]) if found[0][1:] in html.entities.html5 else found[0]
    # Eight digits are beyond Unicode already, and Python refuses to convert thousands.
    return html.unescape(f"&#{'x' if found[2] else ''}{number.lstrip('0')[:8] or 0};")


def script_of(character: str) -> str:
    return unicodedata.name(character, "").partition(" ")[0]


def sounds_of(text: str) -> str:
    """Return the letters and digits of a text as they are transliterated, whatever they look like."""
    return "".join(filter(str.isalnum, anyascii("".join(filter(str.isalnum, text))).lower()))


class Alphabet(dict[int, str]):
    """A table for `str.translate`, from any character to the plain small letters or digits that it stands for.

    Each character is read by itself, so nothing around it can change what it stands for.

    Args:
        common_words: Words of the language, which show its script and its letters.
    """

    def __init__(self, common_words: Iterable[str]) -> None:
        super().__init__()
        written = "".join(common_words)
        letters = Counter(filter(str.isalpha, unicodedata.normalize("NFKD", written)))
        self.script = Counter(map(script_of, letters.elements())).most_common(1)[0][0]
        self.shares = {letter: count / letters.total() for letter, count in letters.items()}
        self._usual = frozenset(f"{written}'’")
        own = {letter for letter in letters if script_of(letter) == self.script}
        self._own = frozenset(ascii_lowercase if self.script == "LATIN" else own)

    def letters(self, text: str) -> str:
        """Return the letters and digits of a text. Two texts have one canonical form if these are equal."""
        return without_references(text).translate(self)

    def is_usual(self, word: str) -> bool:
        """Whether the language's common words have all the characters of this one."""
        usual = unicodedata.normalize("NFC", word.replace("İ", "i").casefold())
        return self.script in _LARGE_SCRIPTS or self._usual.issuperset(usual)

    def __missing__(self, code: int) -> str:
        folded = self._fold(chr(code))[:_LONGEST_FOLD]
        if len(self) < _MOST_REMEMBERED:
            self[code] = folded
        return folded

    def _fold(self, character: str) -> str:
        character = _SYMBOL_LETTERS.get(character, character)
        category = unicodedata.category(character)
        if category[0] not in "LMN" or _INVISIBLE.match(character):
            return ""
        if (digit := unicodedata.digit(character, None)) is not None:
            return str(digit)
        parts = unicodedata.normalize("NFKD", character)
        if parts != character:
            # A lunate sigma looks like a c, and the sigma that it decomposes into does not.
            is_foreign = category[0] == "L" and script_of(parts[0]) not in (self.script, "LATIN")
            return (is_foreign and self.look_alike(character)) or "".join(map(self._fold, parts))
        if category[0] == "M":
            is_vowel_sign = self.script in _VOWEL_SIGN_SCRIPTS and script_of(character) == self.script
            return character if is_vowel_sign and "NUKTA" not in unicodedata.name(character) else ""
        return self._letter(character) if category[0] == "L" and category != "Lm" else ""

    def _letter(self, letter: str) -> str:
        script, small = script_of(letter), letter.casefold()
        if self.script in _LARGE_SCRIPTS and (script in _LARGE_SCRIPTS or script == "KATAKANA"):
            return _in_one_form(letter)
        if script == self.script:
            if small != letter:
                return "".join(map(self._fold, small))
            if letter in self._own:
                return letter
        other_case = letter.swapcase()
        if alike := self.look_alike(letter) or (script != self.script and self.look_alike(other_case)):
            return alike
        if letter.isascii() or (script == self.script != "LATIN"):
            return small
        # The letters of a script without letter case count as marks, since hardly any passes for one of ours.
        has_case = script == "LATIN" or other_case != letter
        return "".join(map(self._fold, anyascii(letter))) if has_case else ""

    def look_alike(self, glyph: str) -> str:
        """Return the letter of the language that Unicode lists as confusable with the glyph, or nothing."""
        if self.script == "LATIN" and glyph in _LIKENESSES:
            return _LIKENESSES[glyph]
        group = {other for near in _confusable_with(glyph) for other in (near, *_confusable_with(near))}
        own = [other for other in group if other.casefold() in self._own and script_of(other) == self.script]
        # A capital I and a small l are in one group, and the glyph's own case tells which is meant.
        own.sort(key=lambda other: (other.isupper() != glyph.isupper(), other))
        return own[0].casefold() if own else ""


def _confusable_with(glyph: str) -> list[str]:
    from confusable_homoglyphs.confusables import confusables_data  # Plain English never needs this large table.

    # The library puts direction marks around a right-to-left letter.
    entries = confusables_data.get(glyph) or confusables_data.get(f"\u200e{glyph}\u200e", ())
    bare = (regex.sub(r"[\u200e\p{Mn}]", "", entry["c"]) for entry in entries)
    return [other for other in bare if len(other) == 1]


def _in_one_form(letter: str) -> str:
    """Return katakana as hiragana, and a Korean consonant as it is written at the start of a syllable."""
    name = unicodedata.name(letter)
    try:
        return unicodedata.lookup(name.replace("KATAKANA", "HIRAGANA").replace("JONGSEONG", "CHOSEONG"))
    except KeyError:
        return letter
