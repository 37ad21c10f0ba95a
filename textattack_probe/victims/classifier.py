"""What all classifiers have in common."""

from abc import abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass

import torch

from textattack_probe.errors import ProbeError
from textattack_probe.tasks.names import CLASSIFICATION
from textattack_probe.text.labels import abstain_class, match_label, real_classes
from textattack_probe.text.spans import Span
from textattack_probe.victims.base import ModelInput, Victim

Objective = Callable[[torch.Tensor], torch.Tensor]


class NeedsLabels(ProbeError):
    """A model that is asked with the names of its classes was given none. The data may have them."""


@dataclass(frozen=True, slots=True)
class Trace:
    """One example's way through the network. Gradients are those of the objective that was given, if any."""

    tokens: list[Span | None]  # None for a special token
    classified: int  # the token that the head reads
    embeddings: torch.Tensor  # tokens x width
    attention: torch.Tensor  # layers x queries x keys, averaged over heads
    embedding_gradient: torch.Tensor  # tokens x width, averaged over the scales
    attention_times_gradient: torch.Tensor  # keys, summed over layers, heads and queries


class Classifier(Victim):
    """A victim that returns one row of class probabilities for each input.

    The rows are float64 and sum to 1, since TextAttack applies softmax again to a row that misses 1 by 1e-6.
    If the last of its `labels` is ABSTAIN, that class is an abstention. Only a `white_box` shows its inside.
    A `multi_label` model's row has an independent probability for each label, which is there from 0.5 up.
    """

    model_task = CLASSIFICATION
    white_box = False
    multi_label = False
    narrows_inputs = False  # whether most typos of a text reach the network as a few inputs

    def __init_subclass__(cls) -> None:
        # A subclass may look at what its parent's keys leave out, such as letter case, so keys are never inherited.
        super().__init_subclass__()
        if "cache_keys" not in vars(cls):
            cls.cache_keys = Classifier.cache_keys  # type: ignore[method-assign]

    def __init__(self, model: object, labels: Sequence[str] | None) -> None:
        super().__init__(model)
        self.labels = None if labels is None else [str(label) for label in labels]

    @abstractmethod
    def __call__(self, text_input_list: Sequence[ModelInput]) -> torch.Tensor: ...

    @property
    def abstain_class(self) -> int | None:
        return abstain_class(self.labels)

    def class_named(self, name: object) -> int | None:
        return match_label(name, real_classes(self.labels or ()))

    def cache_keys(self, inputs: Sequence[ModelInput]) -> list[Hashable]:
        """Return for each input a value that is equal only for inputs that the model cannot tell apart."""
        return list(inputs)

    def trace(
        self, columns: Mapping[str, str], objective: Objective | None = None, scales: Sequence[float] = (1.0,)
    ) -> Trace:
        """Run one example and record the inside.

        Args:
            columns: The example.
            objective: Maps rows of logits, without any for abstaining, to the numbers whose gradient is wanted.
            scales: Run once for each, with the embeddings of the text's own tokens scaled by it.
        """
        raise NotImplementedError

    def token_ids(self, texts: Sequence[str]) -> list[list[int]]:
        """Return the tokens that pieces of text reach the network as."""
        raise NotImplementedError

    def embed(self, ids: Sequence[int]) -> torch.Tensor:
        raise NotImplementedError
