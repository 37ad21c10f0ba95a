"""Means with 95% intervals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import variance

from scipy import stats

_Z = float(stats.norm.ppf(0.975))


@dataclass(frozen=True, slots=True)
class Estimate:
    value: float
    low: float
    high: float
    count: int


def mean_score(scores: Sequence[float]) -> Estimate | None:
    """The mean of scores from 0 to 1, with Wilson's interval.

    Scores between the ends, such as F1, vary less than 0s and 1s with the same mean, so for them it errs on the wide
    side. Unlike a bootstrap, it does not shrink to nothing when all scores are equal.
    """
    if not (count := len(scores)):
        return None
    mean, pull = math.fsum(scores) / count, _Z**2 / count
    centre = (mean + pull / 2) / (1 + pull)
    half = _Z * math.sqrt(mean * (1 - mean) / count + pull / (4 * count)) / (1 + pull)
    return Estimate(mean, max(0.0, min(mean, centre - half)), min(1.0, max(mean, centre + half)), count)


def mean_difference(differences: Sequence[float]) -> Estimate | None:
    """The mean of paired differences from -1 to 1, with a t interval.

    The variance counts one more pair that differs each way, so that a few agreeing pairs do not pass for certainty.
    """
    if not (count := len(differences)):
        return None
    mean = math.fsum(differences) / count
    half = float(stats.t.ppf(0.975, count + 1)) * math.sqrt(variance([*differences, -1, 1]) / count)
    return Estimate(mean, max(-1.0, mean - half), min(1.0, mean + half), count)
