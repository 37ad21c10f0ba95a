"""Replays a run's adversarial texts on another model."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from statistics import fmean
from typing import Any

from textattack_probe.defenses.decision import decided, has_own_threshold
from textattack_probe.engine import preflight
from textattack_probe.engine.inference import answer
from textattack_probe.engine.serving import check_usable
from textattack_probe.errors import ProbeError, describe_error
from textattack_probe.metrics.false_alarms import unflagged_range
from textattack_probe.metrics.intervals import Score, ranged_score
from textattack_probe.metrics.outcomes import tally_results, weights_of
from textattack_probe.runs.plan import CLEAN, SPECIFICITY, Plan
from textattack_probe.runs.records import Reason, Result, State, Status
from textattack_probe.runs.store import Run
from textattack_probe.task_victims import victims_of
from textattack_probe.tasks.base import Output
from textattack_probe.tasks.classification.classes import name_classes
from textattack_probe.tasks.names import MULTI_LABEL
from textattack_probe.text.answers import worst_case
from textattack_probe.text.labels import are_unnamed, match_labels, real_classes
from textattack_probe.text.spans import Columns
from textattack_probe.victims.base import Victim, model_input
from textattack_probe.victims.classifier import Classifier


def transfer_scores(run: Run, victim: Victim, threshold: object = None) -> dict[str, Score | None]:
    """The victim's scores on the run's texts, over the same examples and by the same rules as the run's own.

    It gets the run's `--threshold`, unless it has its own or another is given.
    """
    classes, decision = [], run.plan.decision
    texts = dict.fromkeys(model_input(result.original) for result in islice(run.results(), 10 * preflight.ROWS))
    preflight.settle(victim, list(texts), run.plan.limits.max_seconds)
    if isinstance(victim, Classifier):
        classes = _classes(run, victim)
        if not decision.detect and victim.multi_label != (run.plan.task == MULTI_LABEL):
            raise ProbeError(f"Only one of {run.folder} and the model is multi-label, so their answers do not compare.")
        # The run's names for the classes, in the victim's own.
        names = {ours: (victim.labels or [])[n] for ours, n in zip(decision.classes or (), classes, strict=False)}
        if not threshold and "threshold" in run.plan.options and not has_own_threshold(victim):
            threshold = {names[name]: value for name, value in decision.thresholds.items()}
        victim = decided(victim, threshold, names[decision.detect] if decision.detect else None)
    else:
        victim = victims_of(run.plan.task).as_planned(victim, run.plan, None)
    labels = victim.labels if isinstance(victim, Classifier) else None
    plan = replace(run.plan, decision=replace(run.plan.decision, labels=labels))

    def in_its_classes(truth: Any) -> Any:
        if not classes or run.plan.decision.detect or not run.plan.data.labelled:
            return truth
        return sorted(classes[member] for member in truth) if isinstance(truth, list) else classes[truth]

    def replayed() -> Iterator[Result]:
        for found in run.results():
            result = replay(found, in_its_classes(found.truth), victim, plan)
            # Where the search was cut short, there may be a text that we do not have.
            if result.error or found.state != State.UNDECIDED:
                yield result
            else:
                yield replace(result, gap=found.gap, limit=found.limit, error=found.error)

    cases = tally_results(plan, replayed()).cases
    weights = weights_of(cases)
    scores = {name: ranged_score([case.outcomes[name].range for case in cases], weights) for name in plan.threats}
    if plan.data.labelled:
        scores = {CLEAN: ranged_score([case.clean_range for case in cases], weights), **scores}
    if others := run.others():
        answers = tally_results(others.plan, (replay(one, one.truth, victim, plan) for one in others.results()))
        scores[SPECIFICITY] = ranged_score(list(map(unflagged_range, answers.cases)))
    return scores


def replay(found: Result, truth: object, victim: Victim, plan: Plan) -> Result:
    """A stored result's texts, as another model answers them."""
    task = plan.task_rules
    blank = Result(found.id, found.threat, found.attack, "error", found.original, found.perturbed, truth, found.group)
    blank = replace(blank, covered=True)
    texts = [variant.perturbed for variant in found.variants] or [found.perturbed]
    try:
        before = answer(victim, found.original, plan)
        truth = truth if plan.data.labelled else task.truth_from(before)
        clean_score, clean_exact = task.grade(before, truth)
        blank = replace(blank, truth=truth, clean_output=before, clean_score=clean_score, clean_exact=clean_exact)
        truth = task.at_stake(truth, before)
        outputs = [before if text == found.original else answer(victim, text, plan) for text in texts]
    except Exception as error:  # The user's function may raise anything.
        check_usable(victim)
        return replace(blank, error=describe_error(error), gap=Reason.after(error))

    def harm(pair: tuple[Columns, Output]) -> tuple[bool, float, float]:
        score, exact = task.grade(pair[1], truth)
        return task.is_wrong(pair[1], truth, found.original, pair[0]) and pair[1] != plan.abstain_class, -score, -exact

    text, after = max(zip(texts, outputs, strict=True), key=harm)
    score, exact = task.grade(after, truth)
    status: Status = "succeeded" if harm((text, after))[0] else "failed"
    if task.is_wrong(before, truth, found.original, found.original):
        status = "skipped"
    if found.variants:
        score = fmean(worst_case(clean_score, task.grade(output, truth)[0]) for output in outputs)
    return replace(blank, status=status, output=after, score=score, exact=exact)


def _classes(run: Run, victim: Classifier) -> list[int]:
    """The victim's number for each of the run's classes: by name, or by order where either side has no names."""
    ours = real_classes(run.plan.decision.classes or [])
    name_classes(victim, ours)
    theirs = real_classes(victim.labels or ours)
    if are_unnamed(theirs) and len(ours) == len(theirs):
        return list(range(len(ours)))
    try:
        return match_labels(ours, theirs)
    except ProbeError:
        raise ProbeError(
            f"{run.folder} has the classes {', '.join(ours)}, and the model has {', '.join(theirs)}. "
            "List the run's classes in the model's order with --labels."
        ) from None
