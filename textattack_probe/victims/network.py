"""Runs a Hugging Face network cheaply, and leaves it as it was found."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any
from weakref import WeakKeyDictionary

import torch
from textattack.shared.utils import device

from textattack_probe.models.kernels import FastLinear
from textattack_probe.victims.base import Meter

Encoded = Mapping[str, Sequence[int]]
_Key = tuple[tuple[int, ...], ...]

_TOKENS_A_BATCH = {"cpu": 1024}
_TOKENS_A_GPU_BATCH = 16384
_MOST_PADDING = 0.15
_USUAL_WINDOW = 512

# The models that have run out of memory, with the tokens a batch that they get from then on.
_smaller_budgets: WeakKeyDictionary[Any, int] = WeakKeyDictionary()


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


def row_key(row: Encoded) -> _Key:
    return tuple(tuple(values) for values in row.values())


def run_batches(model: Any, tokenizer: Any, meter: Meter, rows: Sequence[Encoded]) -> list[tuple[Any, int]]:
    """For each row, the network's output for its batch and its place there. Equal rows are evaluated once."""
    keys = list(map(row_key, rows))
    distinct = dict(zip(keys, rows, strict=True))
    # Padding is safe only on the right, and only if a model that classifies its last token knows the padding's id.
    pad = model.config.pad_token_id if "attention_mask" in tokenizer.model_input_names else None
    budget = _TOKENS_A_BATCH.get(model.device.type, _TOKENS_A_GPU_BATCH)
    padding = _MOST_PADDING if pad is not None and tokenizer.padding_side == "right" else 0
    outputs = {}
    waiting = _group_by_length(list(distinct), _smaller_budgets.get(model, budget), padding)
    with without_dropout(model), _first_token_only(model), torch.no_grad():
        while waiting:
            group = waiting.pop()
            try:
                logits = _forward(model, meter, as_batch([distinct[key] for key in group], pad or 0, model.device))
            except (RuntimeError, MemoryError) as error:
                if len(group) == 1 or not (isinstance(error, MemoryError) or "memory" in str(error).lower()):
                    raise
                _smaller_budgets[model] = budget = len(group[-1][0]) * (len(group) // 2)
                waiting += _group_by_length(group, budget, padding)
                continue
            outputs.update({key: (logits, place) for place, key in enumerate(group)})
    return [outputs[key] for key in keys]


def _forward(model: Any, meter: Meter, batch: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    with meter.running(0), FastLinear():
        output = model(**batch, return_dict=True)
        # Reading the logits back waits for a GPU, so its time is counted.
        logits = {name: value.cpu() for name, value in output.items() if name.endswith("logits")}
    meter.passes += len(batch["input_ids"])
    return logits


def _first_token_only(model: Any) -> AbstractContextManager[Any]:
    """These heads read the first token alone, so the last feed-forward block can skip the others. No logit changes."""
    name = type(model).__name__.removesuffix("ForSequenceClassification")
    chunked = getattr(model.config, "chunk_size_feed_forward", None)
    if chunked or not type(model).__module__.startswith("transformers."):
        return nullcontext()
    if name == "DistilBert":
        block = model.base_model.transformer.layer[-1].ffn
    elif name in ("Bert", "Roberta", "XLMRoberta"):
        block = model.base_model.encoder.layer[-1].intermediate
    else:
        return nullcontext()
    hook: AbstractContextManager[Any] = block.register_forward_pre_hook(lambda _, args: args[0][:, :1])
    return hook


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
