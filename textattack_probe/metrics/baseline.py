"""The gate's conditions against an earlier check of the same rows."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from textattack_probe.errors import ProbeError
from textattack_probe.metrics.comparison import comparable, detect_alike, paired, paired_others, ranges_of
from textattack_probe.metrics.false_alarms import unflagged_range
from textattack_probe.metrics.gate import LEAST_ATTACKED, ROUNDING, Condition, is_mostly_untried, score_in_words
from textattack_probe.metrics.intervals import ranged_score
from textattack_probe.metrics.outcomes import Case, tally
from textattack_probe.metrics.regression import Verdict, judge_drop
from textattack_probe.runs.identity import in_words
from textattack_probe.runs.plan import CLEAN, SPECIFICITY, Plan
from textattack_probe.runs.records import OTHERS, Range, Reason
from textattack_probe.runs.store import Run
from textattack_probe.utils.counting import counted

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
    if any(len(tally(part).cases) < part.plan.sample.examples for part in filter(None, (run, run.others()))):
        raise ProbeError(f"The baseline {folder} is unfinished. Run its command again to finish it.")
    return run


def check_comparable(baseline: Run, plan: Plan) -> None:
    """Refuse a baseline whose scores mean something else. Its model and its limits may differ."""
    old, again = baseline.plan, "Check the baseline's model again"
    if missing := [name for name in plan.threats if name not in old.threats]:
        raise ProbeError(f"The baseline {baseline.folder} has no score for {missing[0]}. {again}, with that threat.")
    differences = [one for one in old.identity.diff(plan.identity) if one.part in ("options", "threats")]
    if differences:
        raise ProbeError(f"The baseline {baseline.folder} differs in {in_words(differences)}. {again}.")
    if not detect_alike(old, plan):
        raise ProbeError(
            f"The baseline {baseline.folder} detects {old.decision.detect}, not {plan.decision.detect}. {again}."
        )


def baseline_conditions(baseline: Run, run: Run) -> Iterator[Condition]:
    pairs, others = paired(baseline, run), paired_others(baseline, run)
    rows = run.plan.score_names
    tests = len(rows) + bool(others)
    for name in (row for row in rows if row in comparable(baseline.plan, run.plan)):
        ranges = {new.id: (ranges_of(old, baseline.plan)[name], ranges_of(new, run.plan)[name]) for old, new in pairs}
        kept = [new for old, new in pairs if not _is_out_of_reach(name, old, new)]
        verdict = judge_drop([ranges[case.id] for case in kept], tests)
        untried = len(kept) < LEAST_ATTACKED * len(pairs) or is_mostly_untried(kept, name)
        yield _compared(name, ranges, Verdict.INCONCLUSIVE if verdict == Verdict.PASSED and untried else verdict)
    if others:
        ranges = {new.id: (unflagged_range(old), unflagged_range(new)) for old, new in others}
        yield _compared(SPECIFICITY, ranges, judge_drop(list(ranges.values()), tests))


def _compared(name: str, ranges: Mapping[str, tuple[Range, Range]], verdict: Verdict) -> Condition:
    """`ranges` has each example's old and new score, by its id."""
    broken = [example for example, (old, new) in ranges.items() if new[1] < old[0] - ROUNDING]
    mended = sum(new[0] > old[1] + ROUNDING for old, new in ranges.values())
    before, after = (ranged_score([pair[side] for pair in ranges.values()]) for side in (0, 1))
    assert before and after
    message = (
        f"{name} is {score_in_words(after)}, and was {score_in_words(before)} in the baseline: "
        f"{counted(len(broken), 'example')} got worse and {mended} better. {_FINDINGS[verdict]}"
    )
    return Condition("baseline", name, verdict, message, broken)


def _is_out_of_reach(name: str, *cases: Case) -> bool:
    """A text that the attacks cannot work on says nothing about either model."""
    return name != CLEAN and all(case.outcomes[name].gap == Reason.UNTRIED for case in cases)
