"""Any function as a black-box classifier."""

import string
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import torch

from textattack_probe.errors import ProbeError, first_line
from textattack_probe.text.labels import class_names, match_label
from textattack_probe.utils.lanes import batched
from textattack_probe.utils.validation import check_flag
from textattack_probe.victims.base import TEXTS_A_CALL, ModelInput, one_for_each
from textattack_probe.victims.classifier import Classifier

# Probabilities that were rounded, or computed in half precision, miss 1 by up to this much.
_ROUNDING = 0.02
# Logits that are near 0 for one text are rarely so for all of these.
_TELLING_TEXTS = ("I love it, this is wonderful!", "This is awful, and I hate it.", "Where is my money?", "ok", "4 %")


class UnknownClasses(ProbeError):
    """A function answers with class names, and nobody has said which class is which."""

    names: Sequence[str] = ()  # those in the answer


class UnclearScores(ProbeError):
    """A function's scores may be independent probabilities or logits."""


class CallableClassifier(Classifier):
    """Any function from a list of texts (or of tuples, for pairs) to one answer each.

    An answer is a row of probabilities or logits, the probability of class 1, a class number, a class name, a dict
    from class name to score, or what a Transformers pipeline returns. A multi-label one may also be a list of names.

    Args:
        function: The model.
        labels: The class names, in order. Needed when the function answers with names.
        multi_label: Whether each label has a score of its own. Needed when scores from 0 to 1 do not sum to 1.
    """

    def __init__(
        self,
        function: Callable[[list[Any]], object],
        *,
        labels: Sequence[str] | None = None,
        multi_label: bool | None = None,
    ) -> None:
        check_flag("multi_label", multi_label, optional=True)
        config = getattr(getattr(function, "model", None), "config", None)
        super().__init__(getattr(function, "model", function), class_names(config) if labels is None else labels)
        if multi_label is None and class_names(config):
            multi_label = getattr(config, "problem_type", None) == "multi_label_classification"
        self.function, self.multi_label = function, bool(multi_label)
        self._kind_is_known, self._gives_logits = multi_label is not None, False

    def __call__(self, text_input_list: Sequence[ModelInput]) -> torch.Tensor:
        inputs = list(text_input_list)
        with self.meter.running(len(inputs)):
            answers = self._answers(inputs)
        rows = self._rows(answers)
        for answer, row in zip(answers, rows, strict=True):
            if not (
                self._kind_is_known or self._gives_logits or _sums_to_one(row) or self._lists_the_best(answer, row)
            ):
                self._settle(inputs[0], row)
        return torch.nn.utils.rnn.pad_sequence(list(map(self._probabilities, rows)), batch_first=True)

    def _ask(self, inputs: list[ModelInput]) -> object:
        return self.function(inputs)

    def _answers(self, inputs: list[ModelInput]) -> Sequence[object]:
        return batched(id(self), lambda batch: one_for_each(self._ask(batch), batch), inputs, TEXTS_A_CALL)

    def _rows(self, answers: Sequence[object]) -> list[torch.Tensor]:
        rows = [self._row(answer) for answer in answers]
        self._gives_logits |= any(row.min() < 0 or row.max() > 1 + _ROUNDING for row in rows)
        return rows

    def _lists_the_best(self, answer: object, row: torch.Tensor) -> bool:
        """Tell whether the answer names only some classes, whose probabilities leave room for the others."""
        return isinstance(answer, Mapping | list) and len(answer) < len(row) and float(row.sum()) < 1

    def _settle(self, example: ModelInput, row: torch.Tensor) -> None:
        inputs: list[ModelInput] = [
            text if isinstance(example, str) else (text,) * len(example) for text in _TELLING_TEXTS
        ]
        with suppress(Exception):  # The user's function may raise anything.
            self._rows(self._answers(inputs))
        if not self._gives_logits:
            raise UnclearScores(
                f"The model's scores {[round(score, 3) for score in row[:8].tolist()]} lie between 0 and 1 but do not "
                "sum to 1. Is it a multi-label model, with a probability for each label? Then give --multi-label or "
                "multi_label=True. If they are logits of one class each, give --single-label or multi_label=False."
            )

    def _probabilities(self, row: torch.Tensor) -> torch.Tensor:
        if self.multi_label:
            return row.sigmoid() if self._gives_logits else row.clamp(max=1)
        # A class name is a certain answer, also from a function that gives logits for other texts.
        is_logits = self._gives_logits and row.count_nonzero() > 1
        return row / row.sum() if _sums_to_one(row) and not is_logits else row.softmax(0)

    def _row(self, answer: object) -> torch.Tensor:
        scores = answer.tolist() if hasattr(answer, "tolist") else answer
        try:
            scores = self._by_label(scores) if self.multi_label else self._by_class(scores)
            row = torch.tensor(self._in_order(scores) if isinstance(scores, Mapping) else scores, dtype=torch.float64)
        except ProbeError:
            raise
        except (TypeError, ValueError, KeyError, RuntimeError) as error:
            raise ProbeError(
                f"The model answered {str(answer)[:60]!r}, not class scores: {first_line(error)}"
            ) from error
        if not len(row := row.reshape(-1)) or row.isnan().any() or row.isposinf().any():
            raise ProbeError(f"The model's scores are not all numbers: {row.tolist()}.")
        if self.multi_label and self.labels and len(row) != len(self.labels):
            raise ProbeError(
                f"The model answered with {len(row)} scores, and has the {len(self.labels)} labels {self.labels}."
            )
        if len(row) > 1 or self.multi_label:
            return row
        if not 0 <= row[0] <= 1:
            raise ProbeError(f"The model answered {float(row[0])}. A single score must be the probability of class 1.")
        return torch.cat([1 - row, row])

    def _by_label(self, answer: object) -> object:
        answer = [answer] if isinstance(answer, str) or (isinstance(answer, Mapping) and "label" in answer) else answer
        if isinstance(answer, list | tuple | set | frozenset) and all(isinstance(name, str) for name in answer):
            return dict.fromkeys(answer, 1.0)
        return _from_entries(answer)

    def _by_class(self, answer: object) -> object:
        answer = _from_entries(answer)
        if isinstance(answer, Mapping) and "label" in answer:
            score = answer.get("score") or 0
            if len(self.labels or ()) == 2 and score > 0.5:
                return [1 - score, score] if self._class_of(answer["label"], [answer["label"]]) else [score, 1 - score]
            answer = answer["label"]
        if isinstance(answer, Mapping) and (not answer or None in answer.values()):
            raise ValueError("a class or a score is missing.")
        return {answer: 1.0} if isinstance(answer, str | int) else answer

    def _in_order(self, scores: Mapping[object, float]) -> list[float]:
        by_class = {self._class_of(name, list(scores)): score for name, score in scores.items()}
        width = max(len(self.labels or "01"), max(by_class, default=0) + 1)
        return [by_class.get(index, 0.0) for index in range(width)]

    def _class_of(self, name: object, names: list[object]) -> int:
        if self.labels is None:
            if isinstance(name, int) and 0 <= name < 100_000:
                return int(name)
            error = UnknownClasses(
                f"The model answered {names!r}. List its classes in order, with labels=[...] or --labels."
            )
            error.names = list(map(str, names))
            raise error
        # A prompted model writes a class as a sentence: `Positive.`
        for spelling in (name, str(name).strip(string.whitespace + ".!:;,*`'\"“”")):
            if (index := match_label(spelling, self.labels)) is not None:
                return index
        raise ProbeError(
            f"The model answered {names!r}, but its classes are given as {self.labels!r}. "
            "List them all, with labels=[...] or --labels."
        )


def _from_entries(answer: object) -> object:
    """Return a pipeline's `[{"label": ..., "score": ...}]` as a dict."""
    if isinstance(answer, list) and answer and isinstance(answer[0], Mapping):
        return {entry["label"]: entry["score"] for entry in answer}
    return answer


def _sums_to_one(row: torch.Tensor) -> bool:
    return bool(row.min() >= 0 and abs(row.sum() - 1) < _ROUNDING)
