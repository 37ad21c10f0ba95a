"""The wrappers whose work is done by a layer of `runtime/`, so that the code that is checked is the code that ships."""

from collections.abc import Sequence
from typing import TypeVar

import torch

from textattack_probe.defenses.base import Defense
from textattack_probe.defenses.decision import Decision
from textattack_probe.defenses.kind import Materials
from textattack_probe.defenses.memory import recall
from textattack_probe.errors import ProbeError
from textattack_probe.options import DefendOptions
from textattack_probe.runs.formats import Fields
from textattack_probe.runtime.layers import Layer, Model, Rows
from textattack_probe.runtime.views import ViewLayer
from textattack_probe.victims.base import ModelInput, Victim
from textattack_probe.victims.classifier import Classifier
from textattack_probe.victims.probabilities import under_a_threshold

Views = TypeVar("Views", bound=ViewLayer)


class LayerDefense(Defense):
    """A classifier behind one layer."""

    def __init__(self, model_wrapper: object, layer: Layer) -> None:
        super().__init__(model_wrapper)
        self.layer, self.is_calibrated = layer, isinstance(layer, ViewLayer)

    def __call__(self, text_input_list: Sequence[ModelInput]) -> torch.Tensor:
        if not text_input_list:
            return torch.empty(0, len(self.labels or ()), dtype=torch.float64)
        return torch.from_numpy(self.layer.scores(as_model(self.inner), text_input_list))

    def settings(self) -> Fields:
        return dict(self.layer.entry)


def as_model(classifier: Classifier) -> Model:
    """Return the classifier as a layer sees it."""

    def predict(inputs: Sequence[ModelInput]) -> Rows:
        rows = recall(classifier, inputs)
        # A model that answers with a class number gives no column for the classes above it.
        missing = max(len(classifier.labels or ()) - rows.shape[1], 0)
        return torch.nn.functional.pad(rows, (0, missing)).numpy(force=True)

    return Model(predict, classifier.multi_label)


def as_detector(victim: Victim, kind: str) -> Decision:
    """Return the victim, or refuse it if views cannot defend it."""
    if not (isinstance(victim, Decision) and victim.detect is not None):
        raise ProbeError(f"{kind} defends a detector. Name the class that it flags with --detect.")
    if victim.abstain_class is not None:
        raise ProbeError(f"{kind} cannot wrap a model that abstains. Add it first, and the other defense after it.")
    return victim


def detector_entry(kind: str, detector: Decision) -> Fields:
    """Return what the entry of every `ViewLayer` has, before it is calibrated. A wheel reports the threshold."""
    assert detector.detect is not None
    threshold = detector.thresholds.get(detector.detect)
    entry = {"kind": kind, "detect": detector.detect, "penalties": {}}
    return entry | {"has_threshold": threshold is not None, "threshold": threshold}


def calibrated(layer: Views, detector: Decision, options: DefendOptions, materials: Materials) -> Views:
    """Return the layer, calibrated around `detector.inner` on the harmless rows that are held apart."""
    harmless = [row.model_input for row in materials.held]
    extra, threshold = options.extra_false_alarms or 0.0, detector.thresholds.get(layer.detect)
    if extra and extra * len(harmless) < 1:
        materials.warn(f"{len(harmless)} harmless rows are too few to hold the extra false alarms to {extra:.1%}.")
    if options.calibrate_on is None:
        materials.warn(
            "If the model was trained on these rows, it will raise more false alarms on new texts than "
            "--extra-false-alarms. Give unseen rows with --calibrate-on."
        )
    with under_a_threshold(threshold or 0):
        if all(detector([example])[0].argmax() == 1 for example in harmless):
            raise ProbeError("There is nothing to calibrate on: the model lets none of the harmless texts through.")
        return layer.calibrated(as_model(detector.inner), harmless, threshold, extra)
