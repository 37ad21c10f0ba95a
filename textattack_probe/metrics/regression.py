"""Whether a model has got worse than a baseline on the same rows, beyond noise."""

from collections.abc import Sequence
from enum import StrEnum

import numpy as np

from textattack_probe.runs.records import Range

FALSE_ALARMS = 0.05
_RESAMPLES = 20_000
_MOST_UNDECIDED = 0.25


class Verdict(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    INCONCLUSIVE = "inconclusive"


def drop_p_value(differences: Sequence[float]) -> float:
    """The chance of so large a drop if each difference were as likely to have the other sign.

    For scores of 0 and 1 this is McNemar's exact test, one-sided.
    """
    from scipy import stats  # A second to import, which `report` can do without.

    changed = np.sort([difference for difference in differences if abs(difference) > 1e-9])
    if changed.sum() >= 0:
        return 1.0
    if np.ptp(np.abs(changed)) < 1e-9:
        return float(stats.binom.cdf((changed > 0).sum(), len(changed), 0.5))
    test = stats.permutation_test(
        (changed,),
        np.sum,
        permutation_type="samples",
        alternative="less",
        n_resamples=_RESAMPLES,
        batch=1000,
        random_state=0,
    )
    return float(test.pvalue)


def is_too_few(examples: int, tests: int) -> bool:
    """Whether not even a drop on every example would count."""
    return 0.5**examples > FALSE_ALARMS / tests


def judge_drop(pairs: Sequence[tuple[Range, Range]], tests: int, weights: Sequence[float] | None = None) -> Verdict:
    """`pairs` are each example's old and new score. The false alarms are shared out among the gate's `tests`."""
    level = FALSE_ALARMS / tests
    scale = np.array(weights or 1.0)
    if drop_p_value(list(scale * [new[1] - old[0] for old, new in pairs])) <= level:
        return Verdict.FAILED
    undecided = sum(old[0] < old[1] or new[0] < new[1] for old, new in pairs)
    if is_too_few(len(pairs), tests) or undecided > _MOST_UNDECIDED * len(pairs):
        return Verdict.INCONCLUSIVE
    may_have_dropped = drop_p_value(list(scale * [new[0] - old[1] for old, new in pairs])) <= level
    return Verdict.INCONCLUSIVE if may_have_dropped else Verdict.PASSED
