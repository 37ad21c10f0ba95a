"""`words:K`."""

from collections.abc import Sequence

from textattack_probe.attack_recipes import ProbeAttack
from textattack_probe.attack_recipes.shared import classifier_goal
from textattack_probe.constraints import ContentWordsOnly, SamePartOfSpeech
from textattack_probe.constraints.natural_swaps import strict_guard, swaps_keep_the_meaning, swaps_read_well
from textattack_probe.language.morphology import fits_in_place_of, is_real_word
from textattack_probe.language.profanity import adds_profanity
from textattack_probe.language.profiles import ENGLISH, Language, plain
from textattack_probe.models.semantics import SentenceEncoder
from textattack_probe.runs.plan import AUGMENT
from textattack_probe.search_methods import ExhaustiveSearch
from textattack_probe.search_methods.swaps import SwapSearch
from textattack_probe.text.changes import WORD, Change, find_changes
from textattack_probe.text.spans import Columns
from textattack_probe.threats.base import Admitted, SearchedThreat, Stage, in_words
from textattack_probe.threats.protected import between_spaces, keeps_protected
from textattack_probe.transformations import MaskedWordSwap
from textattack_probe.transformations.neighbour_swap import NeighbourSwap
from textattack_probe.transformations.span_swap import SpanSwap
from textattack_probe.transformations.synonym_swap import SynonymSwap
from textattack_probe.victims.base import Victim

_CANDIDATES_A_WORD = 50
_EFFORT = 150
_MIN_COSINE = 0.88


class WordsThreat(SearchedThreat):
    """K words swapped for others that the meaning guard takes to mean the same.

    In English each is a synonym or a near word that is about as fluent. Elsewhere it keeps the part of speech, or in a
    language without a tagger the class of its ending.
    """

    family, version, sized, expensive = "words", 2, True, True
    gloss = "for others that mean the same"
    remedies = (AUGMENT,)

    @classmethod
    def works_in(cls, language: Language) -> bool:
        return bool(language.masked_lm and language.entailment_model and language.sentence_encoder)

    @property
    def description(self) -> str:
        return in_words(self.size, "swapped word")

    @property
    def stepwise(self) -> bool:
        return self.language.code != ENGLISH.code

    def _admits(self, original: Columns, perturbed: Columns, truth: object = None) -> bool:
        if not self.may_admit(original, [perturbed])[0]:
            return False
        if self.language.code == ENGLISH.code:
            return swaps_keep_the_meaning(original, perturbed)
        return strict_guard(self.language.code)._allows(original, [perturbed])[0]

    def may_admit(self, original: Columns, candidates: Sequence[Columns]) -> list[bool]:
        swaps = [n for n, candidate in enumerate(candidates) if self._is_few_swaps(original, candidate)]
        if self.language.code == ENGLISH.code:
            return [n in swaps and swaps_read_well(original, one) for n, one in enumerate(candidates)]
        if not self.language.tagger_model:
            swaps = [n for n in swaps if self._are_near(find_changes(original, candidates[n]))]
        alike = strict_guard(self.language.code)._allows_words(original, [candidates[n] for n in swaps])
        passed = {n for n, passes in zip(swaps, alike, strict=True) if passes}
        if not self.language.tagger_model:
            return [n in passed for n in range(len(candidates))]
        same_class = SamePartOfSpeech(self.language.code)
        return [n in passed and same_class._allows(original, [one])[0] for n, one in enumerate(candidates)]

    def _are_near(self, changes: Sequence[Change]) -> bool:
        """The multilingual entailment model passes far too much by itself."""
        if not all(fits_in_place_of(change.old, change.new, self.language.code) for change in changes):
            return False
        pairs = [(plain(change.old), plain(change.new)) for change in changes]
        return all(cosine >= _MIN_COSINE for cosine in SentenceEncoder(self._encoder).similarities(pairs))

    def _is_few_swaps(self, original: Columns, perturbed: Columns) -> bool:
        changes = find_changes(original, perturbed)
        are_swaps = len(changes) <= self.size and all(self._is_swap(original, change) for change in changes)
        return are_swaps and self.protection.holds_kept(original, perturbed)

    def _is_swap(self, original: Columns, change: Change) -> bool:
        if not (WORD.fullmatch(change.old) and WORD.fullmatch(change.new)):
            return False
        span = change.old_span
        text = original[span.column]
        start, end = between_spaces(text, span.start, span.end)
        swapped = text[start : span.start] + change.new + text[span.end : end]
        if adds_profanity(change.old, change.new, self.language.code):
            return False
        return is_real_word(change.new, self.language.code) and keeps_protected(text[start:end], swapped, self.language)

    def stages(self, victim: Victim, admitted: Admitted) -> list[Stage]:
        code = self.language.code
        if code == ENGLISH.code:
            goal, search = classifier_goal(victim, None, None), SwapSearch(self.size, seed=self.seed)
            listed = ProbeAttack(goal, [ContentWordsOnly(code), admitted], SynonymSwap(), search)
            return [Stage("synonyms", listed, _EFFORT * self.size)]
        swaps: dict[str, SpanSwap] = {
            "synonyms": MaskedWordSwap(language=code, max_candidates=_CANDIDATES_A_WORD, show_original=True)
        }
        if not self.language.tagger_model:
            swaps["neighbours"] = NeighbourSwap(code, self._encoder, _MIN_COSINE)

        def attack(swap: SpanSwap) -> ProbeAttack:
            goal, search = classifier_goal(victim, None, None), ExhaustiveSearch(seed=self.seed)
            return ProbeAttack(goal, [ContentWordsOnly(code), admitted], swap, search)

        return [Stage(name, attack(swap), _EFFORT, continues=True) for name, swap in swaps.items()]

    @property
    def _encoder(self) -> str:
        return self.language.helper(self.language.sentence_encoder, "sentence encoder")
