"""`--stop-early`: a gate of thresholds is read after every few examples, and ends the check once it is decided."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from textattack_probe.datasets.rows import Example
from textattack_probe.metrics.comparison import ranges_of
from textattack_probe.metrics.gate import Condition, Threshold, threshold_conditions, verdict_of
from textattack_probe.metrics.outcomes import tally
from textattack_probe.metrics.regression import Verdict
from textattack_probe.metrics.sequential import WRONG_VERDICTS, early_verdict
from textattack_probe.runs.plan import SPECIFICITY
from textattack_probe.runs.store import Run

STEP = 10


def prefixes(sample: Sequence[Example]) -> Iterator[Sequence[Example]]:
    """Yield prefixes of the sample, growing by ten.

    Each is finished before the gate is read, since the quick examples are mostly the broken ones.
    """
    return (sample[:end] for end in range(STEP, len(sample), STEP))


def early_conditions(run: Run, thresholds: Sequence[Threshold], first: Sequence[Example]) -> list[Condition]:
    """The gate's conditions, if the first examples of the sample decide it. Otherwise there are none."""
    cases = {case.id: case for case in tally(run).cases}
    if len(cases) > len(first):  # An earlier call got further, and its results count.
        return []
    ranges = [ranges_of(cases[example.id], run.plan) for example in first]
    conditions = []
    for condition, threshold in zip(threshold_conditions(run, thresholds), thresholds, strict=True):
        if condition.name == SPECIFICITY:  # All of its rows are answered first.
            conditions.append(condition)
            continue
        verdict = early_verdict(
            [own[condition.name] for own in ranges], run.plan.sample.examples, threshold.least, len(thresholds)
        )
        conditions.append(_as_far_as_known(condition, verdict, len(first), run.plan.sample.examples))
    return [] if verdict_of(conditions) == Verdict.INCONCLUSIVE else conditions


def _as_far_as_known(condition: Condition, verdict: Verdict | None, seen: int, size: int) -> Condition:
    so_far = f"{condition.message} That is on the first {seen} of {size} examples"
    if verdict != condition.verdict:
        return replace(condition, verdict=Verdict.INCONCLUSIVE, message=f"{so_far}, which do not decide it.")
    return replace(condition, message=f"{so_far}, which decide it with {1 - WRONG_VERDICTS:.0%} confidence.")
