"""scikit-learn's estimators and pipelines, and any object with `predict_proba`."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import numpy as np
import torch

from textattack_probe.errors import ProbeError, describe_error
from textattack_probe.models import runtime
from textattack_probe.utils.lanes import batched, setting
from textattack_probe.victims.base import TEXTS_A_CALL, ModelInput
from textattack_probe.victims.functions import CallableClassifier

_PICKLES = (".joblib", ".pkl", ".pickle")
FILE_ENDINGS = (".skops", *_PICKLES)
_SLIGHT_LEAD = 1 + 1e-6
_THRESHOLDED = ContextVar("thresholded", default=False)


def under_a_threshold(thresholded: bool) -> AbstractContextManager[None]:
    """A threshold is for an estimator's own probabilities, whatever its `predict` makes of them."""
    return setting(_THRESHOLDED, thresholded)


def is_estimator(model: object) -> bool:
    """An object that can be called is a function, unless it is a network or SetFit's, whose call gives no scores."""
    if not callable(model):
        return hasattr(model, "predict_proba") or hasattr(model, "predict")
    gives_no_scores = isinstance(model, torch.nn.Module) or type(model).__module__.startswith("setfit")
    return gives_no_scores and hasattr(model, "predict_proba")


class EstimatorClassifier(CallableClassifier):
    """Its scores are `predict_proba`'s, or else `decision_function`'s as logits.

    Where scikit-learn's `predict` picks another class than they do, as with a tuned threshold, `predict` decides.
    """

    def __init__(self, estimator: Any, *, labels: Sequence[str] | None = None, multi_label: bool | None = None) -> None:
        self.follows_predict = hasattr(estimator, "get_params") and hasattr(estimator, "predict")
        self.has_probabilities = hasattr(estimator, "predict_proba")
        if multi_label is None and self.follows_predict:
            with suppress(Exception):  # One that cannot take a text says so when it is attacked.
                multi_label = np.ndim(estimator.predict(["text"])) == 2
        classes = getattr(estimator, "classes_", None)
        # With several outputs, it has a list of classes for each.
        self._classes = list(classes) if classes is not None and np.ndim(classes[0]) == 0 else None
        names = self._classes or getattr(estimator, "labels", None)
        if labels is not None and names is not None and len(labels) != len(names):
            raise ProbeError(f"{len(labels)} labels were given for a model of {len(names)} classes.")
        super().__init__(estimator, labels=names if labels is None else labels, multi_label=multi_label)
        self.model: Any = estimator

    def __call__(self, text_input_list: Sequence[ModelInput]) -> torch.Tensor:
        rows = super().__call__(text_input_list)
        if not (self.follows_predict and not _THRESHOLDED.get() and (self.multi_label or self._classes)):
            return rows
        with self.meter.running(0):
            predicted = np.asarray(batched((id(self), "predict"), self._predict, text_input_list, TEXTS_A_CALL))
        if self.multi_label:
            there = torch.tensor(predicted.astype(bool))
            return torch.where(there, rows.clamp(min=0.5), rows.clamp(max=0.5 / _SLIGHT_LEAD))
        for row, name in zip(rows, predicted.tolist(), strict=True):
            if (chosen := (self._classes or []).index(name)) != row.argmax():
                row[chosen] = row.max() * _SLIGHT_LEAD
        return rows / rows.sum(1, keepdim=True)

    def _predict(self, inputs: list[ModelInput]) -> Any:
        return _dense(self.model.predict(inputs))

    def _ask(self, inputs: list[ModelInput]) -> object:
        estimator = self.model
        if self.has_probabilities:
            scores = estimator.predict_proba(inputs)
            if isinstance(scores, list) and np.ndim(scores[0]) == 2:  # A table for each label.
                return np.stack([table[:, -1] * (table.shape[1] > 1) for table in scores], 1).tolist()
            return _dense(scores).tolist()
        if not hasattr(estimator, "decision_function"):
            answers = self._predict(inputs).tolist()
            if self.multi_label or not self._classes:
                return answers
            return np.eye(len(self._classes))[list(map(self._classes.index, answers))].tolist()
        logits = torch.tensor(estimator.decision_function(inputs), dtype=torch.float64)
        return (logits.sigmoid() if self.multi_label or logits.dim() == 1 else logits.softmax(1)).tolist()


def _dense(table: Any) -> Any:
    if isinstance(table, torch.Tensor):
        return table.detach().cpu()
    return table.toarray() if hasattr(table, "toarray") else np.asarray(table)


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
