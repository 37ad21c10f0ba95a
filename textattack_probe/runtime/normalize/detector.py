"""`normalize` around a detector."""

import math
from collections.abc import Iterator, Sequence

from ..layers import Entry, Example
from ..views import TooMuchWork, ViewLayer
from .filler import SOME_FILLER, STUFFING, Leanings, MixedFiller, without_repeated_tokens, without_repeats
from .form import MOST_LETTERS, CanonicalForm
from .payloads import payloads
from .readings import Readings
from .segmentation import Word
from .tampering import LEAST_TAMPERING, hidden_share, mended_share

KINDS = "canonical", "tampered", "loose", "filler", "mixed-filler", "payload", "stripped"
CANONICAL, TAMPERED, LOOSE, FILLER, MIXED_FILLER, PAYLOAD, STRIPPED = KINDS
_MOST_NESTED, _SHORTEST_MEAN_WORD = 3, 1.5
_SHORTEST_HIDDEN = 3  # An honest text that is taken for tampered with is calibrated on, so that costs little here.
_TIE = 1e-9  # A score that equals the threshold is an alarm.


class NormalizeViews(ViewLayer):
    """Its views are the canonical form, the readings that see through more than that, and the payloads."""

    kinds = KINDS

    def __init__(self, entry: Entry) -> None:
        super().__init__(entry)
        self.form = CanonicalForm(entry["language"], entry["counts"])
        self._leanings = Leanings(frozenset(entry.get("harmless_words", ())), frozenset(entry.get("flagged_words", ())))

    @property
    def fitted_penalties(self) -> int:
        return len(set(filter(None, self.penalties.values())))  # Equal ones were set by one text.

    def views(self, text: str) -> Iterator[tuple[str, str]]:
        texts, letters_left = {text: 0}, MOST_LETTERS
        waiting, readings = [text], Readings(self.form)
        while waiting:
            depth = texts[own := waiting.pop()]
            letters = self.form.alphabet.letters(own)
            if (letters_left := letters_left - len(letters)) < 0 or depth > _MOST_NESTED:
                raise TooMuchWork
            if depth:
                yield PAYLOAD, own
            views = self._own_views(own, letters, readings)
            yield from ((PAYLOAD if depth else kind, view) for kind, view in views if view)
            for payload in payloads(own):
                if payload not in texts:
                    texts[payload] = depth + 1
                    waiting.append(payload)

    def shared_views(self, example: Example) -> list[tuple[str, Example]]:
        """Return the views that every example with the same letters has, unless it is flagged as too much work."""
        texts = [example] if isinstance(example, str) else example
        if not 0 < sum(len(self.form.alphabet.letters(text)) for text in texts) <= MOST_LETTERS:
            return []
        if isinstance(example, str):
            return list(self._with_fewer_words(CANONICAL, self.form.words(example)))
        return [(CANONICAL, tuple(map(self.form, example)))]

    def _views_of(self, example: Example) -> Iterator[tuple[str, Example]]:
        """Both texts of a pair may be rewritten at once."""
        yield from super()._views_of(example)
        if not isinstance(example, str):
            yield from self.shared_views(example)

    def _ceilings(self, highest: Sequence[dict[str, float]], allowed: int, limit: float) -> dict[str, float]:
        """The kinds spend the allowed alarms in their order, so that the later ones cost no certificate."""
        ceilings = {}
        for kind in self.kinds:
            scores = sorted((own[kind] for own in highest if kind in own), reverse=True)
            ceilings[kind] = scores[allowed] if allowed < len(scores) else -math.inf
            passed = [own for own in highest if own.get(kind, -math.inf) <= max(ceilings[kind], limit - _TIE)]
            highest, allowed = passed, allowed - (len(highest) - len(passed))
        return ceilings

    def _own_views(self, text: str, letters: str, readings: Readings) -> Iterator[tuple[str, str]]:
        form = self.form
        words = form.segmenter.cut(letters)
        yield from self._with_fewer_words(CANONICAL, words)
        # Marks can turn letters into a character reference, as in `c&amp;`.
        if "&" in text and (unread := text.translate(form.alphabet)) != letters and len(unread) <= MOST_LETTERS:
            yield from self._with_fewer_words(CANONICAL, form.segmenter.cut(unread))
        loose = [*readings.loose(text, words), *readings.transliterated(text, words)]
        loose += [*readings.unmarked(text), *readings.without_digits(text, letters)]
        for one in loose:
            yield from self._with_fewer_words(LOOSE, one)
        yield from ((PAYLOAD, form.written(one)) for one in readings.deciphered(letters, words))
        if shorter := without_repeated_tokens(form, text):
            yield from ((FILLER, form.written(one)) for one in self._read_again(shorter, readings))
        signed = list(readings.of_signs(text))
        whole = [words, *loose, *signed]
        yield from ((MIXED_FILLER, form.written(one)) for one in self._without(SOME_FILLER, text, whole, readings))

        # Honest texts set the other penalties, so the readings of a text that was tampered with have their own.
        unstuffed = self._without(STUFFING, text, whole, readings)
        hidden = hidden_share(form.alphabet, text, words, _SHORTEST_HIDDEN)
        if signed or unstuffed or max([hidden, *(mended_share(one, words) for one in loose)]) > LEAST_TAMPERING:
            yield TAMPERED, readings.as_spaced(text)
            for one in (*whole, *unstuffed):
                yield from self._with_fewer_words(TAMPERED, one)

    def _without(self, filler: MixedFiller, text: str, read: list[list[Word]], readings: Readings) -> list[list[Word]]:
        """Filler that stands between spaces is also taken out first, since its letters may join those of a word."""
        found = [filler.left_out(words, [word.text for word in words]) for words in read]
        tokens = text.split()
        keys = list(map(self.form.alphabet.letters, tokens))
        are_spaced_letters = sum(map(len, keys)) < _SHORTEST_MEAN_WORD * len(keys)
        if not are_spaced_letters and (kept := filler.left_out(tokens, keys)):
            found += self._read_again(" ".join(kept), readings)
        return list(filter(None, found))

    def _read_again(self, shorter: str, readings: Readings) -> list[list[Word]]:
        words = self.form.words(shorter)
        return [words, *readings.loose(shorter, words), *readings.of_signs(shorter)]

    def _with_fewer_words(self, kind: str, words: Sequence[Word]) -> Iterator[tuple[str, str]]:
        """Yield a reading, and the views that leave some of its words out."""
        yield kind, self.form.written(words)
        if kept := without_repeats(words, [word.text for word in words]):
            yield FILLER, self.form.written(kept)
        if kept := self._leanings.without_harmless(words):
            yield STRIPPED, self.form.written(kept)
