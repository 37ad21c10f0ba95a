"""The conditions that a run must meet in CI. An undecided example can neither pass nor fail one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from numbers import Real

from textattack_probe.errors import ProbeError
from textattack_probe.metrics.comparison import scores_of_run
from textattack_probe.metrics.intervals import Score
from textattack_probe.metrics.outcomes import Case, tally
from textattack_probe.metrics.regression import Verdict
from textattack_probe.runs.formats import write_record
from textattack_probe.runs.plan import CLEAN, SPECIFICITY, Plan
from textattack_probe.runs.records import GATE
from textattack_probe.runs.store import Run
from textattack_probe.utils.records import KeyedRecord
from textattack_probe.utils.validation import by_name

# From a row's name to its lowest score. None stands for the headline.
Thresholds = dict[str | None, float]

ROUNDING = 1e-12
LEAST_ATTACKED = 0.5


@dataclass(frozen=True, slots=True)
class Condition(KeyedRecord):
    kind: str  # threshold or baseline
    name: str  # `clean`, a threat, or an audit's worst case
    verdict: str
    message: str
    newly_broken: list[str] = field(default_factory=list)  # ids


@dataclass(frozen=True, slots=True)
class _Gate:
    conditions: list[Condition]


def verdict_of(conditions: Sequence[Condition]) -> Verdict | None:
    found = {condition.verdict for condition in conditions}
    return next((one for one in (Verdict.FAILED, Verdict.INCONCLUSIVE, Verdict.PASSED) if one in found), None)


def parse_thresholds(given: object) -> Thresholds:
    """From a number, `THREAT=X`, a mapping, or a list of those."""
    return {name: _share(value) for name, value in by_name(given).items()}


def _share(value: object) -> float:
    try:
        number = float(value) if isinstance(value, str | Real) and not isinstance(value, bool) else -1.0
    except ValueError:
        number = -1.0
    if not 0 <= number <= 100:
        raise ProbeError(f"--fail-under must be a share from 0 to 1 or a percentage up to 100, not {value}.")
    return number / 100 if number > 1 else number


def check_thresholds(thresholds: Thresholds, plan: Plan, left_out: Sequence[str]) -> None:
    """Refuse a threshold that the run will have no score for."""
    scored = [CLEAN, *plan.threats, SPECIFICITY] if plan.sample.other_examples else [CLEAN, *plan.threats]
    for name in thresholds:
        if name is None and plan.task_rules.headline_threat in left_out:
            raise ProbeError(
                f"--fail-under X is for {plan.task_rules.headline_threat}, which this language lacks. Name a threat, "
                f"as in --fail-under {plan.headline}=X."
            )
        if name not in (None, *scored):
            known = ", ".join(scored)
            raise ProbeError(f"--fail-under names {name!r}, which this check does not score. Choose from: {known}.")
        if name == CLEAN and not plan.data.labelled:
            raise ProbeError("--fail-under clean=X needs labelled data.")


def threshold_conditions(run: Run, thresholds: Thresholds) -> Iterator[Condition]:
    cases = tally(run).cases
    scores = scores_of_run(run)
    for given, least in thresholds.items():
        name = given or run.plan.headline
        score = scores[name]
        assert score
        message = f"{name} is {score_in_words(score)}, and --fail-under is {least:.1%}."
        verdict = Verdict.PASSED if score.value >= least - ROUNDING else Verdict.INCONCLUSIVE
        if score.upper < least - ROUNDING:
            verdict = Verdict.FAILED
        elif least and is_mostly_untried(cases, name):
            verdict, message = Verdict.INCONCLUSIVE, f"{message} Most examples could not be attacked."
        yield Condition("threshold", name, verdict, message)


def score_in_words(score: Score) -> str:
    if not score.undecided:
        return f"{score.value:.1%}"
    return f"{score.value:.1%} to {score.upper:.1%} ({score.undecided} undecided)"


def is_mostly_untried(cases: Sequence[Case], name: str) -> bool:
    """A question that gets no distractor keeps its clean score, which must not be what passes a gate."""
    chosen = [[case.outcomes[name]] if name in case.outcomes else list(case.outcomes.values()) for case in cases]
    tried = [any(one.covered for one in own) for own in chosen if any(one.was_attacked for one in own)]
    return name not in (CLEAN, SPECIFICITY) and sum(tried) < LEAST_ATTACKED * len(tried)


def store_gate(run: Run, conditions: list[Condition]) -> None:
    if conditions:
        write_record(run.folder / GATE, _Gate(conditions))


def stored_gate(run: Run) -> list[Condition]:
    return gate.conditions if (gate := run.read(GATE, _Gate)) else []
