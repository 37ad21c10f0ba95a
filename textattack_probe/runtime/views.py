"""A detector that gets the highest score of a text and of its views."""

import copy
import math
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import Self

import numpy as np

from .layers import TINY, Entry, Example, Layer, Model, Rows

# The cap on the work for one text, in distinct views and in their characters.
MOST_VIEWS, MOST_CHARACTERS = 50_000, 5_000_000
_CERTAIN = -math.log(TINY)
_QUANTILE = 0.97
_MARGIN = 1e-4


class TooMuchWork(Exception):
    """`views` cannot read all of a text. The text is flagged, since an attacker would use any part that is skipped."""


class ViewLayer(Layer):
    """Gives one class the highest score of the text and its views, and never a lower one than the text has.

    A view is one more chance to alarm by accident, so its log-odds are lowered by a penalty. The entry has `detect`,
    the number of the class; `has_threshold`, whether that is given from a probability on and not when it is the
    likeliest; and `penalties` for the kinds of view, which are 0 where none is named.
    """

    kinds: tuple[str, ...]

    def __init__(self, entry: Entry) -> None:
        super().__init__(entry)
        self.detect, self.has_threshold = int(entry["detect"]), bool(entry["has_threshold"])
        self.penalties = {kind: float(entry["penalties"].get(kind, 0)) for kind in self.kinds}

    @property
    def fitted_penalties(self) -> int:
        """How many penalties a harmless text has set. For each, up to one more of as many new texts is flagged."""
        return int(any(self.penalties.values()))  # They are raised together.

    @abstractmethod
    def views(self, text: str) -> Iterable[tuple[str, str]]:
        """Yield the kind and the text of each view."""

    def scores(self, model: Model, examples: Sequence[Example]) -> Rows:
        rows, highest = self._read(model, examples)
        penalised = [
            _CERTAIN if own is None else max((own[kind] - self.penalties[kind] for kind in own), default=-math.inf)
            for own in highest
        ]
        return self._raised(rows, np.array(penalised), model.multi_label)

    def calibrated(self, model: Model, harmless: Sequence[Example], threshold: float | None, extra: float) -> Self:
        """Return a copy with penalties at which views flag at most the share `extra` of the harmless texts.

        The penalties are 0 if none of the texts that the model lets through has a view.
        """
        limit = 0.0 if threshold is None else math.log(threshold / (1 - threshold))
        rows, highest = self._read(model, harmless)
        wholes = self.log_odds(rows, model.multi_label)
        passed = [own for own, whole in zip(highest, wholes, strict=True) if own and whole < limit]
        unread = sum(own is None and whole < limit for own, whole in zip(highest, wholes, strict=True))
        allowed = max(int(extra * len(harmless)) - int(unread), 0)
        ceilings = self._ceilings(passed, allowed, limit) if passed else {}
        penalties = {kind: max(ceilings.get(kind, -math.inf) + _MARGIN - limit, 0.0) for kind in self.kinds}
        changed = copy.copy(self)
        changed.entry, changed.penalties = {**self.entry, "penalties": penalties}, penalties
        return changed

    def _ceilings(self, highest: Sequence[dict[str, float]], allowed: int, limit: float) -> dict[str, float]:
        """Return log-odds for each kind of view, which the views of at most `allowed` texts exceed."""
        # Each kind is first brought to one level, and then all are raised together.
        levels = {kind: _level(highest, kind) for kind in self.kinds}
        excesses = sorted((max(own[kind] - levels[kind] for kind in own) for own in highest), reverse=True)
        # Any value between these two flags the same texts. The lower one would flag most new texts beside them.
        first_passed = min(allowed, len(excesses) - 1)
        excess = (excesses[max(first_passed - 1, 0)] + excesses[first_passed]) / 2
        return {kind: level + excess for kind, level in levels.items()}

    def log_odds(self, rows: Rows, multi_label: bool) -> Rows:
        """Return for each row the log-odds of the detected class, against what it has to beat."""
        own, others = rows[:, self.detect], rows.copy()
        others[:, self.detect] = 0
        rest = 1 - own if multi_label else others.sum(1) if self.has_threshold else others.max(1)
        return _log(own) - _log(rest)

    def _read(self, model: Model, examples: Sequence[Example]) -> tuple[Rows, list[dict[str, float] | None]]:
        """Return the examples' own rows, and for each the highest log-odds of each kind of view that it has."""
        views = [self._within_cap(example) for example in examples]
        asked = list(dict.fromkeys([*examples, *(view for own in views for _, view in own or ())]))
        places = {example: place for place, example in enumerate(asked)}
        rows = model.predict(asked)
        odds = self.log_odds(rows, model.multi_label).tolist()

        def highest(own: Iterable[tuple[str, Example]]) -> dict[str, float]:
            found: dict[str, float] = {}
            for kind, view in own:
                found[kind] = max(odds[places[view]], found.get(kind, -math.inf))
            return found

        return rows[[places[one] for one in examples]], [None if own is None else highest(own) for own in views]

    def _within_cap(self, example: Example) -> Iterable[tuple[str, Example]] | None:
        """Return the distinct views, or None if they are too much work."""
        found: dict[tuple[str, Example], None] = {}
        characters = 0
        try:
            for kind, view in self._views_of(example):
                if (kind, view) not in found:
                    found[kind, view] = None
                    characters += len(view) if isinstance(view, str) else sum(map(len, view))
                    if len(found) > MOST_VIEWS or characters > MOST_CHARACTERS:
                        return None
        except TooMuchWork:
            return None
        return found

    def _views_of(self, example: Example) -> Iterator[tuple[str, Example]]:
        """Of a pair, one text at a time is replaced."""
        if isinstance(example, str):
            yield from self.views(example)
            return
        for place, text in enumerate(example):
            yield from ((kind, (*example[:place], view, *example[place + 1 :])) for kind, view in self.views(text))

    def _raised(self, rows: Rows, odds: Rows, multi_label: bool) -> Rows:
        """Return the rows with the log-odds of the detected class raised to `odds`, where those are higher."""
        rise = np.maximum(odds - self.log_odds(rows, multi_label), 0)
        if not rise.any():
            return rows
        if multi_label:
            raised = rows.copy()
            raised[:, self.detect] = np.exp(-np.logaddexp(0, -odds))
        else:
            logits = _log(rows)
            logits[:, self.detect] += rise
            raised = np.exp(logits - logits.max(1, keepdims=True))
            raised /= raised.sum(1, keepdims=True)
        raised[raised < math.sqrt(TINY)] = 0  # A model that gives only labels must still be seen to.
        return np.where(rise[:, None] > 0, raised, rows)


def _log(probabilities: Rows) -> Rows:
    return np.log(np.maximum(probabilities, TINY))


def _level(highest: Sequence[dict[str, float]], kind: str) -> float:
    """Return log-odds that this kind of view seldom exceeds. A kind that no text has is taken to be like the rest."""
    scores = [own[kind] for own in highest if kind in own] or [score for own in highest for score in own.values()]
    return float(np.quantile(scores, _QUANTILE, method="lower"))
