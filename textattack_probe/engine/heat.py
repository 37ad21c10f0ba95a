"""Where the model looked, for the report's heat maps. It reuses what the attack has already computed."""

from typing import Any

from textattack_probe.errors import ProbeError
from textattack_probe.rankings import is_white_box, word_importance
from textattack_probe.runs.records import ANSWER_PROBABILITY
from textattack_probe.search_methods.base import SearchRecord
from textattack_probe.text.attacked import columns_of, whole_words
from textattack_probe.text.spans import Span
from textattack_probe.victims.base import Victim
from textattack_probe.victims.reader import Prediction

_FAINTEST = 0.05


def heat_map(victim: Victim, outcome: Any, search: SearchRecord | None) -> tuple[str | None, list[list[Any]]]:
    """The kind of weight, and `[column, start, end, weight]` for the words that have some. The greatest is 1."""
    kind, weights = _weights(victim, outcome, search)
    greatest = max(weights.values(), default=0)
    if greatest <= 0:
        return None, []
    shares = {span: round(weight / greatest, 2) for span, weight in weights.items() if weight >= _FAINTEST * greatest}
    return kind, [[span.column, span.start, span.end, share] for span, share in shares.items()]


def _weights(victim: Victim, outcome: Any, search: SearchRecord | None) -> tuple[str, dict[Span, float]]:
    before, after = outcome.original_result, outcome.perturbed_result
    if isinstance(prediction := after.raw_output, Prediction):
        spans = list(zip(prediction.places, prediction.alternatives, strict=False))
        return ANSWER_PROBABILITY, {
            word: sum(p for (start, end), (_, p) in spans if start < word.end and word.start < end)
            for word in whole_words(after.attacked_text).values()
            if word.column == "context"
        }
    if search and search.importance:
        return search.importance.ranking, dict(search.importance.weights)
    if not is_white_box(victim):
        return "", {}
    words = list(whole_words(before.attacked_text).values())
    try:
        weights = word_importance("attention", victim, columns_of(before.attacked_text), words, before.output)
    except ProbeError:  # A model that hides its attention is still audited.
        return "", {}
    return "attention", dict(zip(words, weights, strict=True))
