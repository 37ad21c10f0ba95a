"""`restore` around a classifier, and around a detector."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from ..layers import TINY, Entry, Example, Layer, Model, Rows, declining
from ..views import TooMuchWork, ViewLayer
from .restorer import Restorer
from .suspicious import SuspiciousReader

# Gaps are logarithms to base 10 of how much less likely a reading is than the likeliest.
_PLAUSIBLE_GAP, _MOST_AVERAGED = 1.5, 4
_MOST_COMPARED = 10
_SHARPNESS = 0.7
_RANKS = ("likeliest", "second", "third")


class RestoreViews(ViewLayer):
    """Its views are the likeliest reading, those with the next best correction of every doubtful word, and one that
    takes every odd word for a disguise.
    """

    kinds = (*_RANKS, "suspicious")

    def __init__(self, entry: Entry, restorer: Restorer) -> None:
        super().__init__(entry)
        self.restorer, self._suspicious = restorer, SuspiciousReader(restorer.lexicon)

    def views(self, text: str) -> Iterator[tuple[str, str]]:
        if self.restorer.reach(text) < len(text):
            raise TooMuchWork
        readings = dict(zip(_RANKS, self.restorer.by_rank(text, _PLAUSIBLE_GAP, len(_RANKS)), strict=False))
        if (suspected := self._suspicious.read(text)) != text:
            (reading,) = self.restorer.by_rank(suspected, _PLAUSIBLE_GAP, 1)
            if all(reading.lower() != other.lower() for other in readings.values()):
                readings["suspicious"] = reading
        return ((kind, view) for kind, view in readings.items() if view != text)


@dataclass(frozen=True, slots=True)
class Weighed:
    """An example's readings, the likeliest first, with each rival's gap and doubtful word."""

    inputs: tuple[Example, ...]
    gaps: tuple[float, ...]
    doubts: tuple[tuple[int, int], ...]
    is_whole: bool  # whether all of it was within the cap on the work


class RestoreLayer(Layer):
    """Averages the model's logits over the plausible readings of the doubtful words.

    With `abstain_within`, it declines where a reading within that gap gets another answer. That adds a last column,
    unless `inner_abstains` says that the model has it already.
    """

    def __init__(self, entry: Entry, restorer: Restorer) -> None:
        super().__init__(entry)
        self.restorer = restorer
        self.abstain_within: float | None = entry["abstain_within"]

    def scores(self, model: Model, examples: Sequence[Example]) -> Rows:
        read = self._read(model, examples)
        scores = np.array([_averaged(weighed, rows, model.multi_label) for weighed, rows in read])
        if self.abstain_within is None:
            return scores
        if not self.entry.get("inner_abstains"):
            scores = np.pad(scores, ((0, 0), (0, 1)))
        return declining(scores, [_nearest_dissent(*one) <= self.abstain_within for one in read])

    def nearest_dissents(self, model: Model, examples: Sequence[Example]) -> list[float]:
        """Return for each example the least `abstain_within` at which it is declined."""
        return [_nearest_dissent(*one) for one in self._read(model, examples)]

    def weighed(self, example: Example) -> Weighed:
        texts = [example] if isinstance(example, str) else list(example)
        limits = (_PLAUSIBLE_GAP, _MOST_AVERAGED)
        if self.abstain_within is not None:
            limits = (max(self.abstain_within, _PLAUSIBLE_GAP), _MOST_COMPARED)
        readings = [self.restorer.readings(text, *limits) for text in texts]
        best = [one.best for one in readings]
        rivals = [(column, rival) for column, one in enumerate(readings) for rival in one.rivals]
        inputs = [best, *([*best[:column], rival.text, *best[column + 1 :]] for column, rival in rivals)]
        return Weighed(
            tuple(own[0] if isinstance(example, str) else tuple(own) for own in inputs),
            tuple(rival.gap for _, rival in rivals),
            tuple((column, rival.doubt) for column, rival in rivals),
            all(self.restorer.reach(text) == len(text) for text in texts),
        )

    def _read(self, model: Model, examples: Sequence[Example]) -> list[tuple[Weighed, Rows]]:
        weighed = [self.weighed(example) for example in examples]
        rows = model.predict([text for one in weighed for text in one.inputs])
        ends = accumulate(len(one.inputs) for one in weighed)
        return [(one, rows[end - len(one.inputs) : end]) for one, end in zip(weighed, ends, strict=True)]


def _averaged(weighed: Weighed, rows: Rows, multi_label: bool) -> Rows:
    """Each doubtful word moves the likeliest reading's logits by the mean effect of its own readings.

    A reading weighs more the surer the model is of it, since a misreading mostly leaves the model in doubt.
    """
    if len(rows) == 1:
        return np.asarray(rows[0])
    logits = np.log(np.maximum(rows, TINY))
    if multi_label:
        logits -= np.log(np.maximum(1 - rows, TINY))
    margins = abs(logits).mean(1) if multi_label else np.ptp(np.sort(logits)[:, -2:], axis=1)
    gaps, sureness = np.array(weighed.gaps), ((1 + margins[1:]) / (1 + margins[0])) ** 2
    odds = np.where(gaps <= _PLAUSIBLE_GAP, 10 ** (-_SHARPNESS * gaps) * sureness, 0).tolist()
    totals = dict.fromkeys(weighed.doubts, 1.0)
    for doubt, odd in zip(weighed.doubts, odds, strict=True):
        totals[doubt] += odd
    weights = np.array([odd / totals[doubt] for doubt, odd in zip(weighed.doubts, odds, strict=True)])
    mean = logits[0] + weights @ (logits[1:] - logits[0])
    scores: Rows = np.exp(-np.logaddexp(0, -mean) if multi_label else mean - np.logaddexp.reduce(mean))
    if ((rows == 0) | (rows == 1)).all():  # A model that gives only labels must still be seen to.
        return scores.round() if multi_label else np.eye(len(scores))[scores.argmax()]
    return scores


def _nearest_dissent(weighed: Weighed, rows: Rows) -> float:
    """Return the gap of the likeliest reading that gets another answer. What was not read may hold any."""
    best, *others = rows.argmax(1).tolist()
    gaps = (gap for gap, answer in zip(weighed.gaps, others, strict=True) if answer != best)
    return min(gaps, default=math.inf) if weighed.is_whole else 0.0
