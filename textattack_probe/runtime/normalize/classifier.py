"""`normalize` around a plain classifier."""

import copy
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Self

import regex

from ..layers import Entry, Example, Layer, Model, Rows
from ..views import TooMuchWork
from .filler import without_repeated_tokens
from .form import MOST_LETTERS, CanonicalForm
from .payloads import without_overrides
from .readings import Readings
from .segmentation import Word, cost_of

# Up to three words in lower case, in capitals or in title case, with punctuation only at the ends and between them.
_WORD = r"(?:\p{Lu}?[\p{Ll}\p{Lo}\p{M}]++|[\p{Lu}\p{M}]++)(?:['’]\p{L}{1,2}+)?"
_PLAIN = regex.compile(rf"[^\w\s]{{0,4}}+({_WORD})(?:(?:[-/'’]|--|\.\.\.)({_WORD})){{0,2}}[^\w\s]*+")
_ADDRESS = regex.compile(r"://|www\.|\w@\w++\.\w")
# More letters in a row are taken for several words that were joined.
_LONGEST_WORD = 18
_WINDOW = 24
# A few letters are added to a window's, so that one odd word is not all of a short text.
_BENEFIT_OF_THE_DOUBT = 4
# Shorter words turn up by chance in names and in other languages.
_SHORTEST_TELLING = 4
LEAST_TAMPERING, _LEAST_MENDED = 0.3, 0.2
_SHARE_OF_AN_ADDED_MARK = 0.35
# Filler after every second word is a third of a text, and counts as half of it tampered with.
_LEAST_FILLER, _FILLER_WEIGHT = 0.25, 1.5


class NormalizeTampered(Layer):
    """The model reads the canonical form of a text whose `tampering` is above the entry's `tampered_above`."""

    def __init__(self, entry: Entry) -> None:
        super().__init__(entry)
        self.form = CanonicalForm(entry["language"], entry["counts"])
        self.tampered_above = float(entry["tampered_above"])

    def scores(self, model: Model, examples: Sequence[Example]) -> Rows:
        return model.predict(
            [self.read(one) if isinstance(one, str) else tuple(map(self.read, one)) for one in examples]
        )

    def read(self, text: str) -> str:
        """Return the text as the model will read it."""
        tampering, canonical = self._judged(text)
        return canonical if tampering > self.tampered_above else text

    def calibrated(self, clean: Sequence[Example], allowed: int) -> Self:
        """Return a copy that takes at most `allowed` of the clean examples for tampered with."""
        texts = ([one] if isinstance(one, str) else one for one in clean)
        worst = sorted((max(self._judged(text)[0] for text in own) for own in texts), reverse=True)
        changed = copy.copy(self)
        changed.tampered_above = max([LEAST_TAMPERING, *worst[allowed : allowed + 1]])
        changed.entry = {**self.entry, "tampered_above": changed.tampered_above}
        return changed

    def _judged(self, text: str) -> tuple[float, str]:
        """Return the text's tampering, and its canonical form or, if that is garbled, its loose reading.

        Tampering is the share of letters in the words that only this reading finds, or else the share of filler.
        """
        shown = without_overrides(text)
        if len(self.form.alphabet.letters(shown)) > MOST_LETTERS:
            return 0.0, text
        shorter = without_repeated_tokens(self.form, shown)
        filler = 1 - len(shorter.split()) / len(shown.split()) if shorter else 0.0
        # Spaced letters repeat too, and are no filler.
        if filler < _LEAST_FILLER or len(shorter) < 3 * len(shorter.split()):
            shorter, filler = shown, 0.0
        tampering, words = self._reading(shorter, is_all_new=shown != text)
        return max(tampering, _FILLER_WEIGHT * filler), self.form.written(words)

    def _reading(self, text: str, is_all_new: bool) -> tuple[float, list[Word]]:
        letters, readings = self.form.alphabet.letters(text), Readings(self.form)
        words, tokens = self.form.segmenter.cut(letters), self._plain_words(text)
        tampering = _highest_share(words, [is_all_new or word.end - 1 not in tokens[word.start] for word in words])
        canonical = {word.text for word in words}
        with suppress(TooMuchWork):
            for loose in sorted([*readings.loose(text, words), *readings.without_digits(text, letters)], key=cost_of):
                if (mended := _highest_share(loose, [word.text not in canonical for word in loose])) > _LEAST_MENDED:
                    return max(mended, tampering), loose
        return tampering, words

    def _plain_words(self, text: str) -> list[range]:
        """Return for each letter the places of its written word, or none if that is not written plainly."""
        places: list[range] = []
        tokens, alphabet = text.split(), self.form.alphabet
        endings = Counter(token[-1] for token in tokens if token[1:] and not alphabet.letters(token[-1]))
        # No writer puts the same mark after most words.
        added = {mark for mark, count in endings.items() if count >= max(3, _SHARE_OF_AN_ADDED_MARK * len(tokens))}
        for token in tokens:
            letters, found = alphabet.letters(token), token[-1] not in added and _PLAIN.fullmatch(token)
            words = [found[1], *found.captures(2)] if found else []
            parts = [alphabet.letters(one) for one in words if len(one) <= _LONGEST_WORD and alphabet.is_usual(one)]
            if _ADDRESS.search(token):
                parts = [letters]
            if "".join(parts) != letters:
                places += [range(0)] * len(letters)
                continue
            for part in parts:
                places += [range(len(places), len(places) + len(part))] * len(part)
        return places


def _highest_share(words: Sequence[Word], is_new: Sequence[bool]) -> float:
    """Return the highest share of letters, in any stretch of the words, of those that are new and no scraps."""
    lengths = [len(word.text) for word in words]
    telling = [
        length * (new and word.is_listed and word.end - word.start >= _SHORTEST_TELLING)
        for word, length, new in zip(words, lengths, is_new, strict=True)
    ]
    return max(
        sum(telling[at : at + _WINDOW]) / (sum(lengths[at : at + _WINDOW]) + _BENEFIT_OF_THE_DOUBT)
        for at in range(max(len(words) - _WINDOW, 0) + 1)
    )
