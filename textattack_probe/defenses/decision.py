"""The rule by which a deployed model's scores become its answer: thresholds, and the one class that it is there for."""

import math
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import torch

from textattack_probe.defenses.base import Defense, layers_of
from textattack_probe.errors import ProbeError
from textattack_probe.text.labels import ABSTAIN, real_classes
from textattack_probe.utils.validation import by_name
from textattack_probe.victims.base import ModelInput, Victim
from textattack_probe.victims.classifier import Classifier, Objective, Trace
from textattack_probe.victims.local.estimators import EstimatorClassifier, under_a_threshold

_TINY = 1e-300
# It puts a score that equals its threshold on the side of the label, whatever the logarithms round to.
_NUDGE = 1e-9


class Decision(Defense):
    """Rescales the scores so that the usual rule gives the deployed answer: the greatest, or each label from 0.5 up.

    With `detect`, it is a model of two classes: that one is not flagged, or it is.

    Args:
        thresholds: By class number, the probability from which that class is given.
    """

    def __init__(self, victim: Classifier, thresholds: Mapping[int, float], detect: int | None) -> None:
        super().__init__(victim)
        self.thresholds, self.detect, self.origin, self.notices = (
            dict(thresholds),
            detect,
            victim.origin,
            victim.notices,
        )
        self.narrows_inputs = victim.narrows_inputs
        if detect is not None:
            name = (victim.labels or [])[detect]
            self.labels = [f"not {name}", name, *[ABSTAIN] * (victim.abstain_class is not None)]
            self.multi_label = False

    def __call__(self, text_input_list: Sequence[ModelInput]) -> torch.Tensor:
        with under_a_threshold(min(self.thresholds.values(), default=0)):
            rows = self.inner(text_input_list)
        rows = torch.nn.functional.pad(rows, (0, len(self.inner.labels or ()) - rows.shape[1]))
        real = rows[:, : self.inner.abstain_class]
        logits = real.clamp(min=_TINY).log()
        if self.inner.multi_label:
            logits -= (1 - real).clamp(min=_TINY).log()
        logits = self._moved(logits)
        scores = logits.sigmoid() if self.multi_label else logits.softmax(1)
        scores[scores < math.sqrt(_TINY)] = 0  # A model that gives only labels must still be seen to.
        if self.inner.abstain_class is None:
            return scores
        # An abstention keeps its lead over the best class.
        lead = rows[:, -1:] / real.amax(1, keepdim=True).clamp(min=_TINY)
        scores = torch.cat([scores, lead * scores.amax(1, keepdim=True)], 1)
        return scores / scores.sum(1, keepdim=True)

    def _moved(self, logits: torch.Tensor) -> torch.Tensor:
        shifts = {number: math.log(p / (1 - p)) - _NUDGE for number, p in self.thresholds.items()}
        if self.inner.multi_label:
            moved = logits - logits.new_tensor([shifts.get(number, -_NUDGE) for number in range(logits.shape[1])])
            return moved if self.detect is None else torch.nn.functional.pad(moved[:, self.detect, None], (1, 0))
        number = next(iter(shifts), self.detect or 0)
        before, own, after = logits[:, :number], logits[:, number, None], logits[:, number + 1 :]
        others = torch.cat([before, after], 1)
        best = others.amax(1, keepdim=True)
        if shifts:
            own = best + own - others.logsumexp(1, keepdim=True) - shifts[number]
        else:  # A tie goes to the first class.
            own = own + _NUDGE * (logits.argmax(1, keepdim=True) == number)
        return torch.cat([before, own, after] if self.detect is None else [best, own], 1)

    def trace(
        self, columns: Mapping[str, str], objective: Objective | None = None, scales: Sequence[float] = (1.0,)
    ) -> Trace:
        return self.inner.trace(columns, objective and (lambda logits: objective(self._moved(logits))), scales)

    def cache_keys(self, inputs: Sequence[ModelInput]) -> list[Hashable]:
        return self.inner.cache_keys(inputs)

    def settings(self) -> dict[str, Any]:
        return {"kind": "decision", "thresholds": self.thresholds, "detect": self.detect}

    @property
    def named_thresholds(self) -> dict[str, float]:
        return {(self.inner.labels or [])[number]: threshold for number, threshold in sorted(self.thresholds.items())}


def without_decision(victim: Victim) -> Victim:
    return victim.inner if isinstance(victim, Decision) else victim


def has_own_threshold(victim: Victim) -> bool:
    """Whether it was loaded with a threshold, or is a scikit-learn estimator that holds one."""
    core, layers = layers_of(victim)
    if any(isinstance(layer, Decision) and layer.thresholds for layer in layers):
        return True
    get_params = getattr(core.model, "get_params", dict)
    parts = [core.model, *get_params().values()] if isinstance(core, EstimatorClassifier) else []
    return any(type(part).__name__ in ("FixedThresholdClassifier", "TunedThresholdClassifierCV") for part in parts)


def decided(victim: Victim, threshold: Any = None, detect: str | int | None = None) -> Victim:
    """The victim under `threshold`: a number, `LABEL=P`, a mapping, or a list of those. It keeps its own otherwise."""
    given = {name: _probability(value) for name, value in by_name(threshold).items()}
    if not given and detect is None:
        return victim
    earlier, victim = victim.thresholds if isinstance(victim, Decision) else {}, without_decision(victim)
    if not isinstance(victim, Classifier):
        raise ProbeError("--threshold and --detect are for classifiers, and this model is none.")
    if victim.labels is None:
        raise ProbeError("A threshold needs the model's classes. List them in order with labels=[...].")
    core = layers_of(victim)[0]
    if given and isinstance(core, EstimatorClassifier) and not core.has_probabilities:
        raise ProbeError("A threshold is a probability, and this estimator has no predict_proba.")
    detected = None if detect is None else _class_of(victim, detect, "--detect")
    thresholds = dict.fromkeys(_meant_by_a_number(victim, detected), given[None]) if None in given else {}
    thresholds |= {_class_of(victim, name, "--threshold"): value for name, value in given.items() if name is not None}
    thresholds = thresholds or earlier
    if not victim.multi_label and len({*thresholds, detected} - {None}) > 1:
        raise ProbeError("A model that gives one class takes a threshold for one class, the one that --detect names.")
    return Decision(victim, thresholds, detected)


def _probability(value: Any) -> float:
    try:
        number = float(value)
    except (TypeError, ValueError):
        number = 0
    if not 0 < number < 1:
        raise ProbeError(f"--threshold must be a probability above 0 and below 1, not {value}.")
    return number


def _meant_by_a_number(victim: Classifier, detected: int | None) -> list[int]:
    classes = real_classes(victim.labels or [])
    if detected is not None:
        return [detected]
    if victim.multi_label:
        return list(range(len(classes)))
    if len(classes) > 2:
        raise ProbeError(f"Say which class the threshold is for, with --detect or as in --threshold {classes[-1]}=0.3.")
    return [1]


def _class_of(victim: Classifier, name: str | int, flag: str) -> int:
    if (number := victim.class_named(name)) is None:
        known = ", ".join(real_classes(victim.labels or [])[:30])
        raise ProbeError(f"{flag} names {name!r}, and the model's classes are: {known}. --labels can rename them.")
    return number
