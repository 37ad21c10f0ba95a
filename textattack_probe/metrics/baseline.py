"""The gate's conditions against an earlier check of the same rows."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from textattack_probe.errors import ProbeError
from textattack_probe.metrics.comparison import detect_alike, shared_threats
from textattack_probe.metrics.false_alarms import unflagged_range
from textattack_probe.metrics.gate import LEAST_ATTACKED, ROUNDING, Condition, is_mostly_untried, score_in_words
from textattack_probe.metrics.intervals import ranged_score
from textattack_probe.metrics.outcomes import Case, tally
from textattack_probe.metrics.pairing import Pairs, paired, relabelled, truth_in
from textattack_probe.metrics.regression import Verdict, judge_drop
from textattack_probe.runs.commands import check_command, same_rows
from textattack_probe.runs.identity import VERSION, in_words
from textattack_probe.runs.plan import CLEAN, SPECIFICITY, Plan
from textattack_probe.runs.records import OTHERS, Range, Reason
from textattack_probe.runs.store import Run
from textattack_probe.utils.counting import counted

_IDS_LISTED = 20
_UNKNOWN = 0.0, 1.0
_FINDINGS = {
    Verdict.PASSED: "That is no drop beyond noise.",
    Verdict.FAILED: "That is a drop beyond noise.",
    Verdict.INCONCLUSIVE: "Too few examples are decided to rule out a drop.",
}


def open_baseline(folder: Path, out: Path) -> Run:
    if out.resolve() == folder.resolve():
        raise ProbeError(f"{folder} is both the baseline and --out. Choose another --out.")
    run = Run(folder)
    if run.plan.is_audit:
        raise ProbeError(f"The baseline {folder} is an audit. Make one with `textattack-probe check`.")
    if run.plan.sample.other_examples and not run.others():
        raise ProbeError(f"The baseline {folder} lacks its folder {OTHERS}, which has the false alarms.")
    if any(tally(part).examples < part.plan.sample.examples for part in filter(None, (run, run.others()))):
        raise ProbeError(f"The baseline {folder} is unfinished. Run its command again to finish it.")
    return run


def check_comparable(baseline: Run, plan: Plan) -> None:
    """Refuse a baseline whose scores mean something else. Its model, its limits and a threat's version may differ."""
    old, again = baseline.plan, "Check the baseline's model again"
    if missing := [name for name in plan.threats if name not in old.threats]:
        raise ProbeError(f"The baseline {baseline.folder} has no score for {missing[0]}. {again}, with that threat.")
    found = old.identity.diff(plan.identity)
    outdated = {one.threat for one in found if one.name == VERSION}
    if differences := [one for one in found if one.part in ("options", "threats") and one.threat not in outdated]:
        raise ProbeError(f"The baseline {baseline.folder} differs in {in_words(differences)}. {again}.")
    if not detect_alike(old, plan):
        raise ProbeError(
            f"The baseline {baseline.folder} detects {old.decision.detect}, not {plan.decision.detect}. {again}."
        )


def baseline_conditions(baseline: Run, run: Run) -> Iterator[Condition]:
    pairs, others = paired(baseline, run), paired(baseline.others(), run.others())
    threats = shared_threats([baseline, run])
    tests = 1 + len(threats) + bool(others)
    if changed := relabelled(baseline, run):
        message = (
            f"The baseline has other labels for {counted(len(changed), 'row')}, which are not compared: "
            f"{', '.join(changed[:_IDS_LISTED])}. Check its model again on this data, or undo the change."
        )
        yield Condition("baseline", "labels", Verdict.INCONCLUSIVE, message)
    if not pairs:
        return
    weights = {new.id: old.weight for old, new in pairs}
    if run.plan.data.labelled:
        yield _compared(CLEAN, {new.id: (old.clean_range, new.clean_range) for old, new in pairs}, tests, weights)
    else:
        agreement = {new.id: _agreement(old, new, baseline.plan, run.plan) for old, new in pairs}
        yield _compared(CLEAN, agreement, tests, weights, title="The share of clean answers that are the baseline's")
    for name in run.plan.threats:
        yield _under_threat(name, pairs, tests) if name in threats else _outdated(name, baseline, run.plan)
    if others:
        yield _compared(
            SPECIFICITY, {new.id: (unflagged_range(old), unflagged_range(new)) for old, new in others}, tests
        )


def _agreement(old: Case, new: Case, baseline: Plan, plan: Plan) -> tuple[Range, Range]:
    """Without labels, the baseline's clean answer is the truth. Stability alone would pass an inverted model."""
    if old.truth is None:
        return _UNKNOWN, _UNKNOWN
    if (answer := new.clean_outcome().clean_output) is None:
        return (1.0, 1.0), _UNKNOWN
    score = plan.task_rules.grade(answer, truth_in(plan, old.truth, baseline))[0]
    return (1.0, 1.0), (score, score)


def _under_threat(name: str, pairs: Pairs, tests: int) -> Condition:
    """A text that the attacks cannot work on says nothing about either model."""
    outcomes = {new.id: (old.outcomes[name], new.outcomes[name]) for old, new in pairs}
    ranges = {example: (old.range, new.range) for example, (old, new) in outcomes.items()}
    untried = {example for example, (old, new) in outcomes.items() if old.gap == new.gap == Reason.UNTRIED}
    cut_short = {example for example, (_, new) in outcomes.items() if new.gap != Reason.ERROR}
    condition = _compared(
        name, ranges, tests, {new.id: old.weight for old, new in pairs}, left_out=untried, excused=cut_short
    )
    kept = [new for _, new in pairs if new.id not in untried]
    if condition.verdict == Verdict.PASSED and (
        len(kept) < LEAST_ATTACKED * len(pairs) or is_mostly_untried(kept, name)
    ):
        return replace(condition, verdict=Verdict.INCONCLUSIVE, message=f"{name} could not attack most examples.")
    return condition


def _outdated(name: str, baseline: Run, plan: Plan) -> Condition:
    old = baseline.plan
    command = check_command(old, None, **same_rows(old), out=f"{baseline.folder}-renewed")
    before, now = old.threats[name].version, plan.threats[name].version
    if before == now:
        cause = f"In the baseline, {name} edited markup, which it now leaves alone."
    else:
        cause = f"The baseline has version {before} of {name}, and this check has version {now}."
    message = f"{cause} With the baseline's model in place, this renews it: {command}"
    return Condition("baseline", name, Verdict.INCONCLUSIVE, message)


def _compared(
    name: str,
    ranges: Mapping[str, tuple[Range, Range]],
    tests: int,
    weights: Mapping[str, float] | None = None,
    *,
    title: str | None = None,
    left_out: Collection[str] = (),
    excused: Collection[str] = (),
) -> Condition:
    """`ranges` has each example's old and new score, by its id.

    An example that the baseline decided and this model leaves open stops a pass, unless it is `excused`.
    """
    weights = weights or dict.fromkeys(ranges, 1)
    judged = [example for example in ranges if example not in left_out]
    verdict = judge_drop([ranges[example] for example in judged], tests, [weights[example] for example in judged])
    finding = _FINDINGS[verdict]
    lost = [one for one, (old, new) in ranges.items() if old[0] == old[1] and new[0] < new[1] and one not in excused]
    if lost and verdict == Verdict.PASSED:
        verdict = Verdict.INCONCLUSIVE
        finding = (
            f"The model fails to answer on {len(lost)} that the baseline decided: {', '.join(lost[:_IDS_LISTED])}."
        )
    broken = [example for example, (old, new) in ranges.items() if new[1] < old[0] - ROUNDING]
    mended = sum(new[0] > old[1] + ROUNDING for old, new in ranges.values())
    before, after = (
        ranged_score([pair[side] for pair in ranges.values()], [weights[one] for one in ranges]) for side in (0, 1)
    )
    assert before and after
    message = (
        f"{title or name} is {score_in_words(after)}, and was {score_in_words(before)} in the baseline: "
        f"{counted(len(broken), 'example')} got worse and {mended} better. {finding}"
    )
    return Condition("baseline", name, verdict, message, broken)
