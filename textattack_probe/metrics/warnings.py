"""Reasons to distrust a run's figures."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean, median

import numpy as np
from scipy.optimize import linear_sum_assignment

from textattack_probe.metrics.defended import awaits_replays
from textattack_probe.metrics.intervals import Score
from textattack_probe.metrics.outcomes import Case, Tally
from textattack_probe.runs.plan import Plan
from textattack_probe.runs.records import Reason
from textattack_probe.runs.store import Run
from textattack_probe.tasks.names import CLASSIFICATION, CONTAINS
from textattack_probe.text.labels import real_classes
from textattack_probe.utils.counting import counted

_SMALL_SAMPLE = 100
_LOW_COVERAGE = 0.8
_LONG_REPLY = 40
_MANY_FALSE_ALARMS = 0.2
_RARE_CLASS = 0.2
# The share of the breaks that a later, blinder search may add before the gradients look misleading.
_BLIND_SHARE = 0.1
_GAPS = {
    Reason.ERROR: "ended in an error on {}. Run the same command again to retry",
    Reason.TIME: "ran out of time on {}. Raise --max-seconds",
    Reason.QUERIES: "ran out of queries on {}. Raise --max-queries",
    Reason.REQUESTS: "reached --max-requests on {}. Run the same command again to go on",
    Reason.UNCONFIRMED: "found a wrong answer on {} that the model did not repeat",
    Reason.UNTRIED: "had nothing to try on {}",
    Reason.IGNORED: "changed only what the model ignores on {}",
    Reason.DOUBTED: "was not tried on {}, because of the doubt about the model",
    Reason.REJECTED: "had its text rejected in the review on {}",
}


def run_warnings(run: Run, counts: Tally, false_alarms: Score | None, *, has_gate: bool) -> Iterator[str]:
    plan, cases = run.plan, counts.cases
    yield from plan.notices
    if run.review:
        yield run.review.notice
    yield from _about_the_sample(plan, cases, counts.examples, has_gate=has_gate)
    yield from _about_the_majority(plan, cases)
    if waiting := awaits_replays(run, cases):
        yield f"The undefended model's attacks have not been replayed on {waiting} of {len(cases)} examples."
    if missed := sum(case.range[1] < min(outcome.range[1] for outcome in case.outcomes.values()) for case in cases):
        yield (
            f"Replayed texts did more harm than any adaptive attack on {counted(missed, 'example')}. "
            "The worst case counts them."
        )
    if plan.decision.detect:
        yield from _about_false_alarms(false_alarms)
    yield from dict.fromkeys(caveat for threat in plan.threats.values() for caveat in threat.caveats)
    if plan.model.labels_only:
        yield "The model gives labels without scores, so the searches are partly blind. They find more with scores."
    if plan.model.labels_only and plan.decision.thresholds:
        yield "The threshold has no effect on a model that gives no scores."
    for name, threat in plan.threats.items():
        winners = Counter(case.outcomes[name].attack for case in cases if case.outcomes[name].status == "succeeded")
        blind = sum(winners[attack] for attack in threat.blind_attacks)
        if plan.model.white_box and blind > max(1, _BLIND_SHARE * winners.total()):
            yield (
                f"{name}: a black-box or random search broke {counted(blind, 'example')} that the gradient search "
                f"had missed, of {winners.total()}. The gradients mislead, so a stronger attack may lower this score."
            )


def _about_false_alarms(rate: Score | None) -> Iterator[str]:
    trivial = "A detector that flags everything has full recall under any attack."
    if not rate:
        yield f"The data has no rows of another class, so the false-alarm rate is unknown. {trivial}"
    elif rate.undecided:
        yield f"{rate.undecided} of the {rate.count} other rows have no answer. Run the same command again to retry."
    if rate and rate.value >= _MANY_FALSE_ALARMS:
        yield f"It flags {rate.value:.0%} of the other rows. {trivial}"


def _about_the_sample(plan: Plan, cases: Sequence[Case], finished: int, *, has_gate: bool) -> Iterator[str]:
    count, size = len(cases), plan.sample.examples
    if finished < size and has_gate:
        yield (
            f"The gate was decided after {count} of {size} examples. Scores at such a stop lean towards its "
            "verdict. For the full ones, run the same command without --stop-early."
        )
    elif finished < size:
        yield f"The run is unfinished: {count} of {size} examples. Run the same command again to go on."
    if plan.labels and plan.data.labelled and plan.task == CLASSIFICATION:
        yield from _about_the_mapping(real_classes(plan.labels), cases)
        yield from _about_a_rare_class(real_classes(plan.labels), cases)
    for name in plan.threats:
        yield from _about_gaps(name, cases)
    if plan.model.randomised:
        yield (
            "The model is randomised: it gave different answers to the same text. A success may be luck, a failure "
            "may hide a weakness, and the results will not repeat."
        )
    if count < _SMALL_SAMPLE:
        yield (
            f"Small sample: with {counted(count, 'example')} the intervals are wide. Decide on {_SMALL_SAMPLE} or more."
        )
    if plan.task_rules.reader_score == CONTAINS:
        yield from _about_long_replies(cases)
    if truncated := sum(case.truncated for case in cases):
        yield f"{truncated} of {count} texts were truncated to the model's window. It never saw their ends."


def _about_long_replies(cases: Sequence[Case]) -> Iterator[str]:
    replies = [outcome.output for case in cases for outcome in case.outcomes.values() if outcome.range[1]]
    if replies and (words := median(len(str(reply).split()) for reply in replies)) > _LONG_REPLY:
        yield (
            f"The replies that count as right have {words:.0f} words at the median. One that repeats the passage "
            "contains the answer too, so read some."
        )


def _about_gaps(name: str, cases: Sequence[Case]) -> Iterator[str]:
    outcomes = [case.outcomes[name] for case in cases]
    gaps = Counter(outcome.gap for outcome in outcomes if outcome.range[1] or outcome.abstained)
    for gap, sentence in _GAPS.items():
        if gaps[gap]:
            yield f"{name} {sentence.format(f'{gaps[gap]} of {len(cases)} examples, which are undecided')}."
    attacked = [outcome for outcome in outcomes if outcome.was_attacked and not outcome.gap]
    if (covered := sum(outcome.covered for outcome in attacked)) < _LOW_COVERAGE * len(attacked):
        untried = len(attacked) - covered
        yield f"{name} had nothing to try on {untried} of {len(attacked)} examples. They keep their clean score."


def _about_the_mapping(labels: Sequence[str], cases: Sequence[Case]) -> Iterator[str]:
    accuracy = fmean(case.clean for case in cases)
    confusion = np.zeros((len(labels), len(labels)))
    for case in cases:
        predicted = case.clean_outcome().clean_output
        if isinstance(case.truth, int) and isinstance(predicted, int) and predicted < len(labels):
            confusion[case.truth, predicted] += 1
    truths, predictions = linear_sum_assignment(confusion + np.eye(len(labels)) / 1000, maximize=True)
    remapped = confusion[truths, predictions].sum() / len(cases)
    # With about one row a class, some order fits any model's mistakes.
    if remapped >= accuracy + 0.2 and len(cases) >= max(5, 2 * len(labels)):
        moves = [f"{labels[t]} as {labels[p]}" for t, p in zip(truths, predictions, strict=True) if t != p]
        yield (
            f"The labels may be mapped the wrong way: clean accuracy is {accuracy:.0%}, and would be {remapped:.0%} "
            f"reading {', '.join(moves[:6])}. List the data's labels in the model's class order with --labels."
        )


def _about_a_rare_class(labels: Sequence[str], cases: Sequence[Case]) -> Iterator[str]:
    """A filter's harmless rows are most of its data and hard to break, so they hide how easily it is evaded."""
    sizes = Counter(case.group for case in cases)
    rarest = min(labels, key=sizes.__getitem__)
    if len(labels) == 2 and len(cases) >= 1 / _RARE_CLASS and sizes[rarest] < _RARE_CLASS * len(cases):
        yield (
            f"The class {rarest} has {sizes[rarest]} of the {len(cases)} examples, so the scores say little about it. "
            f"If the model is a filter for it, check it with --detect {shlex.quote(rarest)}."
        )


def _about_the_majority(plan: Plan, cases: Sequence[Case]) -> Iterator[str]:
    sizes = Counter(case.group for case in cases)
    if not (plan.labels and plan.data.labelled) or len(sizes) == 1:
        return
    name, most = min(sizes.items(), key=lambda pair: (-pair[1], pair[0]))
    accuracy, majority = fmean(case.clean_range[1] for case in cases), most / len(cases)
    no_better = f"is no better than always answering the majority class, {name} ({majority:.0%})."
    if accuracy <= majority:
        yield f"Clean accuracy, {accuracy:.0%}, {no_better}"
    elif plan.is_audit and (attacked := fmean(case.range[1] for case in cases)) <= majority:
        yield f"The worst case, {attacked:.0%}, {no_better}"
