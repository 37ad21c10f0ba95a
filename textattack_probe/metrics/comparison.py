"""Paired differences between runs, and their ranking."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from textattack_probe.errors import ProbeError
from textattack_probe.metrics.false_alarms import specificity, unflagged_range
from textattack_probe.metrics.intervals import Estimate, Score, ranged_difference, ranged_score
from textattack_probe.metrics.outcomes import Case, tally, weights_of
from textattack_probe.metrics.pairing import paired, relabelled
from textattack_probe.runs.identity import in_words
from textattack_probe.runs.migrations import threats_that_edited_markup
from textattack_probe.runs.plan import CLEAN, SPECIFICITY, WORST_CASE, Plan
from textattack_probe.runs.records import Range
from textattack_probe.runs.store import Run
from textattack_probe.text.labels import label_key
from textattack_probe.utils.counting import counted, listed

OVERALL = "overall"
BETTER, WORSE, NOT_SETTLED = "better", "worse", "not settled"


@dataclass(frozen=True, slots=True)
class Comparison:
    """One run minus the first, on the examples that both have."""

    shared: int
    differences: dict[str, Estimate | None]
    standing: str | None  # By the overall score.
    warnings: list[str]


@dataclass(frozen=True, slots=True)
class Lead:
    """The two best of some runs, by their places among them. `comparison` is the best minus the second."""

    best: int
    second: int
    comparison: Comparison


def check_one_task(runs: Sequence[Run]) -> None:
    first = runs[0]
    for run in runs:
        if run.plan.task != first.plan.task:
            raise ProbeError(
                f"{first.folder} is {first.plan.task} and {run.folder} is {run.plan.task}. Give runs of one task."
            )
        if not detect_alike(first.plan, run.plan):
            classes = first.plan.decision.detect, run.plan.decision.detect
            raise ProbeError(f"{first.folder} detects {classes[0]} and {run.folder} {classes[1]}.")


def detect_alike(first: Plan, second: Plan) -> bool:
    """A class that has only a number may be any."""
    names = [label_key(plan.decision.detect) for plan in (first, second)]
    return names[0] == names[1] or any(re.fullmatch(r"(label )?\d+", name) for name in names)


def shared_threats(runs: Sequence[Run]) -> list[str]:
    """Return the threats that every run has, and that mean the same in each."""
    plans = [run.plan for run in runs]
    differences = [one for plan in plans[1:] for one in plans[0].identity.diff(plan.identity)]
    if any(plan.data.labelled != plans[0].data.labelled for plan in plans):
        return []
    unlike = {one.threat for one in differences}
    if len({plan.version for plan in plans}) > 1:
        unlike.update(*(threats_that_edited_markup(run.plan, run.results()) for run in runs))
    return [name for name in plans[0].threats if name not in unlike and all(name in plan.threats for plan in plans)]


def ranges_of(case: Case, plan: Plan, overall: Sequence[str] = ()) -> dict[str, Range]:
    """Return an example's scores by name. With threats for `overall`, that score is among them.

    A model that always gives one answer cannot be fooled on the texts of that class. So `overall`, which ranks the
    models, is the mean of the clean score and of the mean over the threats.
    """
    ranges = {CLEAN: case.clean_range, **{name: case.under(name).range for name in plan.threats}}
    if plan.is_audit:
        ranges[WORST_CASE] = case.range
    if overall:
        low, high = ((case.clean_range[end] + fmean(ranges[name][end] for name in overall)) / 2 for end in (0, 1))
        ranges[OVERALL] = low, high
    return ranges


def scores_of(cases: Sequence[Case], plan: Plan, overall: Sequence[str] = ()) -> dict[str, Score | None]:
    rows = [ranges_of(case, plan, overall) for case in cases]
    return {name: ranged_score([row[name] for row in rows], weights_of(cases)) for name in rows[0]}


def scores_of_run(run: Run, overall: Sequence[str] = ()) -> dict[str, Score | None]:
    scores = scores_of(tally(run).cases, run.plan, overall)
    return scores | {SPECIFICITY: specificity(run)} if run.others() else scores


def side_by_side(runs: Sequence[Run]) -> dict[str, list[Score | None]]:
    """Return each run's scores, under the names that `Comparison.differences` uses."""
    overall = shared_threats(runs)
    scores = [scores_of_run(run, overall) for run in runs]
    names = dict.fromkeys(name for own in scores for name in own)
    rows = sorted(names, key=lambda row: (row == OVERALL, row == WORST_CASE))
    return {row: [own.get(row) for own in scores] for row in rows}


def compare(base: Run, other: Run, overall: Sequence[str] = ()) -> Comparison:
    """`overall` has the threats that rank them."""
    threats = shared_threats([base, other])
    rows = [CLEAN, *threats] if base.plan.data.labelled == other.plan.data.labelled else []
    if base.plan.is_audit and len(threats) == len(base.plan.threats) == len(other.plan.threats):
        rows.append(WORST_CASE)
    if overall:
        rows.append(OVERALL)
    cases = paired(base, other)
    pairs = [(ranges_of(old, base.plan, overall), ranges_of(new, other.plan, overall)) for old, new in cases]
    weights = weights_of(old for old, _ in cases)
    differences = {row: ranged_difference([(old[row], new[row]) for old, new in pairs], weights) for row in rows}
    warnings = _about_the_runs(base, other, len(pairs), overall)
    if (clean := differences.get(CLEAN)) and standing(clean) != NOT_SETTLED:
        ahead = [name for name in overall if (change := differences[name]) and change.value * clean.value < 0]
        if ahead:
            worse = "It" if clean.value < 0 else "The first run"
            warnings.append(f"{worse} is ahead under {listed(ahead)} but behind on clean text. Overall weighs both.")
    rank = standing(total) if (total := differences.get(OVERALL)) else None
    others = [(unflagged_range(old), unflagged_range(new)) for old, new in paired(base.others(), other.others())]
    if spared := ranged_difference(others):
        differences[SPECIFICITY] = spared
        if {rank, standing(spared)} == {BETTER, WORSE}:
            rank = NOT_SETTLED
            warnings.append("The run with the higher recall also raises more false alarms, so neither is ranked first.")
    return Comparison(len(pairs), differences, rank, warnings)


def lead_among(runs: Sequence[Run]) -> Lead | None:
    """Find the two runs with the highest overall score. The examples that those share decide between them."""
    overall = shared_threats(runs)
    scores = {place: score for place, run in enumerate(runs) if (score := scores_of_run(run, overall).get(OVERALL))}
    if len(scores) < 2:
        return None
    first, second, *_ = sorted(scores, key=lambda place: -scores[place].value)
    for best, other in ((first, second), (second, first)):
        comparison = compare(runs[other], runs[best], overall)
        if (total := comparison.differences[OVERALL]) and total.value >= 0:
            return Lead(best, other, comparison)
    return None


def _about_the_runs(base: Run, other: Run, shared: int, overall: Sequence[str]) -> list[str]:
    warnings = []
    if shared < max(base.plan.sample.examples, other.plan.sample.examples):
        warnings.append(
            f"It shares {counted(shared, 'example')} with the first run, and the differences use only those."
        )
    if changed := relabelled(base, other):
        warnings.append(f"The first run has other labels for {counted(len(changed), 'text')}, which are left out.")
    differences = base.plan.identity.diff(other.plan.identity)
    if settings := [one for one in differences if one.part in ("options", "threats") or one.name.startswith("--")]:
        warnings.append(f"It differs from the first run in {in_words(settings)}. That can move the scores by itself.")
    if not overall:
        warnings.append("The runs share no threat or attack that means the same in each, so it is not ranked.")
    elif unshared := [name for name in base.plan.threats | other.plan.threats if name not in overall]:
        warnings.append(f"The overall score leaves out {listed(unshared)}, which not every run has alike.")
    return warnings


def standing(difference: Estimate) -> str:
    if difference.low > 0:
        return BETTER
    return WORSE if difference.high < 0 else NOT_SETTLED
