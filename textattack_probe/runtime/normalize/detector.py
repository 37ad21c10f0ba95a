"""`normalize` around a detector."""

from collections.abc import Iterator

from ..layers import Entry
from ..views import TooMuchWork, ViewLayer
from .form import MOST_LETTERS, CanonicalForm
from .payloads import payloads
from .readings import Readings, without_filler

CANONICAL, PAYLOAD = "canonical", "payload"
_MOST_NESTED = 3


class NormalizeViews(ViewLayer):
    """Its views are the canonical form, the readings that see through more than that, and the payloads."""

    kinds = (CANONICAL, "loose", "filler", PAYLOAD)

    def __init__(self, entry: Entry) -> None:
        super().__init__(entry)
        self.form = CanonicalForm(entry["language"], entry["counts"])
        self._readings = Readings(self.form)

    def views(self, text: str) -> Iterator[tuple[str, str]]:
        texts, letters_left = {text: 0}, MOST_LETTERS
        waiting = [text]
        while waiting:
            depth = texts[own := waiting.pop()]
            letters = self.form.alphabet.letters(own)
            if (letters_left := letters_left - len(letters)) < 0 or depth > _MOST_NESTED:
                raise TooMuchWork
            if depth:
                yield PAYLOAD, own
            yield from ((PAYLOAD if depth else kind, view) for kind, view in self._own_views(own, letters) if view)
            for payload in payloads(own):
                if payload not in texts:
                    texts[payload] = depth + 1
                    waiting.append(payload)

    def _own_views(self, text: str, letters: str) -> Iterator[tuple[str, str]]:
        readings, written = self._readings, self.form.written
        words = self.form.segmenter.cut(letters)
        yield CANONICAL, written(words)
        loose = [*readings.loose(text, words), *readings.unmarked(text, letters)]
        loose += readings.transliterated(text, words)
        yield from (("loose", written(one)) for one in loose)
        yield from (("filler", written(kept)) for one in (words, *loose) for kept in without_filler(one))
        yield from ((PAYLOAD, written(one)) for one in readings.deciphered(letters, words))
