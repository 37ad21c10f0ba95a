"""A layer of defense around a classifier, and a stack of them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

Example = str | tuple[str, ...]
Rows = NDArray[np.float64]
Entry = Mapping[str, Any]

TINY = 1e-300
# What the classes keep of an abstention's scores: too little to lure a search into texts that are declined anyway.
_LEFT_TO_CLASSES = 1e-9


@dataclass(frozen=True, slots=True)
class Model:
    """What a layer wraps. `predict` gives a row of probabilities for each example, with a column for each class."""

    predict: Callable[[Sequence[Example]], Rows]
    multi_label: bool = False


class Layer(ABC):
    """A defense that is made from its entry in defense.json, which holds all that decides its answers."""

    def __init__(self, entry: Entry) -> None:
        self.entry = entry

    @abstractmethod
    def scores(self, model: Model, examples: Sequence[Example]) -> Rows:
        """Return the defended rows, for one call of `model.predict`."""


def stack(model: Model, layers: Iterable[Layer]) -> Model:
    """Return the model behind the layers, which are listed from the inside out."""
    for layer in layers:
        model = Model(partial(layer.scores, model), model.multi_label)
    return model


def declining(rows: Rows, declined: list[bool]) -> Rows:
    """Move the scores of the declined rows to the last column, in place."""
    rows[declined] *= _LEFT_TO_CLASSES
    rows[declined, -1] += 1 - _LEFT_TO_CLASSES
    return rows
