"""Finds the examples that two runs share. Ids are row numbers, which two files need not share, so texts decide."""

from collections import Counter
from collections.abc import Callable

from textattack_probe.errors import ProbeError
from textattack_probe.metrics.outcomes import Case, tally
from textattack_probe.runs.plan import Plan
from textattack_probe.runs.store import Run
from textattack_probe.text.labels import are_unnamed, match_labels, real_classes

Pairs = list[tuple[Case, Case]]


def paired(base: Run | None, other: Run | None) -> Pairs:
    """Pair the examples that have the same texts and, if both runs have labels, the same label."""
    if not base or not other:
        return []
    pairs = _by_texts(tally(base).cases, tally(other).cases)
    has_same_label = _label_test(base.plan, other.plan)
    return [(old, new) for old, new in pairs if has_same_label(old, new)]


def relabelled(base: Run, other: Run) -> list[str]:
    """Return the ids in `other` of the shared texts that have another label there. A detector's other rows count."""
    old, new = ([case for part in (run, run.others()) if part for case in tally(part).cases] for run in (base, other))
    has_same_label = _label_test(base.plan, other.plan)
    return [after.id for before, after in _by_texts(old, new) if not has_same_label(before, after)]


def truth_in(plan: Plan, truth: object, own: Plan) -> object:
    """Return a truth of the run `own` as `plan` would store it. Two models may order their classes differently."""
    ours, theirs = real_classes(own.labels or []), real_classes(plan.labels or [])
    if own.decision.detect or are_unnamed(ours) or are_unnamed(theirs):
        return truth
    try:
        numbers = dict(enumerate(match_labels(ours, theirs)))
    except ProbeError:  # Classes with unrelated names are taken in their order.
        return truth
    if isinstance(truth, list):
        return sorted(numbers[member] for member in truth)
    return numbers.get(truth, truth) if isinstance(truth, int) else truth


def _label_test(base: Plan, other: Plan) -> Callable[[Case, Case], bool]:
    def has_same_label(old: Case, new: Case) -> bool:
        return other.task_rules.is_same_truth(truth_in(other, old.truth, base), new.truth)

    return has_same_label if base.data.labelled and other.data.labelled else lambda old, new: True


def _by_texts(old: list[Case], new: list[Case]) -> Pairs:
    first, second = _keyed(old), _keyed(new)
    return [(case, second[key]) for key, case in first.items() if key in second]


def _keyed(cases: list[Case]) -> dict[tuple[int, int], Case]:
    """A text that stands in the data with two labels pairs in the order of those."""
    repeats: Counter[int] = Counter()
    keyed = {}
    for case in sorted(cases, key=lambda case: case.group):
        repeats[case.content] += 1
        keyed[case.content, repeats[case.content]] = case
    return keyed
