"""The models that `defend auto` can put in the place of the user's."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace

from textattack_probe.api.auto.rows import Split
from textattack_probe.datasets.rows import Example
from textattack_probe.defenses.training.estimators import Letters, refitted
from textattack_probe.defenses.training.retraining import Attacked, augment
from textattack_probe.defenses.training.trainer import Schedule
from textattack_probe.engine.sampling import draw_sample
from textattack_probe.victims.base import Victim
from textattack_probe.victims.local.estimators import EstimatorClassifier

# From a row's id to its adversarial copies.
Copies = Mapping[str, list[tuple[str, ...]]]
_TEXTS_COMPARED = 200
_MUCH_CLOSER = 0.02


class Retraining(ABC):
    """`rows` are all of TRAIN, by their id and with the model's own classes, which a detector's rows have lost."""

    most_rows: int  # The most rows that are attacked for copies.

    def __init__(self, rows: Mapping[str, Example], split: Split) -> None:
        self._rows, self._split = rows, split

    @abstractmethod
    def trained(self, model: Victim, copies: Copies) -> Victim:
        """Return a new model that has learned the copies and no row that is held apart."""

    def finished(self, model: Victim, copies: Copies) -> Victim:
        """Return the model to store, once `model` has been chosen."""
        return model


class FineTuning(Retraining):
    most_rows = 2000

    def __init__(self, rows: Mapping[str, Example], split: Split, schedule: Schedule) -> None:
        super().__init__(rows, split)
        self._schedule = schedule

    def trained(self, model: Victim, copies: Copies) -> Victim:
        attacked = [Attacked(self._rows[name], own) for name, own in copies.items()]
        # Only a detector's own class is attacked, and without as many harmless texts it would learn to flag everything.
        harmless = {row.truth for row in self._split.harmless}
        others = (row for row in self._split.learned if row.truth in harmless)
        drawn = draw_sample(others, sum(1 + len(own) for own in copies.values()), self._schedule.seed)
        rows = [*attacked, *(Attacked(self._rows[row.id], []) for row in drawn)]
        return augment(copy.deepcopy(model), rows, self._schedule)


class Refitting(Retraining):
    """Fits a scikit-learn pipeline afresh."""

    most_rows = 200

    def __init__(self, rows: Mapping[str, Example], split: Split, model: EstimatorClassifier) -> None:
        super().__init__(rows, split)
        self._model = model

    def trained(self, model: Victim, copies: Copies) -> Victim:
        return self._fitted(model, self._split.learned, copies)

    def finished(self, model: Victim, copies: Copies) -> Victim:
        return self._fitted(model, self._split.spare, copies)

    def on_letters(self, letters: Letters) -> Victim:
        return refitted(self._model, [self._rows[row.id] for row in self._split.learned], letters)

    def stand_in(self) -> Victim | None:
        """If TRAIN is just what the model was trained on, return it as it would be without the rows held apart.

        Any model that has seen a row is right on it. So the test is on halves of the rows, which none has seen: there,
        fitting on all of TRAIN gives the model's own scores again.
        """
        without_held, with_all = self.trained(self._model, {}), refitted(self._model, list(self._rows.values()))
        held = [*self._split.judged[:_TEXTS_COMPARED], *self._split.harmless[:_TEXTS_COMPARED]]
        halves = [replace(row, texts=tuple(text[len(text) // 2 :] for text in row.texts)).model_input for row in held]
        scores = self._model(halves)
        near, far = (float((one(halves) - scores).abs().sum()) for one in (with_all, without_held))
        return without_held if near <= _MUCH_CLOSER * far else None

    def _fitted(self, model: Victim, rows: Sequence[Example], copies: Copies) -> Victim:
        assert isinstance(model, EstimatorClassifier)
        adversarial = [replace(self._rows[name], texts=texts) for name, own in copies.items() for texts in own]
        return refitted(model, [*(self._rows[row.id] for row in rows), *adversarial])
