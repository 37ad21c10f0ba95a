"""Turns whatever a recipe was given into one of our victims."""

from typing import Any

import transformers
from textattack.models.wrappers import HuggingFaceModelWrapper

from textattack_probe.errors import ProbeError
from textattack_probe.victims.base import Victim
from textattack_probe.victims.classifier import CallableClassifier, Classifier
from textattack_probe.victims.heads import check_classifier_head
from textattack_probe.victims.transformer import TransformerClassifier


def as_classifier(wrapper: Any) -> Classifier:
    """A plain `HuggingFaceModelWrapper` becomes our faster victim, sharing its weights.

    Anything else, a subclass included, is called as it is, since it may preprocess.
    """
    if isinstance(wrapper, Classifier):
        return wrapper
    _check_callable(wrapper)
    if isinstance(wrapper, Victim):
        raise ProbeError(
            "This is a question-answering model, and this attack needs a classifier. "
            "Use a question-answering recipe such as add-sent."
        )
    if isinstance(wrapper, HuggingFaceModelWrapper) and isinstance(wrapper.model, transformers.PreTrainedModel):
        if type(wrapper) is HuggingFaceModelWrapper:
            return TransformerClassifier(wrapper.model, wrapper.tokenizer)
        if type(wrapper.model).__name__.endswith("ForSequenceClassification"):
            check_classifier_head(wrapper.model)
    return CallableClassifier(wrapper)


def _check_callable(wrapper: Any) -> None:
    if not callable(wrapper) or isinstance(wrapper, transformers.PreTrainedModel):
        raise ProbeError(
            f"Expected a model wrapper or a function on texts, not {type(wrapper).__name__}. "
            "textattack_probe.load_victim makes a wrapper from a hub name or a folder."
        )
