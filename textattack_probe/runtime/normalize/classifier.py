"""`normalize` around a plain classifier."""

import copy
from collections.abc import Sequence
from contextlib import suppress
from typing import Self

from ..layers import Entry, Example, Layer, Model, Rows
from ..views import TooMuchWork
from .filler import without_repeated_tokens
from .form import MOST_LETTERS, CanonicalForm
from .payloads import without_overrides
from .readings import Readings
from .segmentation import Word, cost_of
from .tampering import LEAST_MENDED, LEAST_TAMPERING, hidden_share, highest_share, mended_share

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
        words = self.form.segmenter.cut(letters)
        hidden = (
            highest_share(words, [True] * len(words)) if is_all_new else hidden_share(self.form.alphabet, text, words)
        )
        with suppress(TooMuchWork):
            for loose in sorted([*readings.loose(text, words), *readings.without_digits(text, letters)], key=cost_of):
                if (mended := mended_share(loose, words)) > LEAST_MENDED:
                    return max(mended, hidden), loose
        return hidden, words
