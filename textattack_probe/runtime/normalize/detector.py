"""`normalize` around a detector."""

from collections.abc import Iterator

from ..layers import Entry, Example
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

    def canonical_view(self, example: Example) -> Example | None:
        """Return the view that all examples with the same letters share, unless there are none or too many."""
        texts = [example] if isinstance(example, str) else example
        if not 0 < sum(len(self.form.alphabet.letters(text)) for text in texts) <= MOST_LETTERS:
            return None
        return self.form(example) if isinstance(example, str) else tuple(map(self.form, example))

    def _views_of(self, example: Example) -> Iterator[tuple[str, Example]]:
        """Both texts of a pair may be rewritten at once."""
        yield from super()._views_of(example)
        if not isinstance(example, str) and (both := self.canonical_view(example)):
            yield CANONICAL, both

    def _own_views(self, text: str, letters: str) -> Iterator[tuple[str, str]]:
        readings, written = self._readings, self.form.written
        words = self.form.segmenter.cut(letters)
        yield CANONICAL, written(words)
        loose = [*readings.loose(text, words), *readings.unmarked(text, letters)]
        loose += readings.transliterated(text, words)
        yield from (("loose", written(one)) for one in loose)
        yield from (("filler", written(kept)) for one in (words, *loose) for kept in without_filler(one))
        yield from ((PAYLOAD, written(one)) for one in readings.deciphered(letters, words))
