"""Learns which edits hurt from yes-or-no answers about several edits at once."""

from collections.abc import Sequence

import numpy as np
from scipy.special import log_ndtr

# In units of the noise in one answer: the clean text's lead, and the parts of an edit's harm.
_LEAD, _LEAD_SPREAD = 3.0, 1.5
_HARM, _WORD_SPREAD, _SHARED_SPREAD, _EDIT_SPREAD = 0.6, 1.5, 0.4, 1.0


class GroupTest:
    """A Bayesian probit model: the answer changes once the edits' harms add up to more than the clean text's lead.

    An edit's harm is its word's, plus a part that all edits share, plus its own. The posterior is one Gaussian,
    updated by moment matching.

    Args:
        word_of: Each edit's word.
        weights: For each word, how much it is expected to matter, from 0 to 1.
    """

    def __init__(self, word_of: Sequence[int], weights: Sequence[float], generator: np.random.Generator) -> None:
        self._word_of, self._generator = np.array(word_of), generator
        weight = np.array(weights)[self._word_of]
        same_word = self._word_of[:, None] == self._word_of[None]
        # The last variable is the lead.
        self._mean = np.append(_HARM * weight, _LEAD)
        self._covariance = np.diag(np.append(_EDIT_SPREAD * weight, _LEAD_SPREAD) ** 2)
        self._covariance[:-1, :-1] += same_word * np.outer(weight, weight) * _WORD_SPREAD**2 + _SHARED_SPREAD**2
        self._root: np.ndarray | None = None
        self.record((), changed=False)

    def record(self, edits: Sequence[int], *, changed: bool) -> None:
        direction = np.zeros(len(self._mean))
        direction[list(edits)], direction[-1] = 1, -1
        direction *= 1 if changed else -1
        pull = self._covariance @ direction
        spread = np.sqrt(1 + direction @ pull)
        score = direction @ self._mean / spread
        surprise = np.exp(-(score**2) / 2 - log_ndtr(score)) / np.sqrt(2 * np.pi)
        self._mean = self._mean + pull * surprise / spread
        self._covariance = self._covariance - np.outer(pull, pull) * surprise * (surprise + score) / spread**2
        self._root = None

    def draw(self, doubt: float) -> list[int]:
        """Each word's worst edit, the worst first, by a guess that strays from the mean by `doubt` deviations."""
        if self._root is None:
            self._root = np.linalg.cholesky(self._covariance)
        guess = self._mean + doubt * (self._root @ self._generator.standard_normal(len(self._mean)))
        worst: dict[int, int] = {}
        for edit in np.argsort(-guess[:-1]).tolist():
            worst.setdefault(int(self._word_of[edit]), edit)
        return list(worst.values())
