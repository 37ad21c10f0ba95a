"""Rejects edits that change what a text says, since a model is right to change its answer to those."""

from collections.abc import Sequence
from itertools import compress

import regex
from rapidfuzz.distance import OSA
from textattack.shared import AttackedText

from textattack_probe.constraints.base import TextConstraint
from textattack_probe.language.antonyms import are_opposed
from textattack_probe.language.morphology import is_real_word, is_word_or_name
from textattack_probe.language.profiles import Language, get_language, plain
from textattack_probe.language.swaps import CONTEXT_WORDS, keeps_grammar
from textattack_probe.models.semantics import EntailmentModel
from textattack_probe.text.attacked import columns_of
from textattack_probe.text.changes import WORD, Change, find_changes, surroundings, windows
from textattack_probe.text.spans import Columns
from textattack_probe.utils.validation import check_share

_Pair = tuple[str, str]

_ENTAILED_WORDS = 12
_REMEMBERED = 20_000
_NUMBER = regex.compile(r"\d+(?:[.,]\d+)*")


class MeaningGuard(TextConstraint):
    """Rejects antonyms, changed negations and numbers, typos that spell another word, and contradictions.

    In a swap of real words, the old and the new must also entail each other, alone and in their context. An English
    swap keeps the part of speech and the article, and leaves names and fixed phrases alone. Misspellings are not shown
    to the entailment model, which they fool as they fool the victim; it is loaded when first needed.

    Args:
        language: Its code, such as `en`.
        model: An entailment model's hub name or folder, if not the language's default.
        min_entailment: The probability of entailment needed in both directions. At 0, only contradictions fail.
    """

    expensive = True

    def __init__(self, language: str = "en", *, model: str | None = None, min_entailment: float = 0.8) -> None:
        super().__init__()
        check_share("min_entailment", min_entailment)
        self.language, self.min_entailment = get_language(language).code, min_entailment
        self.model = model or get_language(language).entailment_model
        self._verdicts: dict[_Pair, bool] = {}

    def screen(self, candidates: list[AttackedText], reference: AttackedText) -> list[AttackedText]:
        """The candidates whose words pass. That costs less than a query, and spares most of them."""
        verdicts = self._allows_words(columns_of(reference), [columns_of(text) for text in candidates])
        return list(compress(candidates, verdicts))

    def _allows_words(self, original: Columns, candidates: Sequence[Columns]) -> list[bool]:
        return self._words_pass(original, [find_changes(original, candidate) for candidate in candidates])

    def _allows(self, original: Columns, candidates: Sequence[Columns]) -> list[bool]:
        changes = [find_changes(original, candidate) for candidate in candidates]
        passages = [
            {windows(original, new, change, _ENTAILED_WORDS) for change in self._swaps(own)} if passes else None
            for new, own, passes in zip(candidates, changes, self._words_pass(original, changes), strict=True)
        ]
        return self._all_equivalent(passages)

    def _words_pass(self, original: Columns, changes: list[list[Change]]) -> list[bool]:
        # The entailment model overlooks a wrong word in a long passage, so it sees the bare words too.
        groups = [self._bare_words(own) if self._passes_the_rules(original, own) else None for own in changes]
        return self._all_equivalent(groups)

    def _bare_words(self, changes: list[Change]) -> set[_Pair]:
        return {(plain(one.old), plain(one.new)) for one in self._swaps(changes) if one.old.strip() and one.new.strip()}

    def _passes_the_rules(self, original: Columns, changes: list[Change]) -> bool:
        """Whether the changes pass the checks that need no model."""
        if any(_changes_meaning(change, get_language(self.language)) for change in changes):
            return False
        return self.language != "en" or all(_keeps_grammar(original, change) for change in self._swaps(changes))

    def _swaps(self, changes: list[Change]) -> list[Change]:
        return [change for change in changes if not _is_misspelling(change, self.language)]

    def _all_equivalent(self, groups: list[set[_Pair] | None]) -> list[bool]:
        """For each group of pairs, whether all entail each other. None stands for one that has failed already."""
        forwards = self._entailing(sorted({pair for group in groups for pair in group or ()}))
        both = {(old, new) for new, old in self._entailing([(new, old) for old, new in forwards])}
        return [group is not None and group <= both for group in groups]

    def _entailing(self, pairs: list[_Pair]) -> list[_Pair]:
        if len(self._verdicts) > _REMEMBERED:
            self._verdicts.clear()
        if new := [pair for pair in pairs if pair not in self._verdicts]:
            if self.model is None:  # With no model to vouch for a swap of real words, only misspellings pass.
                return []
            for pair, verdict in zip(new, EntailmentModel(self.model).judge(new), strict=True):
                self._verdicts[pair] = verdict.entailment >= self.min_entailment and verdict.contradiction <= 0.5
        return [pair for pair in pairs if self._verdicts[pair]]

    def extra_repr_keys(self) -> list[str]:
        return ["language", "model", "min_entailment"]


def _keeps_grammar(original: Columns, change: Change) -> bool:
    if not (WORD.fullmatch(change.old) and WORD.fullmatch(change.new)):
        return True
    left, right = surroundings(original, change.old_span, CONTEXT_WORDS)
    return keeps_grammar(left, change.old, change.new, right)


def _changes_meaning(change: Change, language: Language) -> bool:
    old, new = WORD.findall(plain(change.old)), WORD.findall(plain(change.new))
    if _facts(old, language) != _facts(new, language):
        return True
    if any(are_opposed(first, second, language) for first in old for second in new):
        return True
    return len(old) == len(new) == 1 and OSA.distance(old[0], new[0]) == 1 and _spells_a_word(old[0], new[0], language)


def _spells_a_word(old: str, new: str, language: Language) -> bool:
    """Whether a typo made a real word, also as one part of a compound."""
    return all(is_word_or_name(part, language.code) for part in set(new.split("-")) - set(old.split("-")))


def _facts(words: list[str], language: Language) -> tuple[int, list[str]]:
    """How many negations there are among some words, and which numbers."""
    parts = [part for word in words for part in word.split("-")]
    negations = sum(language.is_negation(part) or part.endswith("n't") for part in parts)
    numbers = [part for part in parts if part in language.number_words] + _NUMBER.findall(" ".join(words))
    return negations, numbers


def _is_misspelling(change: Change, language: str) -> bool:
    close = OSA.distance(plain(change.old), plain(change.new)) <= 2
    return close and not all(is_real_word(word, language) for word in WORD.findall(change.new))
