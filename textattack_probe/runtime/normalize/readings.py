"""Readings of a text that see through what its canonical form keeps: digits for letters, markup, ciphers."""

import codecs
from collections import Counter
from collections.abc import Iterator, Sequence

import regex

from ..views import TooMuchWork
from .form import CanonicalForm
from .letters import script_of, sounds_of, without_references
from .loose import read_loosely
from .segmentation import Word, cost_of

MOST_GARBLED_LETTERS = 20_000
_PASSAGE = regex.compile(r"(?:[\p{L}\p{N}]?[^\p{L}\p{N}]*+){1,250}+\S{0,30}")
_DIGITS_AFTER_A_LETTER = regex.compile(r"(?<=[^\d ])\d++")
_FEWEST_STRAY_NUMBERS = 4
_MARKUP = regex.compile(r"</?[A-Za-z][^<>]*+>|<!--[^<>]*+>")
# A reading is worth a pass of the model if it is likelier than the canonical form by so many powers of ten.
_CLEAR_GAIN = 5.0
_CLEAR_GARBLING = 9.0


class Readings:
    """The readings of one text and its payloads. Each is made only on signs of its trick, since it costs a pass."""

    def __init__(self, form: CanonicalForm) -> None:
        self.form = form
        self._garbled_letters = 0

    def loose(self, text: str, words: Sequence[Word]) -> Iterator[list[Word]]:
        """Read digits and signs as letters, and mend words with a letter too many, a vowel too few or two swapped."""
        if not _is_garbled(words):
            return
        # That is slow, so of a long text only the garbled passages are read so.
        passages = list(filter(None, _PASSAGE.findall(without_references(text))))
        read: list[Word] = []
        for passage in passages:
            own = words if len(passages) == 1 else self.form.words(passage)
            if _is_garbled(own):
                self._garbled_letters += own[-1].end
                if self._garbled_letters > MOST_GARBLED_LETTERS:
                    raise TooMuchWork
                own = read_loosely(self.form, passage)
            read += own
        canonical = {word.text for word in words}
        mended = sum(word.is_listed and len(word.text) > 3 and word.text not in canonical for word in read)
        if mended >= min(2, len(read) / 8):
            yield read

    def unmarked(self, text: str) -> Iterator[list[Word]]:
        """Leave out the tags and comments of markup."""
        if "<" in text and (shown := _MARKUP.sub("", text)) != text:
            yield self.form.words(shown)

    def without_digits(self, text: str, letters: str) -> Iterator[list[Word]]:
        """Leave out the digits that follow a letter, however many, if the text has such digits all over."""
        if len(_DIGITS_AFTER_A_LETTER.findall(letters)) >= _FEWEST_STRAY_NUMBERS:
            tokens = " ".join(map(self.form.alphabet.letters, text.split()))
            rest, places = _DIGITS_AFTER_A_LETTER.subn("", tokens)
            if places >= _FEWEST_STRAY_NUMBERS:
                yield self.form.words(rest)

    def deciphered(self, letters: str, words: Sequence[Word]) -> Iterator[list[Word]]:
        """Yield the stretch that reads best in ROT13, backwards, or with each word backwards."""
        if _is_garbled(words):
            costs = [word.cost / (word.end - word.start) for word in words for _ in range(word.start, word.end)]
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
            read = self.form.by_sound.cut(sounds_of(without_references(text)))
            if cost_of(read) < cost_of(words) - _CLEAR_GAIN:
                yield read


def _is_garbled(words: Sequence[Word]) -> bool:
    """Whether a stretch costs clearly more than honest text, which seldom exceeds 1 a letter."""
    excesses = (word.cost - (word.end - word.start) for word in words if not (word.text.isdigit() and word.text[3:]))
    return bool(words) and _gain(excesses)[0] > min(_CLEAR_GARBLING, 3 + words[-1].end / 8)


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
