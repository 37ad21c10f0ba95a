"""Transformers' pipelines for text classification and for zero-shot classification."""

import copy
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeGuard

import torch

from textattack_probe.errors import ProbeError
from textattack_probe.models import runtime
from textattack_probe.models.pretrained import check_saved_task
from textattack_probe.text.labels import class_names
from textattack_probe.victims.base import ModelInput
from textattack_probe.victims.classifier import Classifier, NeedsLabels
from textattack_probe.victims.forms import LOGITS
from textattack_probe.victims.functions import CallableClassifier, names_for
from textattack_probe.victims.local.transformer import TransformerClassifier

if TYPE_CHECKING:
    from transformers import Pipeline

# Tokenizer options of a pipeline that our own victim can follow.
_FOLLOWED = {"truncation", "padding", "max_length"}
# Padding to a fixed length changes the scores of some families, so only the pipeline itself can show them.
_UNUSUAL_VALUES = {"max_length", "only_first", "only_second"}


def is_pipeline(model: object) -> TypeGuard["Pipeline"]:
    """Tell whether it is a pipeline without importing the pipelines, which takes seconds."""
    module = sys.modules.get("transformers.pipelines.base")
    return module is not None and isinstance(model, module.Pipeline)


class PipelineClassifier(CallableClassifier):
    """A pipeline with code, options or a runtime of its own, such as ONNX. It is asked for every class's score."""

    may_have_verdicts = False

    def __init__(self, pipeline: "Pipeline", labels: Sequence[str] | None, multi_label: bool | None) -> None:
        super().__init__(pipeline, labels=labels, multi_label=multi_label)
        self._pipeline = pipeline
        own = class_names(pipeline.model.config) or []
        fits = labels is not None and len(labels) == len(own)
        self._names = dict(zip(own, names_for(own, labels), strict=True)) if fits else {}

    def _ask(self, inputs: list[ModelInput]) -> object:
        texts = [one if isinstance(one, str) else {"text": one[0], "text_pair": one[1]} for one in inputs]
        answers = self._pipeline(texts, top_k=None, **{"truncation": True} | self._pipeline._preprocess_params)
        return [self._renamed(answer) for answer in answers]

    def _renamed(self, answer: object) -> object:
        """A subclass may answer in a form of its own, which stays as it is."""
        if not isinstance(answer, list) or not all(isinstance(one, dict) and "label" in one for one in answer):
            return answer
        if self._pipeline.model.config.num_labels == len(answer) == 1 and not self.multi_label:
            return answer[0]["score"]
        return [entry | {"label": self._names.get(entry["label"], entry["label"])} for entry in answer]


class ZeroShotClassifier(CallableClassifier):
    """A zero-shot pipeline, with the candidate labels that it was made with, or else with ours."""

    may_have_verdicts = False

    def __init__(self, pipeline: "Pipeline", labels: Sequence[str] | None, multi_label: bool | None) -> None:
        own = pipeline._preprocess_params.get("candidate_labels")
        if not (candidates := own or labels):
            raise NeedsLabels(
                "A zero-shot pipeline needs its candidate labels. List them with labels=[...] or --labels."
            )
        if multi_label is None:
            multi_label = bool(pipeline._postprocess_params.get("multi_label")) or len(candidates) == 1
        super().__init__(pipeline, labels=labels or candidates, multi_label=multi_label)
        self._pipeline = pipeline
        self._names = dict(zip(candidates, names_for(candidates, labels), strict=True))
        if not own:
            self.notices = [
                f"The zero-shot pipeline was asked with the candidate labels {', '.join(candidates)}. If you deploy "
                "others, or a hypothesis_template, give them to pipeline() when you make it."
            ]

    def _ask(self, inputs: list[ModelInput]) -> object:
        if not all(isinstance(one, str) for one in inputs):
            raise ProbeError("A zero-shot pipeline reads one text, and these are pairs. Name one with --text-column.")
        answers = self._pipeline(inputs, candidate_labels=list(self._names), multi_label=self.multi_label)
        return [answer | {"labels": [self._names[label] for label in answer["labels"]]} for answer in answers]


def from_pipeline(pipeline: "Pipeline", labels: Sequence[str] | None, multi_label: bool | None) -> Classifier:
    from transformers import TextClassificationPipeline, ZeroShotClassificationPipeline

    check_saved_task(pipeline.model)
    if isinstance(pipeline, ZeroShotClassificationPipeline):
        return ZeroShotClassifier(pipeline, labels, multi_label)
    if not isinstance(pipeline, TextClassificationPipeline):
        return CallableClassifier(pipeline, labels=labels, multi_label=multi_label)
    config, options = pipeline.model.config, pipeline._preprocess_params
    chosen = pipeline._postprocess_params.get("function_to_apply") or getattr(config, "function_to_apply", None)
    activation = str(getattr(chosen, "value", chosen)).lower()
    if multi_label is None and activation in ("sigmoid", "softmax"):
        multi_label = activation == "sigmoid"
    elif multi_label is None and config.num_labels == 1 and config.problem_type != "regression":
        multi_label = True
    is_plain = type(pipeline) is TextClassificationPipeline and isinstance(pipeline.model, torch.nn.Module)
    if is_plain and options.keys() <= _FOLLOWED and not _UNUSUAL_VALUES & set(map(str, options.values())):
        return _sharing_its_network(pipeline, labels, multi_label)
    if config.num_labels == 1 and multi_label and len(labels or "01") == 2:  # One output makes two classes.
        labels, multi_label = labels or ["0", "1"], False
    victim = PipelineClassifier(pipeline, labels, multi_label)
    if chosen and activation == "none" and type(pipeline) is TextClassificationPipeline:
        victim.scale = LOGITS
    return victim


def _sharing_its_network(pipeline: "Pipeline", labels: Sequence[str] | None, multi_label: bool | None) -> Classifier:
    """The pipeline would fail once its network was moved, so that stays where it is, or `--device` gets a copy."""
    network = pipeline.model
    device = torch.device(runtime.current().device or network.device)
    is_there = device.type == network.device.type and device.index in (None, network.device.index)
    if not is_there and not getattr(network, "hf_device_map", None):
        network = copy.deepcopy(network)
    with runtime.using(device=network.device if is_there else device):
        victim = TransformerClassifier(network, pipeline.tokenizer, labels=labels, multi_label=multi_label)
    victim.window = min(victim.window, pipeline._preprocess_params.get("max_length") or victim.window)
    return victim
