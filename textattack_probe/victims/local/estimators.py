"""scikit-learn's estimators and pipelines, SetFit, a `CrossEncoder`, and any object with `predict_proba`."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeGuard

import numpy as np
import torch

from textattack_probe.errors import ProbeError, describe_error
from textattack_probe.models import runtime
from textattack_probe.victims.answers import Answer, one_for_each
from textattack_probe.victims.base import ModelInput
from textattack_probe.victims.black_box import awaited
from textattack_probe.victims.forms import LOGITS
from textattack_probe.victims.functions import CallableClassifier, names_for
from textattack_probe.victims.probabilities import under_a_threshold as under_a_threshold

if TYPE_CHECKING:
    from sentence_transformers import CrossEncoder

_PICKLES = (".joblib", ".pkl", ".pickle")
FILE_ENDINGS = (".skops", *_PICKLES)


def is_estimator(model: object) -> bool:
    """An object that can be called is a function, unless it is a network or SetFit's, whose call gives no scores."""
    if not callable(model):
        return hasattr(model, "predict_proba") or hasattr(model, "predict")
    gives_no_scores = isinstance(model, torch.nn.Module) or hasattr(model, "model_head")
    return gives_no_scores and hasattr(model, "predict_proba")


class EstimatorClassifier(CallableClassifier):
    """Its scores are `predict_proba`'s, or else `decision_function`'s as logits, or else what `predict` gives."""

    def __init__(self, estimator: Any, *, labels: Sequence[str] | None = None, multi_label: bool | None = None) -> None:
        self.has_probabilities = hasattr(estimator, "predict_proba")
        self._has_scores = self.has_probabilities or hasattr(estimator, "decision_function")
        if multi_label is None:
            multi_label = _is_multi_label(estimator)
        classes = _classes_of(estimator, bool(multi_label))
        own = classes or getattr(estimator, "labels", None)
        names = names_for(own, labels) if own else None
        super().__init__(estimator, labels=names if labels is None else labels, multi_label=multi_label)
        self.model: Any = estimator
        # Only `classes_` is sure to be in the order of the columns.
        self._names = dict(zip(map(str, classes), names or (), strict=False))
        is_reordered = classes and not multi_label and names != list(labels or ())
        self._columns = [names.index(label) for label in labels] if is_reordered and names and labels else None
        if not self._has_scores:  # The `predict` of such a model as Detoxify gives scores.
            self.has_probabilities = not (classes or hasattr(estimator, "get_params"))

    def _ask(self, inputs: list[ModelInput]) -> object:
        if not self._has_scores:
            answers = one_for_each(awaited(self.model.predict(inputs)), inputs)
            return answers if self.multi_label else [self._our_name(answer) or answer for answer in answers]
        if not self.has_probabilities:
            logits = torch.tensor(self.model.decision_function(inputs), dtype=torch.float64)
            if logits.dim() == 1:
                return self._in_our_order(torch.stack([1 - logits.sigmoid(), logits.sigmoid()], 1))
            return self._in_our_order(logits.sigmoid() if self.multi_label else logits.softmax(1))
        scores = awaited(self.model.predict_proba(inputs))
        if isinstance(scores, list) and np.ndim(scores[0]) == 2:  # It has a table for each label.
            return np.stack([table[:, -1] * (table.shape[1] > 1) for table in scores], 1)
        if isinstance(scores, torch.Tensor | np.ndarray) and scores.ndim == 3:  # SetFit stacks those tables.
            return scores[:, :, -1]
        return self._in_our_order(scores)

    def target_for(self, truth: int) -> object:
        """Return a class number, or a set of labels, as the estimator's `fit` takes it."""
        if self.multi_label:
            return [truth >> number & 1 for number in range(len(self.labels or ()))]
        return self.model.classes_[self._columns[truth] if self._columns else truth]

    def _in_our_order(self, scores: object) -> object:
        if not self._columns:
            return scores
        return scores[:, self._columns] if isinstance(scores, torch.Tensor) else np.asarray(scores)[:, self._columns]

    def _our_name(self, predicted: object) -> str | None:
        """CatBoost gives a class in a list of one."""
        if isinstance(predicted, list) and len(predicted) == 1:
            predicted = predicted[0]
        return self._names.get(str(predicted))

    def _has_own_verdicts(self, inputs: list[ModelInput], answers: list[Answer]) -> bool:
        if not self._has_scores or not hasattr(self.model, "predict"):
            return False
        is_scikit_learn = hasattr(self.model, "get_params") and bool(self._names or self.multi_label)
        return is_scikit_learn or super()._has_own_verdicts(inputs, answers)

    def _predict(self, inputs: list[ModelInput]) -> list[Answer]:
        verdicts = super()._predict(inputs)
        if self.multi_label:
            return verdicts
        names = [self._our_name(list(verdict.chosen or verdict.scores)) for verdict in verdicts]
        return [Answer(chosen=(name,)) if name else verdict for name, verdict in zip(names, verdicts, strict=True)]


def _is_multi_label(estimator: Any) -> bool | None:
    if hasattr(estimator, "multi_target_strategy"):
        return estimator.multi_target_strategy is not None
    if hasattr(estimator, "get_params"):
        with suppress(Exception):  # One that cannot take a text says so when it is attacked.
            shape = np.shape(estimator.predict(["text"]))
            return len(shape) == 2 and shape[1] > 1
    return None


def _classes_of(estimator: object, multi_label: bool) -> list[object]:
    """Return the classes in the order of the scores' columns, or none if the object does not state them."""
    head = getattr(estimator, "model_head", estimator)
    found = getattr(head, "classes_", None)
    # With several outputs, it has a list of classes for each.
    classes = list(found) if found is not None and len(found) and np.ndim(found[0]) == 0 else []
    names = getattr(estimator, "labels", None)
    if head is estimator or not names or any(isinstance(one, str) for one in classes):
        return classes
    # SetFit's `labels` are the names of its head's class numbers.
    return [names[int(number)] for number in classes] if classes and not multi_label else list(names)


def is_cross_encoder(model: object) -> TypeGuard["CrossEncoder"]:
    """Tell whether it is one without importing sentence-transformers, which takes seconds."""
    library = sys.modules.get("sentence_transformers")
    return library is not None and isinstance(model, library.CrossEncoder)


class CrossEncoderClassifier(CallableClassifier):
    """A sentence-transformers `CrossEncoder`, which is asked through its `predict` and keeps its activation."""

    may_have_verdicts = False

    def __init__(self, encoder: "CrossEncoder", labels: Sequence[str] | None, multi_label: bool | None) -> None:
        activation = encoder.activation_fn if type(encoder).__module__.startswith("sentence_transformers.") else None
        if multi_label is None and isinstance(activation, torch.nn.Sigmoid):
            multi_label = encoder.num_labels > 1
        super().__init__(encoder, labels=labels, multi_label=multi_label)
        self._encoder = encoder
        if isinstance(activation, torch.nn.Identity):
            self.scale = LOGITS

    def _ask(self, inputs: list[ModelInput]) -> object:
        if any(isinstance(one, str) for one in inputs):
            raise ProbeError("A CrossEncoder reads pairs of texts. Name both columns, each with --text-column.")
        return self._encoder.predict(inputs)


def estimator_file_in(folder: Path) -> Path | None:
    return next((path for ending in FILE_ENDINGS if (path := folder / f"model{ending}").is_file()), None)


def as_skops(estimator: object) -> bytes:
    try:
        import skops.io

        return bytes(skops.io.dumps(estimator))
    except Exception as error:  # Saving runs the estimator's own classes.
        raise ProbeError(
            f"A defended folder stores an estimator with the extra [skops], and that failed ({describe_error(error)}). "
            "You can also name it as file.py:name."
        ) from error


def load_estimator(path: Path) -> object:
    try:
        if path.suffix.lower() in _PICKLES:
            runtime.require_trust(f"{path} is a pickle, which runs code as it loads (a skops file does not)")
            import joblib

            return joblib.load(path)
        import skops.io

        if unknown := skops.io.get_untrusted_types(file=path):
            runtime.require_trust(f"{path} names code that skops does not vouch for ({', '.join(unknown)})")
        return skops.io.load(path, trusted=unknown)
    except ProbeError:
        raise
    except Exception as error:  # Loading runs the estimator's own classes.
        extra = " It needs the extra [skops]." if isinstance(error, ImportError) and error.name == "skops" else ""
        raise ProbeError(f"Cannot load the model {path}: {describe_error(error)}.{extra}") from error
