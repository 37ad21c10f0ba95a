"""A reader that distrusts an answer from a sentence which looks like a distractor."""

import copy
import math
from bisect import bisect_right
from collections.abc import Sequence
from typing import Self

from textattack_probe.defenses.base import Wrapper
from textattack_probe.defenses.rerank.sentence_trust import trust
from textattack_probe.defenses.rerank.sentence_words import sentence_spans
from textattack_probe.defenses.rerank.suspicion import suspicion
from textattack_probe.errors import ProbeError
from textattack_probe.text.passages import with_blank_lines
from textattack_probe.victims.adapt import as_reader
from textattack_probe.victims.reader import Prediction, Reader

_ALTERNATIVES = 20
_TINY = 1e-300
# For each version, the logits that a unit of trust and of suspicion is worth. Chosen on questions of no benchmark.
_WEIGHTS = {1: (1.0, 0.0), 2: (0.5, -5.0)}


class RerankDefense(Wrapper, Reader):
    """Shifts the logits of the answers in each sentence by its trust and its suspicion.

    It needs no training, and no further pass.

    Args:
        model_wrapper: A reader of English that points at spans.
        version: How sentences are weighed. 1 is for the folders that were built with it, and costs more clean F1.
    """

    inner: Reader
    weighs_sentences = True

    def __init__(self, model_wrapper: object, *, version: int = 2) -> None:
        if version not in _WEIGHTS:
            raise ProbeError(f"rerank has the versions 1 and 2, not {version!r}.")
        self.inner, self.version = as_reader(model_wrapper), version
        super().__init__(self.inner.model)
        self.meter, self.score, self.notices = self.inner.meter, self.inner.score, self.inner.notices

    def told(self, no_answer: bool | None) -> Self:
        """The same, around a reader that may or may not give no answer."""
        if (inner := as_reader(self.inner, no_answer)) is self.inner:
            return self
        changed = copy.copy(self)
        changed.inner = inner
        return changed

    def __call__(self, text_input_list: Sequence[tuple[str, str]]) -> list[Prediction]:
        predictions = self.inner(text_input_list)
        return [_reranked(*pair, one, self.version) for pair, one in zip(text_input_list, predictions, strict=True)]

    def settings(self) -> dict[str, object]:
        return {"kind": "rerank"} | ({} if self.version == 1 else {"version": self.version})


def _reranked(question: str, context: str, prediction: Prediction, version: int) -> Prediction:
    if not prediction.places:
        raise ProbeError("rerank needs a reader that points at spans of the passage, and this one gives only a text.")
    spans, read = sentence_spans(context), with_blank_lines(context)
    sentences = [context[start:end] for start, end in spans]
    for_trust, for_suspicion = _WEIGHTS[version]
    pairs = zip(trust(question, sentences), suspicion(question, sentences), strict=True)
    trusts = [for_trust * trusted + for_suspicion * suspected for trusted, suspected in pairs]
    starts = [start for start, _ in spans]

    def logit(place: tuple[int, int], probability: float) -> float:
        first, last = (max(bisect_right(starts, at) - 1, 0) for at in (place[0], max(place[1] - 1, place[0])))
        return math.log(max(probability, _TINY)) + min(trusts[first : last + 1])

    # The reader's own list may be filled by one sentence, so the best answer from each token is weighed too.
    ends = zip(prediction.start_probabilities, prediction.ends, strict=True)
    from_tokens = [((start, end), p) for (start, p), end in ends]
    listed = zip(prediction.places, (p for _, p in prediction.alternatives), strict=True)
    chances = dict([*sorted(from_tokens, key=lambda pair: pair[1]), *listed])
    declining = chances.pop((0, 0), None)
    logits = {place: logit(place, p) for place, p in chances.items()}
    if not logits:
        return prediction
    # The best answer keeps the lead that the reader's own had over giving none, so it declines as often as before.
    offset = math.log(max(*chances.values(), _TINY)) - max(logits.values())
    weights = {place: math.exp(value + offset) for place, value in logits.items()}
    if declining is not None:
        weights[0, 0] = declining
    best = sorted(weights, key=lambda place: -weights[place])[:_ALTERNATIVES]
    total = sum(weights[place] for place in best)
    return Prediction(
        tuple((read[start:end].strip(), weights[start, end] / total) for start, end in best),
        tuple(best),
        tuple((place[0], weights[place] / total) for place, _ in from_tokens),
        prediction.ends,
    )
