"""PEFT adapters, such as LoRA."""

import re
import sys
import warnings
from typing import Any

import torch
from transformers import PretrainedConfig, PreTrainedModel

from textattack_probe.errors import ProbeError
from textattack_probe.models import checkpoints, runtime
from textattack_probe.models.pretrained import check_saved_task, loading

_SETTINGS = "adapter_config.json"
_AUTO_CLASSES = {"SEQ_CLS": "AutoModelForSequenceClassification", "QUESTION_ANS": "AutoModelForQuestionAnswering"}
_HEADS = ("classifier", "out_proj", "score")


def is_adapted(model: object) -> bool:
    return "peft" in sys.modules and isinstance(model, sys.modules["peft"].PeftModel)


def network_of(model: Any) -> PreTrainedModel:
    """The Transformers model inside PEFT's wrapper, if there is one."""
    return model.get_base_model() if is_adapted(model) else model


def is_adapter(name: str) -> bool:
    with loading(name):
        return checkpoints.file_of(name, _SETTINGS) is not None


def load_adapter(name: str) -> checkpoints.Checkpoint:
    """The base model with the adapter merged into it where that can be done, and the tokenizer."""
    try:
        import peft
    except ImportError as error:
        raise ProbeError(f"{name!r} is a PEFT adapter, which needs the extra [peft]: `pip install peft`.") from error
    with loading(name), warnings.catch_warnings():
        warnings.filterwarnings("error", ".*(missing adapter keys|Unexpected keyword arguments)")
        settings = checkpoints.json_of(name, _SETTINGS)
        base_name, task = settings.get("base_model_name_or_path"), settings.get("task_type")
        if not base_name or task not in _AUTO_CLASSES:
            raise ProbeError(
                f"The adapter {name!r} needs a base_model_name_or_path, and the task_type {' or '.join(_AUTO_CLASSES)} "
                f"(it has {task}). Load it yourself, and give the pair (model, tokenizer)."
            )
        if settings.get("megatron_config"):
            runtime.require_trust(f"{name!r} names the module {settings.get('megatron_core')}")
        weights = peft.load_peft_weights(name, device="cpu")
        config = _config(name, base_name, weights)
        base, report = checkpoints.load_weights(_AUTO_CLASSES[task], base_name, config, ignore_mismatched_sizes=True)
        stored = {re.sub(r"^base_model\.(model\.)?", "", key) for key in weights}
        if random := sorted({*report["missing_keys"], *report["mismatched_keys"]} - stored):
            raise ProbeError(
                f"Neither the adapter {name!r} nor its base model has {', '.join(random[:4])}, which would be random. "
                "Train it with those layers in modules_to_save."
            )
        if not any(part in _HEADS for key in stored for part in key.split(".")):
            check_saved_task(base)
        model = peft.PeftModel.from_pretrained(base, name, torch_device="cpu").eval()
        if not model.active_peft_config.is_prompt_learning:
            model = model.merge_and_unload()
    network_of(model).config.architectures = [type(network_of(model)).__name__]
    has_own = checkpoints.file_of(name, "tokenizer_config.json")
    return model, checkpoints.load_tokenizer(name if has_own else base_name)


def _config(name: str, base_name: str, weights: dict[str, torch.Tensor]) -> PretrainedConfig:
    """An adapter rarely comes with a config, and then only its head tells the number of classes."""
    if checkpoints.file_of(name, "config.json"):
        return checkpoints.load_config(name)
    config = checkpoints.load_config(base_name)
    for key, tensor in weights.items():
        if key.split(".")[-2:] in ([head, "weight"] for head in _HEADS) and len(tensor) != config.num_labels:
            config.num_labels = len(tensor)
    return config
