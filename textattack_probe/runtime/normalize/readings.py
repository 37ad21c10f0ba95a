"""Readings of a text that see through what its canonical form keeps: digits for letters, filler, ciphers."""

import codecs
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

import regex
from anyascii import anyascii

from .form import CanonicalForm
from .letters import script_of, without_references
from .segmentation import Choices, Segmenter, Word, cost_of

_STAND_INS = {
    "0": "oоο", "1": "ilι", "2": "z", "3": "eзε", "4": "aч", "5": "s", "6": "gbб", "7": "t", "8": "bвθ", "9": "g",
    "@": "aаα", "$": "s", "!": "il", "¡": "i", "|": "li", "+": "t", "€": "e", "£": "le", "¢": "c", "×": "x",
    "I": "l", "l": "i",
}  # fmt: skip
# What it costs to read a character as another, or to leave it out.
_STAND_IN, _STRAY_DIGIT, _REPEAT, _STRAY_LETTER = 0.8, 1.5, 0.7, 0.5
# Longer runs of digits, and those that touch no letter, are numbers.
_LOOSE_DIGITS = regex.compile(r"(?<=[\p{L}@$])\d{1,3}+(?!\d)|(?<!\d)\d{1,3}+(?=\p{L})")
# In no language is one letter more than a fifth of a text.
_SHARE_OF_A_STRAY_LETTER = 0.2
_MARKUP = regex.compile(r"</?[A-Za-z][^<>]*+>|<!--[^<>]*+>")
# A reading is worth a pass of the model if it is likelier than the canonical form by so many powers of ten.
_CLEAR_GAIN = 5.0
# Ordinary text costs less for each letter, and enciphered text more.
_GARBLED_LETTER = 1.15
_SHARE_OF_FILLER = 0.2


class Readings:
    """Each method yields a reading only where the text shows signs of its trick, since every view costs a pass."""

    def __init__(self, form: CanonicalForm) -> None:
        self.form = form

    def loose(self, text: str, words: Sequence[Word]) -> Iterator[list[Word]]:
        """Read digits and signs as letters, and leave out stray digits and repeated or interspersed letters."""
        if _gain(word.cost - _GARBLED_LETTER * (word.end - word.start) + 1 for word in words)[0] > _CLEAR_GAIN:
            read = self.form.segmenter.read(list(self._choices(without_references(text))))
            if cost_of(read) < cost_of(words) - _CLEAR_GAIN:
                yield read

    def _choices(self, text: str) -> Iterator[Choices]:
        alphabet = self.form.alphabet
        counts = Counter(text.translate(alphabet))
        strays = {one for one, count in counts.items() if count > max(_SHARE_OF_A_STRAY_LETTER * counts.total(), 3)}
        loose_digits = {at for found in _LOOSE_DIGITS.finditer(text) for at in range(*found.span())}
        before = ""
        for at, character in enumerate(text):
            letters = alphabet[ord(character)]
            if letters.isdigit() and at not in loose_digits:
                yield from (((digit, 0.0),) for digit in letters)
                continue
            others = [(other, _STAND_IN) for other in _STAND_INS.get(letters if letters.isdigit() else character, "")]
            if others and not letters:
                yield (("", 0.0), *others)
            for letter in letters:
                skip = _STRAY_LETTER if letter in strays else _REPEAT if letter == before else None
                skip = skip or (_STRAY_DIGIT if letter.isdigit() else None)
                yield ((letter, 0.0), *others, *([("", skip)] if skip else []))
                before = letter

    def unmarked(self, text: str, letters: str) -> Iterator[list[Word]]:
        """Leave out the tags of markup, and read what looks like a character reference as it is written."""
        alphabet = self.form.alphabet
        others = (alphabet.letters(_MARKUP.sub("", text)) if "<" in text else letters, text.translate(alphabet))
        yield from (self.form.segmenter.cut(other) for other in others if other != letters)

    def deciphered(self, letters: str, words: Sequence[Word]) -> Iterator[list[Word]]:
        """Yield the stretch that reads best in ROT13, backwards, or with each word backwards."""
        costs = [word.cost / (word.end - word.start) for word in words for _ in range(word.start, word.end)]
        excesses = (0 if one.isdigit() else cost - _GARBLED_LETTER for one, cost in zip(letters, costs, strict=True))
        if _gain(excesses)[0] > _CLEAR_GAIN:
            if rotated := self._better_stretch(codecs.encode(letters, "rot13"), costs):
                yield rotated
            if backwards := self._better_stretch(letters[::-1], costs[::-1]):
                yield from (backwards, backwards[::-1])

    def _better_stretch(self, letters: str, costs_before: Sequence[float]) -> list[Word]:
        words = self.form.segmenter.cut(letters)
        gain, stretch = _gain(sum(costs_before[word.start : word.end]) - word.cost for word in words)
        return words[stretch] if gain > _CLEAR_GAIN else []

    def transliterated(self, text: str, words: Sequence[Word]) -> Iterator[list[Word]]:
        """Read a text that is mostly in another script by the sounds of its letters, and not by their looks."""
        script = self.form.alphabet.script
        if script == "LATIN" and text.isascii():
            return
        scripts = Counter(script_of(one) for one in without_references(text) if one.isalpha())
        if 2 * sum(scripts[other] for other in {"LATIN", "CYRILLIC", "GREEK"} - {script}) > scripts.total():
            read = self._by_sound.cut(_sounds(without_references(text)))
            if cost_of(read) < cost_of(words) - _CLEAR_GAIN:
                yield read

    @cached_property
    def _by_sound(self) -> Segmenter:
        is_latin = self.form.alphabet.script == "LATIN"
        return self.form.segmenter if is_latin else Segmenter(self.form.language, self.form.counts, _sounds)


def without_filler(words: Sequence[Word]) -> Iterator[list[Word]]:
    """Leave out the words that are repeated far more often than the language would, if they are much of the text."""
    counts = Counter(word.text for word in words)
    kept = [word for word in words if counts[word.text] < max(3, len(words) * (0.04 + 3 * 10**-word.cost))]
    if len(words) - len(kept) >= max(_SHARE_OF_FILLER * len(words), 3) and kept:
        yield kept


def _sounds(text: str) -> str:
    return "".join(filter(str.isalnum, anyascii("".join(filter(str.isalnum, text))).lower()))


def _gain(gains: Iterator[float]) -> tuple[float, slice]:
    """Return the greatest sum of neighbouring gains, and where they are."""
    best, stretch, total, start = 0.0, slice(0), 0.0, 0
    for at, gain in enumerate(gains):
        if total <= 0:
            total, start = 0.0, at
        total += gain
        if total > best:
            best, stretch = total, slice(start, at + 1)
    return best, stretch
