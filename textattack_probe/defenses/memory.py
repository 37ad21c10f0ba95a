"""Spares a defended model's network the inputs that it has already seen."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch

from textattack_probe.defenses.base import Defense, layers_of
from textattack_probe.defenses.explicit import ExplicitDefense
from textattack_probe.victims.base import ModelInput, Victim

Outputs = dict[Hashable, torch.Tensor]


class _Remembering(Defense):
    def __init__(self, core: Any, outputs: Outputs) -> None:
        super().__init__(core)
        self.outputs = outputs

    def __call__(self, text_input_list: Sequence[ModelInput]) -> torch.Tensor:
        keys = [hash(key) for key in self.cache_keys(text_input_list)]
        if new := {key: text for key, text in zip(keys, text_input_list, strict=True) if key not in self.outputs}:
            self.outputs.update(zip(new, self.inner(list(new.values())), strict=True))
        return torch.nn.utils.rnn.pad_sequence([self.outputs[key] for key in keys], batch_first=True)

    def cache_keys(self, inputs: Sequence[ModelInput]) -> list[Hashable]:
        return self.inner.cache_keys(inputs)

    def settings(self) -> dict[str, Any]:
        return {}


@contextmanager
def remembering(victim: Victim, outputs: Outputs) -> Iterator[None]:
    """A corrector that weighs several readings of each candidate sends most of them to the network again and again.

    Only our own wrapper is given a stand-in, since a user's may reach into the model inside it.
    """
    _, layers = layers_of(victim)
    if not layers or type(layers[0]) is not ExplicitDefense:
        yield
        return
    core = layers[0].inner
    layers[0].inner = _Remembering(core, outputs)
    try:
        yield
    finally:
        layers[0].inner = core
