"""Paired differences between runs."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from textattack_probe.errors import ProbeError
from textattack_probe.metrics.false_alarms import specificity, unflagged_range
from textattack_probe.metrics.intervals import Estimate, Score, ranged_difference, ranged_score
from textattack_probe.metrics.outcomes import Case, tally
from textattack_probe.runs.plan import CLEAN, SPECIFICITY, WORST_CASE, Plan
from textattack_probe.runs.records import Range
from textattack_probe.runs.store import Run
from textattack_probe.text.labels import label_key
from textattack_probe.utils.counting import counted

OVERALL = "overall"
NOT_SETTLED = "not settled"


@dataclass(frozen=True, slots=True)
class Comparison:
    """One run minus the first, on the examples that both have."""

    shared: int
    differences: dict[str, Estimate | None]
    standing: str | None  # better, worse or not settled, by the overall score
    warnings: list[str]


def check_one_task(runs: Sequence[Run]) -> None:
    for run in runs:
        if run.plan.task == runs[0].plan.task and not detect_alike(runs[0].plan, run.plan):
            raise ProbeError(
                f"{runs[0].folder} detects {runs[0].plan.decision.detect} and {run.folder} {run.plan.decision.detect}."
            )
        if run.plan.task != runs[0].plan.task:
            raise ProbeError(
                f"{runs[0].folder} is {runs[0].plan.task} and {run.folder} is {run.plan.task}. Give runs of one task."
            )


def detect_alike(first: Plan, second: Plan) -> bool:
    """A class that has only a number may be any."""
    names = [label_key(plan.decision.detect) for plan in (first, second)]
    return names[0] == names[1] or any(re.fullmatch(r"(label )?\d+", name) for name in names)


def ranges_of(case: Case, plan: Plan) -> dict[str, Range]:
    """An example's scores, by the name of their row.

    A model that always gives one answer cannot be fooled on the texts of that class. So `overall`, which ranks the
    models, is the mean of the clean score and the score under attack.
    """
    ranges = {CLEAN: case.clean_range, **{name: case.under(name).range for name in plan.threats}}
    if plan.is_audit:
        ranges[WORST_CASE] = case.range
    low, high = ranges[plan.headline]
    return ranges | {OVERALL: ((case.clean_range[0] + low) / 2, (case.clean_range[1] + high) / 2)}


def scores_of(cases: Sequence[Case], plan: Plan) -> dict[str, Score | None]:
    rows = [ranges_of(case, plan) for case in cases]
    return {name: ranged_score([row[name] for row in rows]) for name in rows[0]}


def paired(base: Run, other: Run) -> list[tuple[Case, Case]]:
    first, second = _by_content(base), _by_content(other)
    return [(case, second[key]) for key, case in first.items() if key in second]


def paired_others(base: Run, other: Run) -> list[tuple[Case, Case]]:
    first, second = base.others(), other.others()
    return paired(first, second) if first and second else []


def _by_content(run: Run) -> dict[tuple[int, int], Case]:
    """Ids are row numbers, which two files need not share. A repeated text pairs with its repeat."""
    copies: Counter[int] = Counter()
    keyed = {}
    for case in tally(run).cases:
        copies[case.content] += 1
        keyed[case.content, copies[case.content]] = case
    return keyed


def comparable(base: Plan, other: Plan) -> list[str]:
    """The rows that mean the same in both runs."""
    if base.data.labelled != other.data.labelled:
        return []
    unlike = {difference.threat for difference in base.identity.diff(other.identity)}
    rows = [CLEAN, *(name for name in base.threats if name in other.threats and name not in unlike)]
    if base.is_audit and len(rows) - 1 == len(base.threats) == len(other.threats):
        rows.append(WORST_CASE)
    return [*rows, OVERALL] if base.headline == other.headline and base.headline in rows else rows


def compare(base: Run, other: Run) -> Comparison:
    check_one_task([base, other])
    pairs = [(ranges_of(old, base.plan), ranges_of(new, other.plan)) for old, new in paired(base, other)]
    rows = comparable(base.plan, other.plan)
    differences = {row: ranged_difference([(old[row], new[row]) for old, new in pairs]) for row in rows}
    warnings = []
    if len(pairs) < max(base.plan.sample.examples, other.plan.sample.examples):
        shared = counted(len(pairs), "example")
        warnings.append(f"It shares {shared} with the first run, and the differences use only those.")
    if OVERALL not in rows:
        warnings.append(
            "It had other attacks, threats, versions, options or labels than the first run, so it is not ranked."
        )
    if (base.plan.limits.max_queries, base.plan.limits.max_seconds) != (
        other.plan.limits.max_queries,
        other.plan.limits.max_seconds,
    ):
        warnings.append("It had other budgets than the first run, which can make the difference by itself.")
    clean, attacked = differences.get(CLEAN), differences.get(base.plan.headline)
    if clean and attacked and clean.value * attacked.value < 0 and standing(clean) != NOT_SETTLED:
        worse = "It" if clean.value < 0 else "The first run"
        warnings.append(f"{worse} is ahead under attack but behind on clean text. The overall score weighs both.")
    overall = differences.get(OVERALL)
    rank = standing(overall) if overall else None
    if spared := ranged_difference([(unflagged_range(a), unflagged_range(b)) for a, b in paired_others(base, other)]):
        differences[SPECIFICITY] = spared
        if {rank, standing(spared)} == {"better", "worse"}:
            rank = NOT_SETTLED
            warnings.append("The run with the higher recall also raises more false alarms, so neither is ranked first.")
    return Comparison(len(pairs), differences, rank, warnings)


def standing(difference: Estimate) -> str:
    return "better" if difference.low > 0 else "worse" if difference.high < 0 else NOT_SETTLED


def scores_of_run(run: Run) -> dict[str, Score | None]:
    scores = scores_of(tally(run).cases, run.plan)
    return scores | {SPECIFICITY: specificity(run)} if run.others() else scores


def side_by_side(runs: Sequence[Run]) -> dict[str, list[Score | None]]:
    """Each run's scores, under the names that `Comparison.differences` uses."""
    scores = list(map(scores_of_run, runs))
    rows = sorted(
        dict.fromkeys(name for own in scores for name in own), key=lambda row: (row == OVERALL, row == WORST_CASE)
    )
    return {row: [own.get(row) for own in scores] for row in rows}
