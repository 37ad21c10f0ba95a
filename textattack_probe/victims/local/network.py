"""Runs a Hugging Face network cheaply, and leaves it as it was found."""

import inspect
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import cache, partial
from threading import RLock
from weakref import WeakKeyDictionary

import torch
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from textattack_probe.models import runtime
from textattack_probe.models.adapters import network_of
from textattack_probe.models.kernels import FastLinear
from textattack_probe.utils.lanes import batched
from textattack_probe.utils.notices import notice
from textattack_probe.victims.base import Meter

Encoded = Mapping[str, Sequence[int]]
_Key = tuple[tuple[int, ...], ...]
Logits = dict[str, torch.Tensor]

_TOKENS_A_BATCH = {"cpu": 1024}
_TOKENS_A_GPU_BATCH = 16384
MOST_PADDING = 0.15
_USUAL_WINDOW = 512
# How many batches of each kind are compared with the plain forward pass: of one text, of several, and with padding.
_BATCHES_COMPARED = 3
_FLOAT32_TOLERANCE = 1e-4
_HAS_HOOKS = "_output_capturing_hooks_installed"


@dataclass(slots=True)
class _Learned:
    """What running a model has shown."""

    tokens_a_batch: int | None = None  # set once it has run out of memory
    plain_only: bool = False
    compared: Counter[tuple[bool, bool]] = field(default_factory=Counter)
    # A run changes the model's mode and hooks for its duration, so threads take turns.
    turn: RLock = field(default_factory=RLock)


_learned: WeakKeyDictionary[torch.nn.Module, _Learned] = WeakKeyDictionary()


def place(model: PreTrainedModel) -> None:
    """Move a model to the chosen device, or else from the CPU to the best. One with a device map is never moved."""
    target = runtime.device()
    may_move = model.device.type == "cpu" and not (target.type == "mps" and model.dtype is torch.float64)
    if not getattr(model, "hf_device_map", None) and model.device != target and (runtime.current().device or may_move):
        model.to(target)


def accepted(model: PreTrainedModel, row: Encoded) -> dict[str, Sequence[int]]:
    """A tokenizer that several families share also gives inputs that some of them do not take."""
    names = _input_names(network_of(model).__class__)
    return {name: values for name, values in row.items() if names is None or name in names}


@cache
def _input_names(model_class: type[PreTrainedModel]) -> set[str] | None:
    """None for a class of the user's that passes on whatever it gets."""
    parameters = inspect.signature(model_class.forward).parameters
    passes_on = any(one.kind is one.VAR_KEYWORD for one in parameters.values())
    return None if passes_on and not model_class.__module__.startswith("transformers.") else set(parameters)


def window_of(model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> int:
    """The most tokens that the model reads at once."""
    positions = getattr(model.config, "max_position_embeddings", None) or -1
    table = getattr(getattr(network_of(model).base_model, "embeddings", None), "position_embeddings", None)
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


@contextmanager
def evaluating(model: torch.nn.Module) -> Iterator[None]:
    """Within it, the model runs without dropout and gradients, and for this thread alone."""
    with _learned.setdefault(model, _Learned()).turn, without_dropout(model), torch.no_grad():
        yield


@contextmanager
def leaving_no_hooks(model: torch.nn.Module) -> Iterator[None]:
    """Asked for its attention, Transformers 5 adds hooks to a model for good, and then it cannot be pickled."""
    before = [(module, set(module._forward_hooks), _HAS_HOOKS in vars(module)) for module in model.modules()]
    try:
        yield
    finally:
        for module, hooks, had_them in before:
            for key in module._forward_hooks.keys() - hooks:
                del module._forward_hooks[key]
            if not had_them:
                vars(module).pop(_HAS_HOOKS, None)


def row_key(row: Encoded) -> _Key:
    return tuple(tuple(values) for values in row.values())


def run_batches(
    model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, meter: Meter, rows: Sequence[Encoded]
) -> list[tuple[Logits, int]]:
    """For each row, the network's output for its batch and its place there. Equal rows are evaluated once."""
    with meter.running(0):
        outputs = batched(id(model), partial(_run_batches, model, tokenizer), rows)
    meter.add(len(set(map(row_key, rows))))
    return list(outputs)


def _run_batches(
    model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, rows: Sequence[Encoded]
) -> list[tuple[Logits, int]]:
    keys = list(map(row_key, rows))
    distinct = dict(zip(keys, rows, strict=True))
    learned = _learned.setdefault(model, _Learned())
    # Padding is safe only on the right, and only if a model that classifies its last token knows the padding's id.
    pad = model.config.get_text_config().pad_token_id
    pads = tokenizer.padding_side == "right" and all("attention_mask" in row for row in rows)
    padding = MOST_PADDING if pads else 0
    budget = learned.tokens_a_batch or tokens_a_batch(model)
    outputs = {}
    # Without that id, such a model refuses any batch.
    waiting = group_by_length(list(distinct), 0 if pad is None else budget, padding)
    with evaluating(model):
        while waiting:
            if len(group := waiting.pop()) > 1 and learned.plain_only:
                waiting += [[key] for key in group]
                continue
            try:
                logits = _forward(model, [distinct[key] for key in group], pad or 0, learned)
            except Exception as error:
                if len(group) == 1:
                    raise
                # Some models refuse a batch whose texts they would each answer, as BART does if one holds `</s>`.
                smaller = 0
                if is_out_of_memory(error):
                    learned.tokens_a_batch = smaller = len(group[-1][0]) * (len(group) // 2)
                waiting += group_by_length(group, smaller, padding)
                continue
            if logits is None:
                waiting.append(group)
                continue
            outputs.update({key: (logits, place) for place, key in enumerate(group)})
    return [outputs[key] for key in keys]


def is_out_of_memory(error: Exception) -> bool:
    """On the CPU and on MPS, PyTorch raises a plain `RuntimeError` for it."""
    return isinstance(error, MemoryError) or "memory" in str(error).lower()


def tokens_a_batch(model: PreTrainedModel) -> int:
    return _TOKENS_A_BATCH.get(model.device.type, _TOKENS_A_GPU_BATCH)


def _forward(model: PreTrainedModel, rows: Sequence[Encoded], pad: int, learned: _Learned) -> Logits | None:
    """None if the quick way turns out to give other logits than the plain one. `rows` start with the shortest."""
    if learned.plain_only:
        return _logits(model, rows, pad)
    with _first_token_only(model), FastLinear():
        logits = _logits(model, rows, pad)
    kind = len(rows) > 1, len(rows[0]["input_ids"]) < len(rows[-1]["input_ids"])
    if learned.compared[kind] < _BATCHES_COMPARED:
        # These passes are not counted, or an example's cost would depend on its place in the run.
        if not _starts_with(logits, _logits(model, rows[:1], pad)):
            notice(f"{type(model).__name__} gives other scores on our fast path, so it runs plainly, a text at a time.")
            learned.plain_only = True
            return None
        learned.compared[kind] += 1
    return logits


def _logits(model: PreTrainedModel, rows: Sequence[Encoded], pad: int) -> Logits:
    output = model(**as_batch(rows, pad, model.device), return_dict=True)
    return {name: value.cpu() for name, value in output.items() if name in ("logits", "start_logits", "end_logits")}


def _starts_with(batch: Logits, plain: Logits) -> bool:
    """Whether a batch's first row has the logits that it has alone, up to rounding."""
    for name, expected in plain.items():
        found = batch[name][:1, : expected.shape[1]]
        share = max(_FLOAT32_TOLERANCE, 4 * torch.finfo(expected.dtype).eps)
        tolerance = share * max(0.1, float(expected.nan_to_num(0, 0, 0).abs().max()))
        if not torch.allclose(found.float(), expected.float(), rtol=0, atol=tolerance, equal_nan=True):
            return False
    return True


def _first_token_only(model: PreTrainedModel) -> AbstractContextManager[object]:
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
    hook: AbstractContextManager[object] = block.register_forward_pre_hook(lambda _, args: args[0][:, :1])
    return hook


def group_by_length(keys: list[_Key], budget: int, padding: float) -> list[list[_Key]]:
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
