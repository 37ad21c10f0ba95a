"""Paired differences between runs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from textattack_probe.audit.intervals import Estimate, mean_difference
from textattack_probe.audit.outcomes import Case, tally
from textattack_probe.audit.store import Run
from textattack_probe.audit.summary import Summary
from textattack_probe.errors import ProbeError
from textattack_probe.utils.counting import counted

CLEAN, WORST_CASE = "clean", "worst case"


@dataclass(frozen=True, slots=True)
class Comparison:
    """One run minus the first, on the examples that both have."""

    shared: int
    differences: dict[str, Estimate | None]
    warnings: list[str]


def check_one_task(runs: Sequence[Run]) -> None:
    for run in runs:
        if run.plan.task != runs[0].plan.task:
            raise ProbeError(
                f"{runs[0].folder} is {runs[0].plan.task} and {run.folder} is {run.plan.task}. Give runs of one task."
            )


def compare(base: Run, other: Run) -> Comparison:
    check_one_task([base, other])
    first, second = _by_content(base), _by_content(other)
    pairs = [(case, second[key]) for key, case in first.items() if key in second]
    places = {
        spec: (list(base.plan.attacks).index(spec), list(other.plan.attacks).index(spec))
        for spec in base.plan.attacks
        if spec in other.plan.attacks
    }
    differences = {CLEAN: mean_difference([b.clean - a.clean for a, b in pairs])}
    same_attacks = base.plan.attacks.keys() == other.plan.attacks.keys()
    differences[WORST_CASE] = mean_difference([b.worst - a.worst for a, b in pairs if same_attacks])
    for spec, (here, there) in places.items():
        differences[spec] = mean_difference([b.outcomes[there].worst - a.outcomes[here].worst for a, b in pairs])
    warnings = []
    if len(pairs) < max(len(first), len(second)):
        shared = counted(len(pairs), "example")
        warnings.append(f"It shares {shared} with the first run, and the differences use only those.")
    if not same_attacks:
        warnings.append("It ran other attacks than the first run, so their worst cases are not compared.")
    if (base.plan.max_queries, base.plan.max_seconds) != (other.plan.max_queries, other.plan.max_seconds):
        warnings.append("It had other budgets than the first run, which can make the difference by itself.")
    return Comparison(len(pairs), differences, warnings)


def _by_content(run: Run) -> dict[tuple[int, int], Case]:
    """Ids are row numbers, which two files need not share. A repeated text pairs with its repeat."""
    copies: Counter[int] = Counter()
    keyed = {}
    for case in tally(run).cases:
        copies[case.content] += 1
        keyed[case.content, copies[case.content]] = case
    return keyed


def side_by_side(summaries: Sequence[Summary]) -> dict[str, list[Estimate | None]]:
    """Each run's score, under the names that `Comparison.differences` uses."""
    specs = dict.fromkeys(spec for summary in summaries for spec in summary.attacks)
    return {
        CLEAN: [summary.clean for summary in summaries],
        **{spec: [s.attacks[spec].worst_case if spec in s.attacks else None for s in summaries] for spec in specs},
        WORST_CASE: [summary.worst_case for summary in summaries],
    }
