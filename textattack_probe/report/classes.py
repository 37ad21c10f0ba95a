"""The classes under the weakest threat, with those that tie in one row."""

from collections import defaultdict
from dataclasses import dataclass

from textattack_probe.metrics.intervals import Score
from textattack_probe.metrics.summary import Summary
from textattack_probe.runs.plan import CLEAN, Plan
from textattack_probe.text.labels import real_classes

ROWS_SHOWN = 10


@dataclass(frozen=True, slots=True)
class ClassRow:
    names: list[str]
    clean: Score | None
    attacked: Score


def class_rows(summary: Summary) -> list[ClassRow]:
    """The weakest come first. Of many, one that failed on ten rows comes before one that failed on its only row."""
    ties: dict[tuple[Score | None, Score], list[str]] = defaultdict(list)
    for name, scores in summary.classes.items():
        if attacked := scores[summary.weakest]:
            ties[scores.get(CLEAN), attacked].append(name)
    is_many = len(summary.classes) > ROWS_SHOWN

    def weakness(row: ClassRow) -> tuple[float, float]:
        return row.attacked.high if is_many else row.attacked.upper, row.clean.upper if row.clean else 1

    return sorted((ClassRow(names, *scores) for scores, names in ties.items()), key=weakness)


def untested_classes(plan: Plan, summary: Summary) -> list[str]:
    """Return the model's classes of which the sample has no row. A detector is tested on one class by design."""
    if plan.decision.detect or not plan.task_rules.groups_are_classes:
        return []
    return [name for name in real_classes(plan.labels or []) if name not in summary.classes]
