"""Turns whatever a recipe was given into one of our victims."""

from typing import Any

import transformers
from textattack.models.wrappers import HuggingFaceModelWrapper

from textattack_probe.errors import ProbeError
from textattack_probe.models.pretrained import load_complete
from textattack_probe.victims.classifier import CallableClassifier, Classifier
from textattack_probe.victims.extractive import ExtractiveReader
from textattack_probe.victims.heads import check_classifier_head, is_misloaded_reader
from textattack_probe.victims.reader import CallableReader, Reader
from textattack_probe.victims.transformer import TransformerClassifier


def as_classifier(wrapper: Any) -> Classifier:
    """A plain `HuggingFaceModelWrapper` becomes our faster victim, sharing its weights.

    Anything else, a subclass included, is called as it is, since it may preprocess.
    """
    if isinstance(wrapper, Classifier):
        return wrapper
    _check_callable(wrapper)
    if isinstance(wrapper, Reader):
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


def as_reader(wrapper: Any) -> Reader:
    """The same for question answering."""
    if isinstance(wrapper, Reader):
        return wrapper
    _check_callable(wrapper)
    if isinstance(wrapper, Classifier):
        raise ProbeError(
            "This is a classifier, and this attack needs a question-answering model. Use a recipe such as probe-char."
        )
    if type(wrapper) is not HuggingFaceModelWrapper:
        return CallableReader(wrapper)
    if is_misloaded_reader(wrapper.model):
        return load_reader(wrapper.model.name_or_path)
    return ExtractiveReader(wrapper.model, wrapper.tokenizer)


def load_reader(name: str) -> ExtractiveReader:
    return ExtractiveReader(*load_complete("AutoModelForQuestionAnswering", name, "question-answering model"))


def _check_callable(wrapper: Any) -> None:
    if not callable(wrapper) or isinstance(wrapper, transformers.PreTrainedModel):
        raise ProbeError(
            f"Expected a model wrapper or a function on texts, not {type(wrapper).__name__}. "
            "textattack_probe.load_victim makes a wrapper from a hub name or a folder."
        )
