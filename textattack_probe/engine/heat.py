"""Where the model looked, for the report's heat maps. It reuses what the attack has already computed."""

from textattack.attack_results import AttackResult, SkippedAttackResult

from textattack_probe.attack_recipes.results import ProbeResult
from textattack_probe.rankings import is_white_box, word_importance
from textattack_probe.runs.records import ANSWER_PROBABILITY
from textattack_probe.text.attacked import columns_of, whole_words
from textattack_probe.text.spans import Span
from textattack_probe.victims.base import Victim
from textattack_probe.victims.reader import Prediction

_FAINTEST = 0.05


def heat_map(victim: Victim, outcome: AttackResult | None) -> tuple[str | None, list[tuple[str, int, int, float]]]:
    """Return the kind of weight, and the column, start, end and weight of the words that have some, up to 1."""
    if outcome is None or isinstance(outcome, SkippedAttackResult):
        return None, []
    kind, weights = _weights(victim, outcome)
    greatest = max(weights.values(), default=0)
    if greatest <= 0:
        return None, []
    shares = {span: round(weight / greatest, 2) for span, weight in weights.items() if weight >= _FAINTEST * greatest}
    return kind, [(span.column, span.start, span.end, share) for span, share in shares.items()]


def _weights(victim: Victim, outcome: AttackResult) -> tuple[str, dict[Span, float]]:
    before, after = outcome.original_result, outcome.perturbed_result
    if isinstance(prediction := after.raw_output, Prediction):
        spans = list(zip(prediction.places, prediction.alternatives, strict=False))
        return ANSWER_PROBABILITY, {
            word: sum(p for (start, end), (_, p) in spans if start < word.end and word.start < end)
            for word in whole_words(after.attacked_text).values()
            if word.column == "context"
        }
    if isinstance(outcome, ProbeResult) and (search := outcome.search) and search.importance:
        return search.importance.ranking, dict(search.importance.weights)
    if not is_white_box(victim):
        return "", {}
    words = list(whole_words(before.attacked_text).values())
    try:
        weights = word_importance("attention", victim, columns_of(before.attacked_text), words, before.output)
    except Exception:  # A model that hides its attention, or has no room for it, keeps its result.
        return "", {}
    return "attention", dict(zip(words, weights, strict=True))
