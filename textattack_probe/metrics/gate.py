"""The conditions that a run must meet in CI. An undecided example can neither pass nor fail one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from numbers import Real

from textattack_probe.errors import ProbeError
from textattack_probe.metrics.comparison import scores_of_run
from textattack_probe.metrics.intervals import Score
from textattack_probe.metrics.outcomes import Case, tally
from textattack_probe.metrics.regression import Verdict
from textattack_probe.runs.formats import write_record
from textattack_probe.runs.plan import CLEAN, SPECIFICITY, Plan
from textattack_probe.runs.records import GATE, Reason
from textattack_probe.runs.store import Run
from textattack_probe.utils.counting import listed
from textattack_probe.utils.records import KeyedRecord
from textattack_probe.utils.validation import by_name

ROUNDING = 1e-12
LEAST_ATTACKED = 0.5
_ALL = "all"
_ALWAYS_ENOUGH_ROWS = 100


@dataclass(frozen=True, slots=True)
class Threshold:
    name: str
    least: float
    is_bare: bool = False  # Whether it was given without a name, and so may be taken to cover every threat.


@dataclass(frozen=True, slots=True)
class Condition(KeyedRecord):
    kind: str  # `threshold` or `baseline`.
    name: str  # A score's name, or `labels`.
    verdict: str
    message: str
    newly_broken: list[str] = field(default_factory=list)  # The examples' ids.


@dataclass(frozen=True, slots=True)
class Gate:
    """`gate.json`."""

    conditions: list[Condition]
    thresholds: list[Threshold] = field(default_factory=list)
    rejected: list[str] = field(default_factory=list)  # The texts that a review had rejected when it was decided.


def verdict_of(conditions: Sequence[Condition]) -> Verdict | None:
    found = {condition.verdict for condition in conditions}
    return next((one for one in (Verdict.FAILED, Verdict.INCONCLUSIVE, Verdict.PASSED) if one in found), None)


def parse_thresholds(given: object) -> dict[str | None, float]:
    """Read a number, `THREAT=X`, a mapping, or a list of those."""
    return {name: _share(value) for name, value in by_name(given).items()}


def _share(value: object) -> float:
    try:
        number = float(value) if isinstance(value, str | Real) and not isinstance(value, bool) else -1.0
    except ValueError:
        number = -1.0
    if not 0 <= number <= 100:
        raise ProbeError(f"--fail-under must be a share from 0 to 1 or a percentage up to 100, not {value}.")
    return number / 100 if number > 1 else number


def thresholds_for(given: dict[str | None, float], plan: Plan, left_out: Sequence[str]) -> list[Threshold]:
    """Give each threshold its score, and refuse one that the run will have no score for."""
    if None in given and plan.task_rules.headline_threat in left_out:
        raise ProbeError(
            f"--fail-under X is for {plan.task_rules.headline_threat}, which this language lacks. Name a threat, "
            f"as in --fail-under {plan.headline}=X."
        )
    if CLEAN in given and not plan.data.labelled:
        raise ProbeError("--fail-under clean=X needs labelled data.")
    known = [*plan.score_names, SPECIFICITY, _ALL] if plan.sample.other_examples else [*plan.score_names, _ALL]
    if unknown := [name for name in given if name not in (None, *known)]:
        raise ProbeError(
            f"--fail-under names {unknown[0]!r}, which this check does not score. Choose from: {', '.join(known)}."
        )
    thresholds = [Threshold(name or plan.headline, least, not name) for name, least in given.items() if name != _ALL]
    if _ALL in given:
        thresholds += [Threshold(name, given[_ALL]) for name in plan.threats if name not in given]
    return thresholds


def threshold_conditions(run: Run, thresholds: Sequence[Threshold]) -> list[Condition]:
    cases, scores = tally(run).cases, scores_of_run(run)
    covered = {threshold.name for threshold in thresholds}
    uncovered = {name: scores[name] for name in run.plan.threats if name not in covered and not run.plan.is_audit}
    conditions = []
    for threshold in thresholds:
        score = scores[threshold.name]
        assert score
        verdict, reason = _judge(threshold, score, cases)
        sentences = [f"{threshold.name} is {score_in_words(score)}, and --fail-under is {threshold.least:.1%}.", reason]
        if threshold.is_bare:
            sentences.append(_about_the_uncovered(uncovered, threshold.least))
        conditions.append(Condition("threshold", threshold.name, verdict, " ".join(filter(None, sentences))))
    return conditions


def _judge(threshold: Threshold, score: Score, cases: Sequence[Case]) -> tuple[Verdict, str]:
    least = threshold.least
    if score.upper < least - ROUNDING:
        return Verdict.FAILED, ""
    if least and is_mostly_untried(cases, threshold.name):
        return Verdict.INCONCLUSIVE, "Most examples could not be attacked."
    if score.value < least - ROUNDING:
        return Verdict.INCONCLUSIVE, ""
    # Among fewer rows, a model that only just meets the threshold would not be expected to fail even once.
    needed = math.ceil(1 / max(1 - least, 1 / _ALWAYS_ENOUGH_ROWS) - 1e-9)
    if score.count < needed:
        return Verdict.INCONCLUSIVE, f"A pass needs {needed} different rows, and it has only {score.count}."
    return Verdict.PASSED, ""


def _about_the_uncovered(scores: dict[str, Score | None], least: float) -> str:
    below = [f"{name} ({score_in_words(one)})" for name, one in scores.items() if one and one.value < least - ROUNDING]
    return f"It does not cover {listed(below)}, which --fail-under all={least:g} would." if below else ""


def score_in_words(score: Score) -> str:
    if not score.undecided:
        return f"{score.value:.1%}"
    return f"{score.value:.1%} to {score.upper:.1%} with {score.undecided} undecided"


def is_mostly_untried(cases: Sequence[Case], name: str) -> bool:
    """A question that gets no distractor keeps its clean score, which must not be what passes a gate."""
    chosen = [[case.outcomes[name]] if name in case.outcomes else list(case.outcomes.values()) for case in cases]
    tried = [any(one.covered for one in own) for own in chosen if any(one.was_attacked for one in own)]
    return name not in (CLEAN, SPECIFICITY) and sum(tried) < LEAST_ATTACKED * len(tried)


def store_gate(run: Run, conditions: list[Condition], thresholds: list[Threshold]) -> None:
    if conditions:
        write_record(run.folder / GATE, Gate(conditions, thresholds, run.rejected))


def current_gate(run: Run) -> Gate:
    """Return the stored gate, decided again as far as a later review bears on it."""
    gate = run.read(GATE, Gate) or Gate([])
    if gate.rejected == run.rejected:
        return gate
    counts = tally(run)
    again = iter(threshold_conditions(run, gate.thresholds) if counts.examples == run.plan.sample.examples else ())
    reviewed = {result.threat for result in run.results() if gate.rejected or result.gap == Reason.REJECTED}

    def decided(condition: Condition) -> Condition:
        if condition.kind == "threshold" and (fresh := next(again, None)):
            return fresh
        if condition.name not in reviewed:
            return condition
        message = f"The review of {condition.name} has changed since this was decided. Run the same check again."
        return replace(condition, verdict=Verdict.INCONCLUSIVE, message=message, newly_broken=[])

    return Gate(list(map(decided, gate.conditions)), gate.thresholds, run.rejected)
