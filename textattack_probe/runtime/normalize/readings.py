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
_FEWEST_STRAY_NUMBERS, _FEWEST_SIGNS = 4, 2
# Currency signs, each with the letter that it is drawn from.
_DRAWN_FROM = dict(zip("₳฿₿₵₡¢₢₫€₣₲₭₺₥₦₱₽₹₴₮₸₩¥", "abbccccdefgktmnpprsttwy", strict=True))
_SIGN = regex.compile(r"[^\P{S}\x00-\x7f]")
_SIGN_IN_A_WORD = regex.compile(rf"(?<=\p{{L}}){_SIGN.pattern}|{_SIGN.pattern}(?=\p{{L}})")
_UNSEEN = regex.compile(r"[[\p{Default_Ignorable_Code_Point}\p{Mn}]--\u3164]", regex.VERSION1)
_PUNCTUATION, _SHORTEST_MEAN_WORD = "'’?!", 2.5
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

    def as_spaced(self, text: str) -> str:
        """Fold the letters and trust the gaps, since the form may cut `delusional_bum` into `delusion album`."""
        shown, fold = _UNSEEN.sub("", without_references(text)), self.form.alphabet
        pieces = "".join(one if one in _PUNCTUATION else fold[ord(one)] or " " for one in shown).split()
        return " ".join(pieces) if sum(map(len, pieces)) >= _SHORTEST_MEAN_WORD * len(pieces) else ""

    def of_signs(self, text: str) -> Iterator[list[Word]]:
        """Read each sign as the letter that it looks like, if several stand beside letters."""
        if text.isascii():
            return
        letters = {
            sign: _DRAWN_FROM.get(sign) or self.form.alphabet.look_alike(sign) for sign in set(_SIGN.findall(text))
        }
        if sum(bool(letters[sign]) for sign in _SIGN_IN_A_WORD.findall(text)) >= _FEWEST_SIGNS:
            read = _SIGN.sub(lambda sign: letters[sign[0]] or sign[0], text)
            words = self.form.words(read)
            yield from (words, *self.loose(read, words))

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
