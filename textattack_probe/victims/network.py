"""Runs a Hugging Face network cheaply, and leaves it as it was found."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from textattack.shared.utils import device

from textattack_probe.language.kernels import FastLinear
from textattack_probe.victims.base import Meter

Encoded = Mapping[str, Sequence[int]]

_TOKENS_A_BATCH = {"cpu": 1024}
_TOKENS_A_GPU_BATCH = 16384
_MOST_PADDING = 0.15
_USUAL_WINDOW = 512


def place(model: Any) -> None:
    """Move a model from the CPU to the GPU if there is one. A model with a device map is never moved."""
    if not getattr(model, "hf_device_map", None) and model.device.type == "cpu" and torch.device(device).type != "cpu":
        model.to(device)


def window_of(model: Any, tokenizer: Any) -> int:
    """The most tokens that the model reads at once."""
    positions = getattr(model.config, "max_position_embeddings", None) or -1
    table = getattr(getattr(model.base_model, "embeddings", None), "position_embeddings", None)
    if getattr(table, "padding_idx", None) is not None:
        positions -= getattr(table, "padding_idx", 0) + 1  # RoBERTa's positions start after its padding index.
    # A tokenizer with no limit reports 1e30.
    return min((int(n) for n in (positions, tokenizer.model_max_length) if 0 < n < 1e9), default=_USUAL_WINDOW)


@contextmanager
def without_dropout(model: torch.nn.Module) -> Iterator[None]:
    training = [module for module in model.modules() if module.training]
    for module in training:
        module.training = False
    try:
        yield
    finally:
        for module in training:
            module.training = True


def run_batches(model: Any, tokenizer: Any, meter: Meter, rows: Sequence[Encoded]) -> list[tuple[Any, int]]:
    """For each row, the network's output for its batch and its place there. Equal rows are evaluated once."""
    keys = [tuple(tuple(values) for values in row.values()) for row in rows]
    distinct = dict(zip(keys, rows, strict=True))
    # Padding is safe only on the right, and only if a model that classifies its last token knows the padding's id.
    pad = model.config.pad_token_id if "attention_mask" in tokenizer.model_input_names else None
    budget = _TOKENS_A_BATCH.get(model.device.type, _TOKENS_A_GPU_BATCH)
    padding = _MOST_PADDING if pad is not None and tokenizer.padding_side == "right" else 0
    outputs = {}
    with without_dropout(model), torch.no_grad():
        for group in _group_by_length(list(distinct), budget, padding):
            batch = as_batch([distinct[key] for key in group], pad or 0, model.device)
            with meter.running(len(group)), FastLinear():
                output = model(**batch, return_dict=True)
                # Reading the logits back waits for a GPU, so its time is counted.
                logits = {name: value.cpu() for name, value in output.items() if name.endswith("logits")}
            outputs.update({key: (logits, place) for place, key in enumerate(group)})
    return [outputs[key] for key in keys]


_Key = tuple[tuple[int, ...], ...]


def _group_by_length(keys: list[_Key], budget: int, padding: float) -> list[list[_Key]]:
    groups: list[list[_Key]] = []
    tokens = 0
    for key in sorted(keys, key=lambda key: len(key[0])):
        length = len(key[0])
        padded = length * (len(groups[-1]) + 1) if groups else 0
        if not groups or padded > budget or padded > (tokens + length) * (1 + padding):
            groups.append([])
            tokens = 0
        groups[-1].append(key)
        tokens += length
    return groups


def as_batch(rows: Sequence[Encoded], pad: int, target: torch.device) -> dict[str, torch.Tensor]:
    length = max(len(row["input_ids"]) for row in rows)
    return {
        name: torch.tensor(
            [[*row[name], *[pad if name == "input_ids" else 0] * (length - len(row[name]))] for row in rows],
            device=target,
        )
        for name in rows[0]
    }
