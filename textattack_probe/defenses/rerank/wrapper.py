"""A reader that does not get to see what looks like a distractor."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from typing import Self

from textattack_probe.defenses.base import Wrapper
from textattack_probe.errors import ProbeError
from textattack_probe.runtime.rerank.screening import removals, without
from textattack_probe.utils.notices import notice
from textattack_probe.victims.adapt import as_reader
from textattack_probe.victims.reader import Prediction, Reader

VERSION = 5


class RerankDefense(Wrapper, Reader):
    """Removes the sentences and clauses that look like distractors before the reader sees the passage.

    It needs no training, and no further pass. The answers' offsets point into the whole passage.

    Args:
        model_wrapper: Any reader of English.
        version: The version that it was checked as. One below today's draws a warning to check it again.
    """

    inner: Reader
    weighs_sentences = True

    def __init__(self, model_wrapper: object, *, version: int = VERSION) -> None:
        if version not in range(1, VERSION + 1):
            raise ProbeError(f"rerank has the versions 1 to {VERSION}, not {version!r}.")
        self.inner = as_reader(model_wrapper)
        super().__init__(self.inner.model)
        self.meter, self.score, self.notices = self.inner.meter, self.inner.score, self.inner.notices
        if version < VERSION:
            notice("rerank now removes other statements, so its answers may have changed. Check the model again.")

    def told(self, no_answer: bool | None) -> Self:
        """The same, around a reader that may or may not give no answer."""
        if (inner := as_reader(self.inner, no_answer)) is self.inner:
            return self
        changed = copy.copy(self)
        changed.inner = inner
        return changed

    def __call__(self, text_input_list: Sequence[tuple[str, str]]) -> list[Prediction]:
        if any(isinstance(pair, str) or len(pair) != 2 for pair in text_input_list):
            raise ProbeError("A reader takes (question, context) pairs. Attack it with a recipe such as add-sent.")
        cuts = [removals(*pair) for pair in text_input_list]
        pairs = zip(text_input_list, cuts, strict=True)
        predictions = self.inner([(question, without(context, own)) for (question, context), own in pairs])
        return [_in_whole_passage(*pair) for pair in zip(predictions, cuts, strict=True)]

    def as_read(self, question: str, context: str) -> str:
        return without(context, removals(question, context))

    def settings(self) -> dict[str, object]:
        return {"kind": "rerank", "version": VERSION}


def _in_whole_passage(prediction: Prediction, cuts: list[tuple[int, int]]) -> Prediction:
    def start_of(offset: int) -> int:
        for start, end in reversed(cuts):
            offset += end - start if offset >= start else 0
        return offset

    def end_of(offset: int) -> int:
        return start_of(offset - 1) + 1

    return replace(
        prediction,
        places=tuple((start_of(start), end_of(end)) if end else (0, 0) for start, end in prediction.places),
        start_probabilities=tuple((start_of(start), chance) for start, chance in prediction.start_probabilities),
        ends=tuple(map(end_of, prediction.ends)),
    )
