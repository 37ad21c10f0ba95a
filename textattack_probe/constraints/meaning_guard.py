"""Rejects edits that change what a text says, since a model is right to change its answer to those."""

from collections.abc import Sequence
from functools import lru_cache

import regex
from rapidfuzz.distance import OSA
from textattack.shared import AttackedText

from textattack_probe.constraints.base import Columns, TextConstraint
from textattack_probe.language.antonyms import are_opposed
from textattack_probe.language.morphology import is_real_word
from textattack_probe.language.profiles import Language, get_language, plain
from textattack_probe.language.semantics import EntailmentModel, Inference
from textattack_probe.plugin.options import check_share
from textattack_probe.text.attacked import columns_of
from textattack_probe.text.changes import WORD, Change, find_changes, windows

_CONTEXT_WORDS = 12
_NUMBER = regex.compile(r"\d+(?:[.,]\d+)*")


class MeaningGuard(TextConstraint):
    """Rejects antonyms, changed negations and numbers, typos that spell another word, and contradictions.

    In a swap of real words, the old and the new must also entail each other, alone and in their context. Misspellings
    are not shown to the entailment model, which they fool as they fool the victim; it is loaded when first needed.

    Args:
        language: `en` or `de`.
        model: An entailment model's hub name or folder, if not the language's default.
        min_entailment: The probability of entailment needed in both directions. At 0, only contradictions fail.
    """

    expensive = True

    def __init__(self, language: str = "en", *, model: str | None = None, min_entailment: float = 0.8) -> None:
        super().__init__()
        check_share("min_entailment", min_entailment)
        self.language, self.min_entailment = get_language(language).code, min_entailment
        self.model = model or get_language(language).entailment_model

    def screen(self, candidates: list[AttackedText], reference: AttackedText) -> list[AttackedText]:
        """The candidates that pass the word lists."""
        original = columns_of(reference)
        return [text for text in candidates if self._passes_lists(find_changes(original, columns_of(text)))]

    def _passes_lists(self, changes: list[Change]) -> bool:
        return not any(_changes_meaning(change, get_language(self.language)) for change in changes)

    def _allows(self, original: Columns, candidates: Sequence[Columns]) -> list[bool]:
        return [self._keeps_meaning(original, candidate) for candidate in candidates]

    def _keeps_meaning(self, original: Columns, candidate: Columns) -> bool:
        changes = find_changes(original, candidate)
        if not self._passes_lists(changes):
            return False
        swaps = [change for change in changes if not _is_misspelling(change, self.language)]
        # The bare words go first: they are cheap, and the model overlooks a wrong word in a long passage.
        pairs = [(plain(change.old), plain(change.new)) for change in swaps if change.old.strip() and change.new.strip()]
        pairs += [windows(original, candidate, change, _CONTEXT_WORDS) for change in swaps]
        return all(
            verdict.entailment >= self.min_entailment and verdict.contradiction <= 0.5
            for old, new in pairs
            for verdict in _both_ways(self.model, old, new)
        )

    def extra_repr_keys(self) -> list[str]:
        return ["language", "model", "min_entailment"]


@lru_cache(maxsize=65536)
def _both_ways(model: str, old: str, new: str) -> list[Inference]:
    return EntailmentModel(model).judge([(old, new), (new, old)])


def _changes_meaning(change: Change, language: Language) -> bool:
    old, new = WORD.findall(plain(change.old)), WORD.findall(plain(change.new))
    if _facts(old, language) != _facts(new, language):
        return True
    if any(are_opposed(first, second, language) for first in old for second in new):
        return True
    return len(old) == len(new) == 1 and OSA.distance(old[0], new[0]) == 1 and _spells_a_word(old[0], new[0], language)


def _spells_a_word(old: str, new: str, language: Language) -> bool:
    """Whether a typo made a real word, also as one part of a compound."""
    return all(is_real_word(part, language.code) for part in set(new.split("-")) - set(old.split("-")))


def _facts(words: list[str], language: Language) -> tuple[int, list[str]]:
    """How many negations there are among some words, and which numbers."""
    parts = [part for word in words for part in word.split("-")]
    negations = sum(part in language.negations or part.endswith("n't") for part in parts)
    numbers = [part for part in parts if part in language.number_words] + _NUMBER.findall(" ".join(words))
    return negations, numbers


def _is_misspelling(change: Change, language: str) -> bool:
    close = OSA.distance(plain(change.old), plain(change.new)) <= 2
    return close and not all(is_real_word(word, language) for word in WORD.findall(change.new))
