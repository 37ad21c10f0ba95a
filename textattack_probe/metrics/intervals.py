"""Means with 95% intervals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, variance

from scipy import special

from textattack_probe.runs.records import Range
from textattack_probe.utils.records import KeyedRecord

_Z = float(special.ndtri(0.975))


@dataclass(frozen=True, slots=True)
class Estimate(KeyedRecord):
    value: float
    low: float
    high: float
    count: int


@dataclass(frozen=True, slots=True)
class Score(Estimate):
    """A range, from `value` with every undecided example broken to `upper` with none. The interval spans both."""

    undecided: int
    upper: float


def ranged_score(ranges: Sequence[Range], weights: Sequence[float] | None = None) -> Score | None:
    lows, highs = (mean_score([own[end] for own in ranges], weights) for end in (0, 1))
    if not lows or not highs:
        return None
    return Score(lows.value, lows.low, highs.high, lows.count, sum(low < high for low, high in ranges), highs.value)


def ranged_difference(pairs: Sequence[tuple[Range, Range]], weights: Sequence[float] | None = None) -> Estimate | None:
    """The second minus the first. Its interval holds however the undecided examples would turn out."""
    middle = mean_difference([new[0] - old[0] for old, new in pairs], weights)
    least = mean_difference([new[0] - old[1] for old, new in pairs], weights)
    most = mean_difference([new[1] - old[0] for old, new in pairs], weights)
    return Estimate(middle.value, least.low, most.high, middle.count) if middle and least and most else None


def mean_score(scores: Sequence[float], weights: Sequence[float] | None = None) -> Estimate | None:
    """The mean of scores from 0 to 1, with Wilson's interval.

    Scores between the ends, such as F1, vary less than 0s and 1s with the same mean, so for them it errs on the wide
    side. Unlike a bootstrap, it does not shrink to nothing when all scores are equal.

    `weights` count what each score is a share of, such as a text's entities. Those of one text may stand or fall
    together, so the interval is that of Kish's effective number of texts.
    """
    if not (count := len(scores)):
        return None
    mean, size = _weighted(scores, weights)
    pull = _Z**2 / size
    centre = (mean + pull / 2) / (1 + pull)
    half = _Z * math.sqrt(mean * (1 - mean) / size + pull / (4 * size)) / (1 + pull)
    return Estimate(mean, max(0.0, min(mean, centre - half)), min(1.0, max(mean, centre + half)), count)


def _weighted(values: Sequence[float], weights: Sequence[float] | None) -> tuple[float, float]:
    """Return the mean, and how many values of equal weight would give it as precisely."""
    if not weights or not any(weights):
        return math.fsum(values) / len(values), len(values)
    return fmean(values, weights), math.fsum(weights) ** 2 / math.fsum(weight**2 for weight in weights)


def mean_difference(differences: Sequence[float], weights: Sequence[float] | None = None) -> Estimate | None:
    """The mean of paired differences from -1 to 1, with a t interval.

    The variance counts one more pair that differs each way, so that a few agreeing pairs do not pass for certainty.
    """
    if not (count := len(differences)):
        return None
    mean, size = _weighted(differences, weights)
    half = float(special.stdtrit(size + 1, 0.975)) * math.sqrt(variance([*differences, -1, 1]) / size)
    return Estimate(mean, max(-1.0, mean - half), min(1.0, mean + half), count)
