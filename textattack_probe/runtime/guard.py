"""What a wheel does with its defense.json: it puts the layers around the user's own model."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .layers import Entry, Example, Layer, Model, Rows, stack

# The user's function takes texts, or pairs if it is given pairs.
Predict = Callable[[list[Any]], ArrayLike]

TEXTS_A_CALL = 256
_SLACK = 0.02
# Other hardware or half precision moves a probability by less than this share of it.
_SAME_MODEL = 0.05


class Guard:
    """A shipped defense. `shipped` is the wheel's defense.json, which only the code beside it reads.

    `load_language_model` takes a name and a language. Only a wheel that was asked to use such a model has it.
    """

    def __init__(self, shipped: Entry, load_language_model: Callable[[str, str], Any] | None = None) -> None:
        self._shipped, self._load_language_model = shipped, load_language_model
        self.labels: tuple[str, ...] | None = shipped["labels"] and tuple(shipped["labels"])
        self.thresholds: dict[str, float | None] = dict(shipped["thresholds"])

    @cached_property
    def _layers(self) -> list[Layer]:
        layers = []
        for entry in self._shipped["layers"]:
            from_entry = import_module(f".{entry['kind']}", __package__).from_entry
            if entry.get("masked_lm") and self._load_language_model:
                layers.append(from_entry(entry, self._load_language_model(entry["masked_lm"], entry["language"]).judge))
            else:
                layers.append(from_entry(entry))
        return layers

    def protect(
        self, predict: Predict, *, batch_size: int = TEXTS_A_CALL, any_model: bool = False
    ) -> Callable[[Iterable[Example]], Rows]:
        """Return the defended `predict`. Both take a list of texts, and give a row of probabilities for each.

        Args:
            predict: The model that was defended, with a column for each of `LABELS`, in that order.
            batch_size: The most texts that it gets in one call. A defense asks it several for each of yours.
            any_model: Do not make sure that it is the retrained model, if the defense has one.
        """
        if not callable(predict):
            raise TypeError(f"protect takes a function such as model.predict_proba, not a {type(predict).__name__}.")
        if batch_size < 1:
            raise ValueError(f"batch_size must be at least 1, not {batch_size}.")
        self._check_order(predict)
        model = Model(partial(self._ask, predict, batch_size), self._shipped["multi_label"])
        if not any_model:
            self._check_retrained(model)
        defended = stack(model, self._layers)

        def protected(texts: Iterable[Example]) -> Rows:
            examples = _examples(texts)
            if not examples:
                return np.empty((0, len(self.labels or ()) + int(self._shipped["abstains"])))
            return defended.predict(examples)

        return protected

    def flagged(self, rows: ArrayLike) -> NDArray[np.bool_]:
        """Return for each row of probabilities whether it is flagged, by the rule that the defense was built for."""
        if not (self.labels and self.thresholds):
            raise ValueError("This defense holds no class to detect with its threshold, so read the rows yourself.")
        scores = np.asarray(rows, dtype=np.float64)
        flags = np.zeros(len(scores), dtype=np.bool_)
        for label, threshold in self.thresholds.items():
            column = self.labels.index(label)
            flags |= scores.argmax(1) == column if threshold is None else scores[:, column] >= threshold
        return flags

    def _ask(self, predict: Predict, batch_size: int, examples: Sequence[Example]) -> Rows:
        batches = (examples[start : start + batch_size] for start in range(0, len(examples), batch_size))
        return np.concatenate([self._checked(predict(list(batch)), len(batch)) for batch in batches])

    def _checked(self, answer: ArrayLike, texts: int) -> Rows:
        """Return the answer as rows. Anything else would be misread without a sign, so it is refused."""
        wanted = "predict must give a row of probabilities for each text"
        try:
            rows = np.asarray(answer, dtype=np.float64)
        except (TypeError, ValueError) as error:
            raise ValueError(f"{wanted}, and its answer is no table of numbers: {error}") from error
        if rows.ndim != 2 or rows.shape != (texts, len(self.labels or rows.T)):
            raise ValueError(f"{wanted}, for the classes {self.labels}. {texts} texts gave the shape {rows.shape}.")
        if not (rows.min() >= 0 and rows.max() <= 1):
            raise ValueError(f"{wanted}, and it gave numbers from {rows.min()} to {rows.max()}.")
        if self._shipped["multi_label"]:
            return rows
        sums = rows.sum(1, keepdims=True)
        if abs(sums - 1).max() > _SLACK:
            raise ValueError(f"{wanted}, and the defense was built for rows that sum to 1. These do not.")
        normalised: Rows = rows / sums
        return normalised

    def _check_order(self, predict: Predict) -> None:
        """An estimator states the order of its columns, which `--labels` may have changed for the defense."""
        classes = getattr(getattr(predict, "__self__", None), "classes_", ())
        own, ours = ([str(one).casefold() for one in names] for names in (classes, self.labels or ()))
        if own != ours and sorted(own) == sorted(ours) and not all(name.isdigit() for name in own):
            raise ValueError(f"The model's columns are {own}, and the defense needs them in the order {ours}.")

    def _check_retrained(self, model: Model) -> None:
        if not (expected := self._shipped["retrained"]):
            return
        if not np.allclose(model.predict(list(expected)), list(expected.values()), rtol=_SAME_MODEL, atol=1e-6):
            raise ValueError(
                "The model was retrained for this defense, and this is another one. Load the one in the defended "
                "folder's network/. If this is a copy of it in another form, give any_model=True."
            )


def _examples(texts: Iterable[Example]) -> list[Example]:
    if isinstance(texts, str | bytes):
        raise TypeError("Give a list of texts, not one text.")
    examples = [tuple(one) if isinstance(one, list) else one for one in texts]
    for place, one in enumerate(examples):
        if not all(isinstance(text, str) for text in (one if isinstance(one, tuple) else (one,))):
            raise TypeError(
                f"Each text must be a str, or a pair of them, and number {place} is a {type(one).__name__}."
            )
    return examples
