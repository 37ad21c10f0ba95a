"""Spares a defended model's network the inputs that it has already seen."""

from collections.abc import Hashable, Sequence
from contextlib import AbstractContextManager
from contextvars import ContextVar

import torch

from textattack_probe.defenses.base import layers_of
from textattack_probe.utils.lanes import setting
from textattack_probe.victims.base import ModelInput, Victim
from textattack_probe.victims.classifier import Classifier

Outputs = dict[Hashable, torch.Tensor]

_MEMORY: ContextVar[tuple[Victim, Outputs] | None] = ContextVar("memory", default=None)


def remembering(victim: Victim, outputs: Outputs) -> AbstractContextManager[None]:
    """A corrector that weighs several readings of each candidate sends most of them to the network again and again."""
    return setting(_MEMORY, (layers_of(victim)[0], outputs))


def recall(inner: Classifier, inputs: Sequence[ModelInput]) -> torch.Tensor:
    """The model's scores, from memory where there is one."""
    if (memory := _MEMORY.get()) is None or memory[0] is not inner:
        return inner(inputs)
    keys, outputs = [hash(key) for key in inner.cache_keys(inputs)], memory[1]
    if new := {key: text for key, text in zip(keys, inputs, strict=True) if key not in outputs}:
        outputs.update(zip(new, inner(list(new.values())), strict=True))
    return torch.nn.utils.rnn.pad_sequence([outputs[key] for key in keys], batch_first=True)
