"""The base of the wrappers."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

import torch

from textattack_probe.text.spans import Span
from textattack_probe.victims.adapt import as_classifier
from textattack_probe.victims.base import Victim
from textattack_probe.victims.classifier import Classifier, Objective, Trace


class Wrapper(Victim):
    """A victim around another."""

    inner: Victim
    is_calibrated = False  # on the scores of the model as it is

    @abstractmethod
    def settings(self) -> dict[str, Any]:
        """All that decides this layer's answers, as JSON."""

    @property
    def is_ours(self) -> bool:
        return super().is_ours and self.inner.is_ours


class Defense(Wrapper, Classifier):
    """A classifier around another. It hides nothing from an attacker: a white box stays a white box."""

    inner: Classifier

    def __init__(self, model_wrapper: object) -> None:
        self.inner = as_classifier(model_wrapper)
        Classifier.__init__(self, self.inner.model, self.inner.labels)
        self.meter, self.white_box = self.inner.meter, self.inner.white_box
        self.multi_label, self.notices = self.inner.multi_label, self.inner.notices

    def class_named(self, name: object) -> int | None:
        return self.inner.class_named(name) if self.inner.labels else super().class_named(name)

    def unseen(self, columns: Mapping[str, str]) -> list[Span]:
        return self.inner.unseen(columns)

    def token_ids(self, texts: Sequence[str]) -> list[list[int]]:
        return self.inner.token_ids(texts)

    def embed(self, ids: Sequence[int]) -> torch.Tensor:
        return self.inner.embed(ids)

    def trace(
        self, columns: Mapping[str, str], objective: Objective | None = None, scales: Sequence[float] = (1.0,)
    ) -> Trace:
        return self.inner.trace(columns, objective, scales)


def layers_of(victim: Victim) -> tuple[Victim, list[Wrapper]]:
    """The model at the core, and the wrappers around it from the inside out."""
    layers: list[Wrapper] = []
    while isinstance(victim, Wrapper):
        layers.insert(0, victim)
        victim = victim.inner
    return victim, layers
