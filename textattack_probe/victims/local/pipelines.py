"""Transformers' text-classification pipelines."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeGuard

from textattack_probe.models.pretrained import check_saved_task
from textattack_probe.victims.base import ModelInput
from textattack_probe.victims.classifier import Classifier
from textattack_probe.victims.functions import CallableClassifier
from textattack_probe.victims.local.transformer import TransformerClassifier

if TYPE_CHECKING:
    from transformers import Pipeline

# Tokenizer options of a pipeline that our own victim can follow.
_FOLLOWED = {"truncation", "padding", "max_length"}


def is_pipeline(model: object) -> TypeGuard["Pipeline"]:
    """Tell whether it is a pipeline without importing the pipelines, which takes seconds."""
    module = sys.modules.get("transformers.pipelines.base")
    return module is not None and isinstance(model, module.Pipeline)


class PipelineClassifier(CallableClassifier):
    """A pipeline with code or options of its own, which is asked for every class's score."""

    def _ask(self, inputs: list[ModelInput]) -> object:
        texts = [one if isinstance(one, str) else {"text": one[0], "text_pair": one[1]} for one in inputs]
        pipeline: Pipeline = self.function
        return pipeline(texts, top_k=None, **{"truncation": True} | pipeline._preprocess_params)


def from_pipeline(pipeline: "Pipeline", labels: Sequence[str] | None, multi_label: bool | None) -> Classifier:
    from transformers import TextClassificationPipeline

    check_saved_task(pipeline.model)
    if not isinstance(pipeline, TextClassificationPipeline):
        return CallableClassifier(pipeline, labels=labels, multi_label=multi_label)
    config, options = pipeline.model.config, pipeline._preprocess_params
    chosen = pipeline._postprocess_params.get("function_to_apply") or getattr(config, "function_to_apply", None)
    activation = str(getattr(chosen, "value", chosen)).lower()
    if multi_label is None and activation in ("sigmoid", "softmax"):
        multi_label = activation == "sigmoid"
    elif multi_label is None and config.num_labels == 1 and config.problem_type != "regression":
        multi_label = True
    # Padding to a fixed length changes the scores of some families, so only the pipeline itself can show them.
    unusual = options.keys() - _FOLLOWED or {"max_length", "only_first", "only_second"} & set(
        map(str, options.values())
    )
    if unusual or type(pipeline) is not TextClassificationPipeline:
        return PipelineClassifier(pipeline, labels=labels, multi_label=multi_label)
    victim = TransformerClassifier(pipeline.model, pipeline.tokenizer, labels=labels, multi_label=multi_label)
    victim.window = min(victim.window, options.get("max_length") or victim.window)
    return victim
