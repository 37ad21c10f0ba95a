"""Reasons to distrust an audit's figures."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from textattack_probe.audit.outcomes import Case
from textattack_probe.audit.records import Plan
from textattack_probe.labels import real_classes
from textattack_probe.utils.counting import counted

_SMALL_SAMPLE = 100
_LOW_COVERAGE = 0.8


def cautions(plan: Plan, cases: Sequence[Case]) -> Iterator[str]:
    count = len(cases)
    if count < plan.examples:
        yield f"The run is unfinished: {count} of {plan.examples} examples. Run the same command again to go on."
    if plan.labels:
        yield from _about_classes(real_classes(plan.labels), cases)
    if errors := sum(any(outcome.status == "error" for outcome in case.outcomes) for case in cases):
        yield f"{errors} of {count} examples ended in an error. They count as not robust, and not as successes."
    replayable = any(options.get("goal") != "force" for options in plan.attacks.values())
    if plan.defended and replayable and (waiting := sum(not case.replays for case in cases)):
        yield f"The undefended model's attacks have not been replayed on {waiting} of {count} examples."
    if missed := sum(case.worst < min(outcome.worst for outcome in case.outcomes) for case in cases):
        yield (
            f"Replayed texts did more harm than any adaptive attack on {counted(missed, 'example')}. "
            "The worst case counts them."
        )
    if plan.randomised:
        yield (
            "The model is randomised: it gave different answers to the same text. A success may be luck, a failure "
            "may hide a weakness, and the results will not repeat."
        )
    if count < _SMALL_SAMPLE:
        yield (
            f"Small sample: with {counted(count, 'example')} the intervals are wide. Decide on {_SMALL_SAMPLE} or more."
        )
    if truncated := sum(case.truncated for case in cases):
        yield f"{truncated} of {count} texts were truncated to the model's window. It never saw their ends."
    for place, (spec, options) in enumerate(plan.attacks.items()):
        attacked = [case.outcomes[place] for case in cases if case.outcomes[place].status in ("succeeded", "failed")]
        for limit, flag in (("time", "--max-seconds"), ("queries", "--max-queries")):
            if stopped := sum(outcome.limit == limit for outcome in attacked):
                yield (
                    f"{spec} ran out of {limit} on {counted(stopped, 'example')}, which the score counts as robust. "
                    f"A higher {flag} may break them."
                )
        if (covered := sum(outcome.covered for outcome in attacked)) < _LOW_COVERAGE * len(attacked):
            untried = len(attacked) - covered
            yield f"{spec} had nothing to try on {untried} of {len(attacked)} examples. They keep their clean score."
        if plan.labels and not options.get("preserve_meaning"):
            yield f"{spec} ran without the meaning guard, so some of its successes may have changed the true label."


def _about_classes(labels: Sequence[str], cases: Sequence[Case]) -> Iterator[str]:
    accuracy = sum(case.clean for case in cases) / len(cases)
    confusion = np.zeros((len(labels), len(labels)))
    for truth, predicted in (case.confusion for case in cases if case.confusion):
        if predicted < len(labels):
            confusion[truth, predicted] += 1
    truths, predictions = linear_sum_assignment(confusion + np.eye(len(labels)) / 1000, maximize=True)
    remapped = confusion[truths, predictions].sum() / len(cases)
    if remapped >= accuracy + 0.2 and len(cases) >= 5:
        moves = [f"{labels[t]} as {labels[p]}" for t, p in zip(truths, predictions, strict=True) if t != p]
        yield (
            f"The labels may be mapped the wrong way: clean accuracy is {accuracy:.0%}, and would be {remapped:.0%} "
            f"reading {', '.join(moves[:6])}. List the data's labels in the model's class order with --labels."
        )
    name, most = min(Counter(case.group for case in cases).items(), key=lambda pair: (-pair[1], pair[0]))
    majority = most / len(cases)
    no_better = f"is no better than always answering the majority class, {name} ({majority:.0%})."
    if accuracy <= majority:
        yield f"Clean accuracy, {accuracy:.0%}, {no_better}"
    elif (robust := sum(case.worst for case in cases) / len(cases)) <= majority:
        yield f"Under attack, {robust:.0%} {no_better}"
