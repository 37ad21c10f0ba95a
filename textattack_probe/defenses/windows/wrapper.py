"""A detector that also reads a text in pieces, so that neither padding nor length can hide what it looks for."""

import math
from collections.abc import Iterator, Mapping, Sequence
from operator import itemgetter
from typing import Self

import numpy as np
import regex
import torch
from more_itertools import map_reduce

from textattack_probe.defenses.base import Defense
from textattack_probe.defenses.memory import recall
from textattack_probe.errors import ProbeError
from textattack_probe.text.passages import sentences
from textattack_probe.text.spans import Span
from textattack_probe.victims.base import ModelInput
from textattack_probe.victims.local.estimators import under_a_threshold

SENTENCE = "sentence"
# From a window's words to the step between two. Windows pay no heed to punctuation, which an attacker can leave out.
STEPS = {4: 1, 8: 2, 16: 4, 32: 8}
KINDS = (SENTENCE, *map(str, STEPS))
_TOKEN = regex.compile(r"\S+")
_TINY = 1e-300
_QUANTILE = 0.97
_MARGIN = 1e-4


class WindowsDefense(Defense):
    """Gives one class the highest score of the whole text, of any sentence, and of any window of a few words.

    A piece is likelier than a whole text to alarm by chance, so its log-odds are lowered by a penalty.

    Args:
        model_wrapper: A classifier that has its labels, and does not abstain.
        detect: The number of the class.
        penalties: For each kind of piece.
        has_threshold: Whether the class is given from a probability on, and not when it is the likeliest.
    """

    is_calibrated = True

    def __init__(self, model_wrapper: object, detect: int, penalties: Mapping[str, float], has_threshold: bool) -> None:
        super().__init__(model_wrapper)
        self.detect, self.penalties, self.has_threshold = detect, dict(penalties), has_threshold

    @classmethod
    def calibrated(
        cls, model_wrapper: object, detect: int, threshold: float | None, harmless: Sequence[ModelInput], extra: float
    ) -> Self:
        """A defense with the lowest penalties at which pieces flag at most the share `extra` of the harmless texts."""
        defense = cls(model_wrapper, detect, {}, threshold is not None)
        limit = 0.0 if threshold is None else math.log(threshold / (1 - threshold))
        with under_a_threshold(defense.has_threshold):
            wholes = defense._log_odds(defense._rows(harmless)).tolist()
            unflagged = [text for text, whole in zip(harmless, wholes, strict=True) if whole < limit]
            worst = defense._worst_pieces(unflagged)
        # Each kind is first brought to one level, and then all are raised together.
        by_kind = {kind: [own[kind] for own in worst if kind in own] for kind in KINDS}
        if not any(by_kind.values()):
            raise ProbeError("The harmless texts are all too short to calibrate on, or the model flags them all.")
        every = [score for scores in by_kind.values() for score in scores]
        levels = {kind: float(np.quantile(own or every, _QUANTILE, method="lower")) for kind, own in by_kind.items()}
        excesses = sorted((max(own[kind] - levels[kind] for kind in own) for own in worst if own), reverse=True)
        excess = excesses[min(int(extra * len(harmless)), len(excesses) - 1)] + _MARGIN
        defense.penalties = {kind: max(level + excess - limit, 0.0) for kind, level in levels.items()}
        return defense

    def __call__(self, text_input_list: Sequence[ModelInput]) -> torch.Tensor:
        rows = self._rows(text_input_list)
        pieces = [
            max((score - self.penalties[kind] for kind, score in own.items()), default=-math.inf)
            for own in self._worst_pieces(text_input_list)
        ]
        rise = (rows.new_tensor(pieces) - self._log_odds(rows)).clamp(min=0)
        raised = rows.clone()
        if self.multi_label:
            raised[:, self.detect] = (self._log_odds(rows) + rise).sigmoid()
        else:
            logits = rows.clamp(min=_TINY).log()
            logits[:, self.detect] += rise
            raised = logits.softmax(1)
        raised[raised < math.sqrt(_TINY)] = 0  # A model that gives only labels must still be seen to.
        return torch.where(rise[:, None] > 0, raised, rows)

    def _rows(self, inputs: Sequence[ModelInput]) -> torch.Tensor:
        rows = recall(self.inner, inputs)
        # A model that answers with a class number gives no column for the classes above it.
        return torch.nn.functional.pad(rows, (0, len(self.labels or ()) - rows.shape[1]))

    def _log_odds(self, rows: torch.Tensor) -> torch.Tensor:
        own, others = rows[:, self.detect], rows.index_fill(1, torch.tensor(self.detect), 0)
        rest = 1 - own if self.multi_label else others.sum(1) if self.has_threshold else others.amax(1)
        return own.clamp(min=_TINY).log() - rest.clamp(min=_TINY).log()

    def _worst_pieces(self, inputs: Sequence[ModelInput]) -> list[dict[str, float]]:
        """For each input, the highest log-odds of each kind of piece that it has."""
        pieces = [list(_pieces(one)) for one in inputs]
        distinct = list(dict.fromkeys(piece for own in pieces for _, piece in own))
        scores = dict(zip(distinct, self._log_odds(self._rows(distinct)).tolist(), strict=True)) if distinct else {}
        return [map_reduce(own, itemgetter(0), lambda piece: scores[piece[1]], max) for own in pieces]

    def unseen(self, columns: Mapping[str, str]) -> list[Span]:
        return []

    def settings(self) -> dict[str, object]:
        return {
            "kind": "windows",
            "detect": self.detect,
            "penalties": self.penalties,
            "has_threshold": self.has_threshold,
        }


def _pieces(example: ModelInput) -> Iterator[tuple[str, ModelInput]]:
    """An example's pieces, each with its kind. Of a pair, one text at a time is cut."""
    if isinstance(example, str):
        yield from _pieces_of_text(example)
        return
    for place, text in enumerate(example):
        yield from ((kind, (*example[:place], piece, *example[place + 1 :])) for kind, piece in _pieces_of_text(text))


def _pieces_of_text(text: str) -> Iterator[tuple[str, str]]:
    if len(own := sentences(text)) > 1:
        yield from ((SENTENCE, sentence) for sentence in own)
    words = _TOKEN.findall(text)
    for size, step in STEPS.items():
        last = len(words) - size
        for start in [*range(0, last, step), last] if last > 0 else ():
            yield str(size), " ".join(words[start : start + size])
