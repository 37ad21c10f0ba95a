"""What a detector does with the rows of other classes. Without it, one that flags everything would score best."""

from textattack_probe.metrics.intervals import Score, ranged_score
from textattack_probe.metrics.outcomes import Case, tally
from textattack_probe.runs.records import OTHERS, Range
from textattack_probe.runs.store import Run


def unflagged_range(case: Case) -> Range:
    if (clean := case.clean_outcome()).clean_output is None:
        return 0.0, 1.0
    return float(not clean.raises_alarm), float(not clean.raises_alarm)


def _ranges(run: Run, part: str = OTHERS) -> list[Range]:
    """A row that has no answer yet is undecided."""
    if not (others := run.part(part)):
        return []
    answered = tally(others)
    return [*map(unflagged_range, answered.cases), *[(0.0, 1.0)] * (others.plan.sample.examples - answered.examples)]


def specificity(run: Run) -> Score | None:
    """Return the share that it leaves unflagged. As with every score, higher is better."""
    return ranged_score(_ranges(run))


def false_alarm_rate(run: Run, part: str = OTHERS) -> Score | None:
    return ranged_score([(1 - high, 1 - low) for low, high in _ranges(run, part)])
