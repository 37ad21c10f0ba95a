"""`normalize` around a plain classifier."""

import copy
from collections.abc import Iterator, Sequence
from typing import Self

import regex

from ..layers import Entry, Example, Layer, Model, Rows
from .form import MOST_LETTERS, CanonicalForm

# Letters in lower case, in capitals or in title case, between spaces or punctuation that stands beside a space.
_WORD = r"(?:\p{Lu}?[\p{Ll}\p{Lo}\p{M}]++|[\p{Lu}\p{M}]++)(?:['’]\p{L}{1,2}+)?"
_WRITTEN = regex.compile(rf"(?<!\S)[^\w\s]{{0,4}}+({_WORD})(?:(?:[-/'’]|--|\.\.\.)({_WORD})){{0,2}}[^\w\s]*+(?!\S)")
_WINDOW = 8
# A few letters are added to a window's, so that one odd word is not all of a short text.
_BENEFIT_OF_THE_DOUBT = 4
# Shorter words turn up by chance in names and in other languages.
_SHORTEST_TELLING = 4
LEAST_TAMPERING = 0.3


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
        """Return the text's tampering and its canonical form.

        Tampering is the highest share of letters, in any few words of the form, of the words that only the form has.
        """
        letters = self.form.alphabet.letters(text)
        if len(letters) > MOST_LETTERS:
            return 0.0, text
        words, written = self.form.segmenter.cut(letters), set(self._plainly_written(text))
        keys = [letters[word.start : word.end] for word in words]
        telling = [
            len(key) * (word.is_listed and len(key) >= _SHORTEST_TELLING) for word, key in zip(words, keys, strict=True)
        ]
        hidden = [length * (key not in written) for length, key in zip(telling, keys, strict=True)]
        shares = (
            sum(hidden[at : at + _WINDOW]) / (sum(map(len, keys[at : at + _WINDOW])) + _BENEFIT_OF_THE_DOUBT)
            for at in range(max(len(keys) - _WINDOW, 0) + 1)
        )
        return max(shares), self.form.written(words)

    def _plainly_written(self, text: str) -> Iterator[str]:
        """Yield the letters of each word that is written in the usual way, with no letter that the language lacks."""
        for found in _WRITTEN.finditer(text):
            words = [found[1], *found.captures(2)]
            for word in ("".join(words), *words, *(regex.split("['’]", word)[0] for word in words)):
                if self.form.alphabet.is_usual(word):
                    yield word.translate(self.form.alphabet)
