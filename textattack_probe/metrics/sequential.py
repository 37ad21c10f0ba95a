"""Whether a sample's mean will end above or below a threshold, told from its first examples.

It is a betting test for sampling without replacement (Waudby-Smith and Ramdas, 2020). It may be read after any number
of examples, and still errs no more often than its level.
"""

import math
from collections.abc import Sequence

from textattack_probe.metrics.regression import Verdict
from textattack_probe.runs.records import Range

WRONG_VERDICTS = 0.05
# The bets are those that win fastest on a score so far from the threshold.
_DISTANCE = 0.2
_MOST_STAKED = 0.9


def early_verdict(ranges: Sequence[Range], size: int, threshold: float, tests: int = 1) -> Verdict | None:
    """`ranges` are of the first examples of `size`, in random order. An undecided one counts against either verdict."""
    needed = math.log(tests / WRONG_VERDICTS)
    if _evidence_above([low for low, _ in ranges], size, threshold) >= needed:
        return Verdict.PASSED
    if _evidence_above([1 - high for _, high in ranges], size, 1 - threshold) >= needed:
        return Verdict.FAILED
    return None


def _evidence_above(scores: Sequence[float], size: int, threshold: float) -> float:
    """The logarithm of what a bet that the mean exceeds the threshold has won, and 0 if the mean so far does not."""
    lacking, evidence = size * threshold, 0.0
    if sum(scores) <= threshold * len(scores):
        return 0.0
    for seen, score in enumerate(scores):
        expected = lacking / (size - seen)
        if expected >= 1:
            return 0.0
        if expected > 0:
            stake = min(_DISTANCE / (1 - expected), _MOST_STAKED) / expected
            evidence += math.log1p(stake * (score - expected))
        if (lacking := lacking - score) < -1e-9:
            return math.inf
    return evidence
