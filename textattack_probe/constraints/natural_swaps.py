"""The rules for swapping English words, which `words:K` and `rephrase` share."""

from functools import cache

from textattack_probe.constraints.meaning_guard import MeaningGuard
from textattack_probe.language.profiles import ENGLISH, plain
from textattack_probe.language.swaps import CONTEXT_WORDS
from textattack_probe.language.synonyms import mostly_mean_the_same
from textattack_probe.models.masked_lm import MaskedLanguageModel, MaskedPlace
from textattack_probe.models.near_words import near_words
from textattack_probe.text.changes import Change, find_changes, surroundings
from textattack_probe.text.spans import Columns

# Stricter than the guard's default: a search for the swap that moves the model most finds the guard's mistakes first.
MIN_ENTAILMENT = 0.9
_READ_WORDS = 20
# In nats: how much less likely than the old word the new one may be, and the least that it may be.
_LESS_LIKELY, _LEAST_LIKELY = 4.0, -10.0


@cache
def strict_guard(language: str) -> MeaningGuard:
    """Return the one guard that all threats share, since it remembers its verdicts."""
    return MeaningGuard(language, min_entailment=MIN_ENTAILMENT)


def swaps_read_well(original: Columns, swapped: Columns) -> bool:
    """Whether each new word is a synonym or a near word, keeps the grammar, and is about as fluent."""
    changes = find_changes(original, swapped)
    if not all(_is_a_synonym(original, change) for change in changes):
        return False
    return strict_guard(ENGLISH.code)._passes_the_rules(original, changes) and all(
        _is_as_fluent(original, change) for change in changes
    )


def swaps_keep_the_meaning(original: Columns, swapped: Columns) -> bool:
    """Whether the entailment model passes them. That costs more than a query, so it comes last."""
    return strict_guard(ENGLISH.code)._allows(original, [_without_plain_synonyms(original, swapped)])[0]


def _is_a_synonym(original: Columns, change: Change) -> bool:
    left, right = surroundings(original, change.old_span, CONTEXT_WORDS)
    return change.new in near_words(left, change.old, right)


def _is_as_fluent(original: Columns, change: Change) -> bool:
    """By a masked language model that is shown the gap. One pass serves all of a word's swaps."""
    gap = MaskedPlace(*surroundings(original, change.old_span, _READ_WORDS))
    old, new = _masked_lm().log_chances(gap, [change.old, change.new])
    return new is not None and new >= _LEAST_LIKELY and (old is None or new >= old - _LESS_LIKELY)


def _without_plain_synonyms(original: Columns, perturbed: Columns) -> Columns:
    """The table's verdict on those is final. The entailment model refuses even `movie` for `film`."""
    for change in reversed(find_changes(original, perturbed)):
        if mostly_mean_the_same(plain(change.old), plain(change.new)):
            perturbed = change.new_span.replace(change.old).apply(perturbed)
    return perturbed


@cache
def _masked_lm() -> MaskedLanguageModel:
    return MaskedLanguageModel(ENGLISH.helper(ENGLISH.masked_lm, "masked language model"), ENGLISH.code)
