"""Trains a scikit-learn pipeline again, on other rows or on runs of letters."""

from collections.abc import Sequence
from typing import TypeGuard

import numpy as np

from textattack_probe.datasets.rows import Example
from textattack_probe.errors import ProbeError, describe_error
from textattack_probe.victims.base import Victim
from textattack_probe.victims.local.estimators import EstimatorClassifier, as_skops

# The shortest and the longest run of letters.
Letters = tuple[int, int]


def can_refit(victim: Victim) -> TypeGuard[EstimatorClassifier]:
    return isinstance(victim, EstimatorClassifier) and all(
        hasattr(victim.model, name) for name in ("fit", "get_params", "classes_")
    )


def word_vectorizers(victim: Victim) -> list[str]:
    """Return the prefixes of the parameters of those steps that count whole words."""
    parameters = victim.model.get_params() if can_refit(victim) else {}
    analyzers = {name.removesuffix("analyzer"): one for name, one in parameters.items() if name.endswith("__analyzer")}
    return [prefix for prefix, analyzer in analyzers.items() if analyzer == "word"]


def refitted(
    victim: EstimatorClassifier, rows: Sequence[Example], letters: Letters | None = None
) -> EstimatorClassifier:
    """Return a new pipeline with the same settings, trained on rows whose truths are the victim's class numbers."""
    from sklearn.base import clone

    changes = {"analyzer": "char_wb", "ngram_range": letters, "stop_words": None, "tokenizer": None, "vocabulary": None}
    wanted = {prefix + name: value for prefix in word_vectorizers(victim) for name, value in changes.items() if letters}
    try:
        model = clone(victim.model)
        parameters = model.get_params()
        model.set_params(**{name: value for name, value in wanted.items() if name in parameters})
        model.set_params(**{name: 0 for name, one in parameters.items() if _is_unseeded(name, one)})
        model.fit([row.model_input for row in rows], np.array([victim.target_for(row.truth) for row in rows]))
    except Exception as error:  # Fitting runs the estimator's own classes.
        raise ProbeError(f"Fitting the pipeline failed ({describe_error(error)}).") from error
    if not np.array_equal(model.classes_, victim.model.classes_):
        raise ProbeError("Some of the model's classes have too few rows in the training data.")
    return EstimatorClassifier(model, labels=victim.labels, multi_label=victim.multi_label)


def _is_unseeded(name: str, value: object) -> bool:
    return name.endswith("random_state") and value is None


def check_storable(victim: EstimatorClassifier) -> None:
    """Refuse a pipeline that would not come back from a skops file, such as one that holds a lambda."""
    try:
        import skops.io

        stored = as_skops(victim.model)
        skops.io.loads(stored, trusted=skops.io.get_untrusted_types(data=stored))
    except Exception as error:  # Saving and loading run the estimator's own classes.
        cause = describe_error(error.__cause__ if isinstance(error.__cause__, Exception) else error)
        raise ProbeError(f"A new pipeline is stored with the extra [skops], and that fails ({cause}).") from error
