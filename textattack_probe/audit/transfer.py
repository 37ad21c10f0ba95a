"""Replays a run's adversarial texts on another model."""

from collections import defaultdict

from textattack_probe.audit.answering import answer, grade
from textattack_probe.audit.comparing import CLEAN
from textattack_probe.audit.intervals import Estimate, mean_score
from textattack_probe.audit.store import Run
from textattack_probe.errors import ProbeError
from textattack_probe.labels import match_label, match_labels, real_classes
from textattack_probe.victims.base import Victim
from textattack_probe.victims.classifier import CallableClassifier, Classifier


def replay(run: Run, victim: Victim) -> dict[str, Estimate | None]:
    """The victim's clean score, and for each attack its score by the worse of the clean and the stored text."""
    classes = _classes(run, victim) if isinstance(victim, Classifier) else None
    clean: dict[str, float] = {}
    attacked: dict[str, list[float]] = defaultdict(list)
    for result in run.results():
        if result.status == "error":
            continue
        truth = classes[result.truth] if classes else result.truth
        if result.id not in clean:
            clean[result.id] = grade(answer(victim, result.original), truth)[0]
        score = clean[result.id]
        if score and result.perturbed != result.original:
            score = min(score, grade(answer(victim, result.perturbed), truth)[0])
        attacked[result.attack].append(score)
    return {CLEAN: mean_score(list(clean.values()))} | {spec: mean_score(attacked[spec]) for spec in run.plan.attacks}


def _classes(run: Run, victim: Classifier) -> list[int]:
    """The victim's number for each of the run's classes: by name, or by order where either side has no names."""
    ours = real_classes(run.plan.labels or [])
    if isinstance(victim, CallableClassifier) and victim.labels is None:
        victim.labels = ours
    theirs = real_classes(victim.labels or ours)
    unnamed = all(match_label(name, ["a"] * len(theirs)) == n for n, name in enumerate(theirs))
    if unnamed and len(ours) == len(theirs):
        return list(range(len(ours)))
    try:
        return match_labels(ours, theirs)
    except ProbeError:
        raise ProbeError(
            f"{run.folder} has the classes {', '.join(ours)}, and the model has {', '.join(theirs)}. "
            "List the run's classes in the model's order with --labels."
        ) from None
