"""The conditions that a run must meet in CI. An undecided example can neither pass nor fail one."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from numbers import Real
from typing import Any

from textattack_probe.errors import ProbeError, first_line
from textattack_probe.metrics.comparing import (
    CLEAN,
    comparable,
    detect_alike,
    main_row,
    paired,
    paired_others,
    ranges_of,
    scores_of_run,
)
from textattack_probe.metrics.false_alarms import SPECIFICITY, unflagged_range
from textattack_probe.metrics.intervals import Range, Score, ranged_score
from textattack_probe.metrics.outcomes import Case, tally
from textattack_probe.metrics.regression import Verdict, judge_drop
from textattack_probe.runs.records import CHECK_FORMAT, GATE, OTHERS, Plan, Reason, pads
from textattack_probe.runs.store import Run
from textattack_probe.utils.counting import counted
from textattack_probe.utils.files import read_versioned
from textattack_probe.utils.records import KeyedRecord
from textattack_probe.utils.validation import by_name

# From a row's name to its lowest score. None stands for the headline.
Thresholds = dict[str | None, float]

_ROUNDING = 1e-12
_LEAST_ATTACKED = 0.5
_FINDINGS = {
    Verdict.PASSED: "That is no drop beyond noise.",
    Verdict.FAILED: "That is a drop beyond noise.",
    Verdict.INCONCLUSIVE: "Too few examples are decided to rule out a drop.",
}


@dataclass(frozen=True, slots=True)
class Condition(KeyedRecord):
    kind: str  # threshold or baseline
    name: str  # `clean`, a threat, or an audit's worst case
    verdict: str
    message: str
    newly_broken: list[str] = field(default_factory=list)  # ids


def verdict_of(conditions: Sequence[Condition]) -> Verdict | None:
    found = {condition.verdict for condition in conditions}
    return next((one for one in (Verdict.FAILED, Verdict.INCONCLUSIVE, Verdict.PASSED) if one in found), None)


def parse_thresholds(given: Any) -> Thresholds:
    """From a number, `THREAT=X`, a mapping, or a list of those."""
    return {name: _share(value) for name, value in by_name(given).items()}


def _share(value: Any) -> float:
    try:
        number = float(value) if isinstance(value, str | Real) and not isinstance(value, bool) else -1.0
    except ValueError:
        number = -1.0
    if not 0 <= number <= 100:
        raise ProbeError(f"--fail-under must be a share from 0 to 1 or a percentage up to 100, not {value}.")
    return number / 100 if number > 1 else number


def check_thresholds(thresholds: Thresholds, plan: Plan) -> None:
    scored = [CLEAN, *plan.names, *[SPECIFICITY] * bool(plan.other_examples)]
    for name in thresholds:
        if name is None and plan.kind.headline_threat in plan.left_out:
            raise ProbeError(
                f"--fail-under X is for {plan.kind.headline_threat}, which this language lacks. Name a threat, as in "
                f"--fail-under {plan.headline}=X."
            )
        if name not in (None, *scored):
            known = ", ".join(scored)
            raise ProbeError(f"--fail-under names {name!r}, which this check does not score. Choose from: {known}.")
        if name == CLEAN and not plan.labelled:
            raise ProbeError("--fail-under clean=X needs labelled data.")


def threshold_conditions(run: Run, thresholds: Thresholds) -> Iterator[Condition]:
    cases = tally(run).cases
    scores = scores_of_run(run)
    for given, least in thresholds.items():
        name = given or main_row(run.plan)
        score = scores[name]
        assert score
        message = f"{name} is {_in_words(score)}, and --fail-under is {least:.1%}."
        verdict = Verdict.PASSED if score.value >= least - _ROUNDING else Verdict.INCONCLUSIVE
        if score.upper < least - _ROUNDING:
            verdict = Verdict.FAILED
        elif least and _is_mostly_untried(cases, name):
            verdict, message = Verdict.INCONCLUSIVE, f"{message} Most examples could not be attacked."
        yield Condition("threshold", name, verdict, message)


def _in_words(score: Score) -> str:
    if not score.undecided:
        return f"{score.value:.1%}"
    return f"{score.value:.1%} to {score.upper:.1%} ({score.undecided} undecided)"


def _is_mostly_untried(cases: Sequence[Case], name: str) -> bool:
    """A question that gets no distractor keeps its clean score, which must not be what passes a gate."""
    chosen = [[case.outcomes[name]] if name in case.outcomes else list(case.outcomes.values()) for case in cases]
    tried = [any(one.covered for one in own) for own in chosen if any(one.was_attacked for one in own)]
    return name not in (CLEAN, SPECIFICITY) and sum(tried) < _LEAST_ATTACKED * len(tried)


def open_baseline(run: Run) -> Run:
    if not run.plan.threats:
        raise ProbeError(f"The baseline {run.folder} is an audit. Make one with `textattack-probe check`.")
    if run.plan.other_examples and not run.others():
        raise ProbeError(f"The baseline {run.folder} lacks its folder {OTHERS}, which has the false alarms.")
    if any(len(tally(part).cases) < part.plan.examples for part in filter(None, (run, run.others()))):
        raise ProbeError(f"The baseline {run.folder} is unfinished. Run its command again to finish it.")
    return run


def check_baseline(baseline: Run, plan: Plan) -> None:
    old, again = baseline.plan, "Check the baseline's model again"
    if (old.task, old.labelled, old.language) != (plan.task, plan.labelled, plan.language):
        raise ProbeError(
            f"The baseline {baseline.folder} differs in its task, score, language or use of labels. {again}."
        )
    if old.keep != plan.keep or (plan.padding != old.padding and pads(plan.names)):
        raise ProbeError(f"The baseline {baseline.folder} has another --keep or --padding. {again}, or leave them out.")
    if not detect_alike(old, plan):
        raise ProbeError(f"The baseline {baseline.folder} detects {old.detect}, not {plan.detect}. {again}.")
    for name, threat in plan.threats.items():
        if name not in old.threats:
            raise ProbeError(f"The baseline {baseline.folder} has no score for {name}. {again}, with that threat.")
        if old.threats[name].get("effort") != threat.get("effort"):
            raise ProbeError(f"The baseline {baseline.folder} has --effort {old.effort}. {again}, or leave that out.")
        if old.threats[name]["version"] != threat["version"]:
            raise ProbeError(
                f"The baseline {baseline.folder} has version {old.threats[name]['version']} of {name}, and this "
                f"release has version {threat['version']}. {again}."
            )


def baseline_conditions(baseline: Run, run: Run) -> Iterator[Condition]:
    pairs, others = paired(baseline, run), paired_others(baseline, run)
    rows = [CLEAN] * run.plan.labelled + run.plan.names
    tests = len(rows) + bool(others)
    for name in (row for row in rows if row in comparable(baseline.plan, run.plan)):
        ranges = {new.id: (ranges_of(old, baseline.plan)[name], ranges_of(new, run.plan)[name]) for old, new in pairs}
        kept = [new for old, new in pairs if not _is_out_of_reach(name, old, new)]
        verdict = judge_drop([ranges[case.id] for case in kept], tests)
        untried = len(kept) < _LEAST_ATTACKED * len(pairs) or _is_mostly_untried(kept, name)
        yield _compared(name, ranges, Verdict.INCONCLUSIVE if verdict == Verdict.PASSED and untried else verdict)
    if others:
        ranges = {new.id: (unflagged_range(old), unflagged_range(new)) for old, new in others}
        yield _compared(SPECIFICITY, ranges, judge_drop(list(ranges.values()), tests))


def _compared(name: str, ranges: Mapping[str, tuple[Range, Range]], verdict: Verdict) -> Condition:
    """`ranges` has each example's old and new score, by its id."""
    broken = [example for example, (old, new) in ranges.items() if new[1] < old[0] - _ROUNDING]
    mended = sum(new[0] > old[1] + _ROUNDING for old, new in ranges.values())
    before, after = (ranged_score([pair[side] for pair in ranges.values()]) for side in (0, 1))
    assert before and after
    message = (
        f"{name} is {_in_words(after)}, and was {_in_words(before)} in the baseline: "
        f"{counted(len(broken), 'example')} got worse and {mended} better. {_FINDINGS[verdict]}"
    )
    return Condition("baseline", name, verdict, message, broken)


def _is_out_of_reach(name: str, *cases: Case) -> bool:
    """A text that the attacks cannot work on says nothing about either model."""
    return name != CLEAN and all(case.outcomes[name].gap == Reason.UNTRIED for case in cases)


def store_gate(run: Run, conditions: Sequence[Condition]) -> None:
    if conditions:
        run.write_json(GATE, {"format_version": CHECK_FORMAT, "conditions": list(map(asdict, conditions))})


def stored_gate(run: Run) -> list[Condition]:
    if not (path := run.folder / GATE).exists():
        return []
    try:
        return [Condition(**condition) for condition in read_versioned(path, CHECK_FORMAT)["conditions"]]
    except (TypeError, KeyError) as error:
        raise ProbeError(
            f"{path} is damaged ({first_line(error)}). Run the check again, which will redo it."
        ) from error
