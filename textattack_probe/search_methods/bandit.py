"""Chooses which edits to query next, learning from those already scored."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from textattack_probe.rankings.edit_priors import Guess

_TRUST = 0.45  # in a guess's promise
_SLOT, _REGION, _NOISE = 0.25, 0.3, 0.5  # variances
_CURIOSITY = 1.0
_MOST_A_REGION = 200


class Bandit:
    """A Gaussian process over the logarithm of an edit's harm, in which edits of one slot or region share an effect."""

    def __init__(self) -> None:
        self.guesses: list[Guess] = []
        self._groups: dict[tuple[int, int], int] = {}  # from a slot and a region to a number
        self._group_of: list[int] = []
        self._chosen: list[int] = []
        self._harms: dict[int, float] = {}

    def add(self, guesses: Sequence[Guess]) -> None:
        """Add one region's most promising guesses."""
        best, region = sorted(guesses, key=lambda guess: -guess.promise)[:_MOST_A_REGION], len(self.guesses)
        self._group_of += [self._groups.setdefault((guess.slot, region), len(self._groups)) for guess in best]
        self.guesses += best

    def record(self, index: int, harm: float) -> None:
        """`harm` is how far the edit lowered the log-odds of the right answer."""
        self._harms[index] = math.log(max(harm, 0) + 0.2)

    def choose(self, count: int) -> list[int]:
        """Up to `count` guesses that were not chosen before, by their upper confidence bound."""
        if len(self._chosen) == len(self.guesses):
            return []
        bounds = self._bounds()
        bounds[self._chosen] = -np.inf
        chosen: list[int] = []
        crowd: Counter[int] = Counter()
        for index in np.argsort(-bounds, kind="stable")[: len(bounds) - len(self._chosen)].tolist():
            crowd[self.guesses[index].slot] += 1
            if crowd[self.guesses[index].slot] <= max(1, count // 2):
                chosen.append(index)
            if len(chosen) == count:
                break
        self._chosen += chosen
        return chosen

    def _bounds(self) -> np.ndarray:
        promises = np.array([guess.promise for guess in self.guesses])
        means: np.ndarray = 1 + _TRUST * (promises - promises.max())
        if not (known := list(self._harms)):
            return means
        # The kernel depends on the slot and the region alone, so it is worked out once for each pair of them.
        groups, group_of = np.array(list(self._groups)), np.array(self._group_of)
        same = groups[:, None] == groups[group_of[known]][None]
        kernel = 1 + _SLOT * same[..., 0] + _REGION * same[..., 1]
        weights = np.linalg.solve(kernel[group_of[known]] + _NOISE * np.eye(len(known)), kernel.T).T
        shift = weights @ (np.array(list(self._harms.values())) - means[known])
        spread = np.sqrt(np.maximum(1 + _SLOT + _REGION - (weights * kernel).sum(1), 0))
        bounds: np.ndarray = means + (shift + _CURIOSITY * spread)[group_of]
        return bounds
