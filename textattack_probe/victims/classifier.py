"""Classifiers: the common interface, and any function as a black box."""

from abc import abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from textattack_probe.errors import ProbeError, first_line
from textattack_probe.labels import abstain_class, match_labels
from textattack_probe.text.spans import Span
from textattack_probe.victims.base import ModelInput, Victim

# Probabilities that were rounded, or computed in half precision, miss 1 by up to this much.
_ROUNDING = 0.02


Objective = Callable[[torch.Tensor], torch.Tensor]


@dataclass(frozen=True, slots=True)
class Trace:
    """One example's way through the network. Gradients are those of the objective that was given, if any."""

    tokens: list[Span | None]  # None for a special token
    classified: int  # the token that the head reads
    embeddings: torch.Tensor  # tokens x width
    attention: torch.Tensor  # layers x queries x keys, averaged over heads
    embedding_gradient: torch.Tensor  # tokens x width, averaged over the scales
    attention_times_gradient: torch.Tensor  # keys, summed over layers, heads and queries


class UnknownClasses(ProbeError):
    """A function answers with class names, and nobody has said which class is which."""


class Classifier(Victim):
    """A victim that returns one row of class probabilities for each input.

    The rows are float64 and sum to 1, since TextAttack applies softmax again to a row that misses 1 by 1e-6.
    If the last of its `labels` is ABSTAIN, that class is an abstention. Only a `white_box` shows its inside.
    """

    white_box = False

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

    def cache_keys(self, inputs: Sequence[ModelInput]) -> list[Hashable]:
        """For each input, a value that is equal only for inputs that the model cannot tell apart."""
        return list(inputs)

    def readings(self, inputs: Sequence[ModelInput]) -> list[Hashable]:
        """The name that release 0.1.0 has for `cache_keys`."""
        return self.cache_keys(inputs)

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
        """The tokens that pieces of text reach the network as."""
        raise NotImplementedError

    def embed(self, ids: Sequence[int]) -> torch.Tensor:
        raise NotImplementedError


class CallableClassifier(Classifier):
    """Any function from a list of texts (or of tuples, for pairs) to one answer each.

    An answer is a row of probabilities or logits, the probability of class 1, a class number, a class name, a dict
    from class name to score, or what a Transformers pipeline returns.

    Args:
        function: The model.
        labels: The class names, in order. Needed when the function answers with names.
    """

    def __init__(self, function: Callable[[list[Any]], Any], *, labels: Sequence[str] | None = None) -> None:
        config = getattr(getattr(function, "model", None), "config", None)
        super().__init__(getattr(function, "model", function), class_names(config) if labels is None else labels)
        self.function = function

    def __call__(self, text_input_list: Sequence[ModelInput]) -> torch.Tensor:
        inputs = list(text_input_list)
        with self.meter.running(len(inputs)):
            answers = self.function(inputs)
        if isinstance(answers, torch.Tensor | np.ndarray):
            answers = answers.tolist()
        if not isinstance(answers, list | tuple) or len(answers) != len(inputs):
            raise ProbeError(
                f"The model was given a list of {len(inputs)} texts and returned {str(answers)[:60]!r}. "
                "It must take a list and return a list with one answer for each text."
            )
        rows = [self._probabilities(answer) for answer in answers]
        return torch.nn.utils.rnn.pad_sequence(rows, batch_first=True)

    def _probabilities(self, answer: Any) -> torch.Tensor:
        answer = answer.tolist() if hasattr(answer, "tolist") else answer
        if isinstance(answer, list) and answer and isinstance(answer[0], Mapping):
            answer = {entry["label"]: entry["score"] for entry in answer}
        if isinstance(answer, Mapping) and "label" in answer:
            binary = len(self.labels or ()) == 2 and answer.get("score", 0) > 0.5
            answer = self._two_classes(answer) if binary else answer["label"]
        if isinstance(answer, str | int):
            answer = {answer: 1.0}
        if isinstance(answer, Mapping):
            answer = self._row(answer)
        return _normalise(answer)

    def _two_classes(self, answer: Mapping[str, Any]) -> list[float]:
        scores = [answer["score"], 1 - answer["score"]]
        return scores[::-1] if self._classes([answer["label"]])[0] else scores

    def _row(self, scores: Mapping[Any, float]) -> list[float]:
        by_class = dict(zip(self._classes(list(scores)), scores.values(), strict=True))
        return [by_class.get(index, 0.0) for index in range(max(len(self.labels or "01"), max(by_class) + 1))]

    def _classes(self, answers: list[Any]) -> list[int]:
        if self.labels is not None:
            try:
                return match_labels(answers, self.labels)
            except ProbeError:
                raise ProbeError(
                    f"The model answered {answers!r}, but its classes are given as {self.labels!r}. "
                    "List them all, with labels=[...] or --labels."
                ) from None
        if not all(isinstance(answer, int) and 0 <= answer < 100_000 for answer in answers):
            raise UnknownClasses(
                f"The model answered {answers!r}. List its classes in order, with labels=[...] or --labels."
            )
        return [int(answer) for answer in answers]


def class_names(config: Any) -> list[str] | None:
    names = getattr(config, "id2label", None)
    return [str(names[index]) for index in sorted(names)] if names and len(names) > 1 else None


def _normalise(answer: Any) -> torch.Tensor:
    try:
        row = torch.tensor(answer, dtype=torch.float64).reshape(-1)
    except (TypeError, ValueError, RuntimeError) as error:
        raise ProbeError(f"The model answered {str(answer)[:60]!r}, not class scores: {first_line(error)}") from error
    if not len(row) or row.isnan().any() or row.isposinf().any():
        raise ProbeError(f"The model's scores are not all numbers: {row.tolist()}.")
    if len(row) == 1:
        if not 0 <= row[0] <= 1:
            raise ProbeError(f"The model answered {float(row[0])}. A single score must be the probability of class 1.")
        return torch.cat([1 - row, row])
    return row / row.sum() if row.min() >= 0 and abs(row.sum() - 1) < _ROUNDING else row.softmax(0)
