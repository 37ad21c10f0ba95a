"""Turns whatever a recipe or `load_victim` was given into one of our victims."""

import copy
from collections.abc import Callable, Sequence
from typing import TypeGuard

import transformers
from textattack.models.wrappers import HuggingFaceModelWrapper

from textattack_probe.errors import ProbeError
from textattack_probe.models.adapters import network_of
from textattack_probe.models.checkpoints import load_complete
from textattack_probe.tasks import TASKS
from textattack_probe.tasks.names import CLASSIFICATION, QUESTION_ANSWERING
from textattack_probe.victims.base import Victim
from textattack_probe.victims.capabilities import HasConfig
from textattack_probe.victims.classifier import Classifier
from textattack_probe.victims.functions import CallableClassifier
from textattack_probe.victims.local.estimators import (
    CrossEncoderClassifier,
    EstimatorClassifier,
    is_cross_encoder,
    is_estimator,
)
from textattack_probe.victims.local.extractive import ExtractiveReader
from textattack_probe.victims.local.heads import check_classifier_head, is_misloaded_reader
from textattack_probe.victims.local.pipelines import from_pipeline, is_pipeline
from textattack_probe.victims.local.transformer import TransformerClassifier
from textattack_probe.victims.reader import CallableReader, Reader

Pair = tuple["transformers.PreTrainedModel", "transformers.PreTrainedTokenizerBase"]


def is_network(model: object) -> TypeGuard["transformers.PreTrainedModel"]:
    return isinstance(network_of(model), transformers.PreTrainedModel)


def is_pair(model: object) -> TypeGuard[Pair]:
    """Tell whether it is a Hugging Face model with its tokenizer."""
    return isinstance(model, tuple) and len(model) == 2 and is_network(model[0])


def answers_questions(model: object) -> bool:
    """Tell whether the model is known to be a reader."""
    network = model[0] if is_pair(model) else model.model if is_pipeline(model) else None
    return isinstance(model, Reader) or "ForQuestionAnswering" in type(network_of(network)).__name__


def check_task(model: object, task: str) -> None:
    """Refuse a victim that was opened for another task."""
    if isinstance(model, Victim) and model.model_task and model.model_task != task:
        own, wanted = TASKS[model.model_task], TASKS[task]
        raise ProbeError(
            f"This model is a {own.model_noun}, and a {wanted.model_noun} is needed here. Give it data of its own "
            f"task, as in {own.sample_data}, or a recipe such as {own.audit_preset[0]}."
        )


def as_classifier(wrapper: object, labels: Sequence[str] | None = None, multi_label: bool | None = None) -> Classifier:
    """A plain `HuggingFaceModelWrapper` or pipeline becomes our faster victim, sharing its weights.

    Anything else, a subclass included, is called as it is, since it may preprocess.
    """
    if isinstance(wrapper, Classifier):
        return wrapper if multi_label is None else _with_multi_label(wrapper, multi_label)
    if answers_questions(wrapper):
        raise ProbeError(
            "This is a question-answering model, and this attack needs a classifier. "
            "Use a question-answering recipe such as add-sent."
        )
    check_task(wrapper, CLASSIFICATION)
    if is_pair(wrapper):
        return TransformerClassifier(*wrapper, labels=labels, multi_label=multi_label)
    if is_pipeline(wrapper):
        return from_pipeline(wrapper, labels, multi_label)
    if is_cross_encoder(wrapper):
        return CrossEncoderClassifier(wrapper, labels, multi_label)
    if is_estimator(wrapper):
        return EstimatorClassifier(wrapper, labels=labels, multi_label=multi_label)
    if isinstance(wrapper, HuggingFaceModelWrapper) and is_network(wrapper.model):
        if type(wrapper) is HuggingFaceModelWrapper:
            return TransformerClassifier(wrapper.model, wrapper.tokenizer, labels=labels, multi_label=multi_label)
        if type(wrapper.model).__name__.endswith("ForSequenceClassification"):
            check_classifier_head(wrapper.model)
    return CallableClassifier(_as_function(wrapper), labels=labels, multi_label=multi_label)


def _with_multi_label(victim: Classifier, multi_label: bool) -> Classifier:
    """Return the same model, now that the user has said whether it is multi-label."""
    if type(victim) is CallableClassifier and not victim.multi_label:
        copied = CallableClassifier(victim.function, labels=victim.labels, multi_label=multi_label)
        copied.origin, copied.scale = victim.origin, victim.scale
        return copied
    # One sigmoid output makes a model of two classes.
    one_output = isinstance(victim.model, HasConfig) and getattr(victim.model.config, "num_labels", None) == 1
    if victim.multi_label != multi_label and not one_output:
        raise ProbeError(f"This victim was made with multi_label={victim.multi_label}. Set that where it is loaded.")
    return victim


def as_reader(wrapper: object, no_answer: bool | None = None) -> Reader:
    """Do for a question-answering model what `as_classifier` does for a classifier."""
    if is_pair(wrapper):
        return ExtractiveReader(*wrapper, no_answer=no_answer)
    if isinstance(wrapper, ExtractiveReader) and no_answer not in (None, wrapper.no_answer):
        wrapper = copy.copy(wrapper)
        wrapper.no_answer = no_answer
    if isinstance(wrapper, ExtractiveReader):
        return wrapper
    if isinstance(wrapper, Classifier):
        raise ProbeError(
            "This is a classifier, and this attack needs a question-answering model. Use a recipe such as probe-char."
        )
    check_task(wrapper, QUESTION_ANSWERING)
    function = _as_function(wrapper)
    if isinstance(wrapper, HuggingFaceModelWrapper) and type(wrapper) is HuggingFaceModelWrapper:
        pair = wrapper.model, wrapper.tokenizer
        return as_reader(load_reader(pair[0].name_or_path) if is_misloaded_reader(pair[0]) else pair, no_answer)
    if no_answer is not None:
        raise ProbeError('Only a Hugging Face reader can be told whether to give "no answer". This one decides itself.')
    return wrapper if isinstance(wrapper, Reader) else CallableReader(function)


def load_reader(name: str) -> Pair:
    return load_complete("AutoModelForQuestionAnswering", name, "question-answering model")


def _as_function(wrapper: object) -> Callable[..., object]:
    if is_network(wrapper):
        raise ProbeError(f"A {type(wrapper).__name__} cannot read text by itself. Give the pair (model, tokenizer).")
    if not callable(wrapper):
        raise ProbeError(
            f"Expected a model wrapper, a function on texts or an object with predict_proba, not "
            f"{type(wrapper).__name__}. textattack_probe.load_victim makes a wrapper from a hub name or a folder."
        )
    return wrapper
