"""`probe-word` and `probe-word-pos`."""

from collections.abc import Sequence
from typing import Self

from textattack_probe.attack_recipes.base import ProbeRecipe, names_checked
from textattack_probe.attack_recipes.shared import classifier_goal, decency, protections, word_limits
from textattack_probe.constraints import MeaningGuard, SamePartOfSpeech, SentenceSimilarity
from textattack_probe.constraints.natural_swaps import MIN_ENTAILMENT
from textattack_probe.search_methods import AttentionRankedSearch
from textattack_probe.transformations import MaskedWordSwap
from textattack_probe.utils.validation import check_flag


class ProbeWord(ProbeRecipe):
    """Masked-LM swaps of the words that the model depends on most (Khan et al., 2022).

    Example:
        attack = ProbeWord.build(load_victim("my-model"), preserve_meaning=True)
        print(attack.attack("A warm, funny film.", 1))
    """

    _same_part_of_speech = False

    @classmethod
    @names_checked
    def build(
        cls,
        model_wrapper: object,
        *,
        ranking: str | None = None,
        language: str = "en",
        goal: str | None = None,
        target_class: int | str | None = None,
        preserve_meaning: bool = False,
        allow_profanity: bool = False,
        protect: str | Sequence[str] = (),
        keep: str | Sequence[str] = (),
        max_percent: float | None = 0.5,
        max_words: int | None = None,
        max_char_edits: int | None = None,
        max_candidates: int = 50,
        min_similarity: float = 0.8,
        masked_lm: str | None = None,
        sentence_encoder: str | None = None,
        entailment_model: str | None = None,
        screen: bool = False,
        seed: int = 0,
    ) -> Self:
        check_flag("preserve_meaning", preserve_meaning)
        goal_function = classifier_goal(model_wrapper, goal, target_class, screen)
        search = AttentionRankedSearch(ranking, seed=seed)
        constraints = word_limits(language, max_percent, max_words, max_char_edits)
        constraints += protections(protect, keep, preserve_meaning)
        constraints += decency(language, allow_profanity)
        if cls._same_part_of_speech:
            constraints.append(SamePartOfSpeech(language))
        constraints.append(SentenceSimilarity(min_similarity, language=language, model=sentence_encoder))
        if preserve_meaning:
            constraints.append(MeaningGuard(language, model=entailment_model, min_entailment=MIN_ENTAILMENT))
        # Few of the words that merely fit the gap would pass the guard, so with it the model is shown the original.
        swaps = MaskedWordSwap(
            language=language, model=masked_lm, max_candidates=max_candidates, show_original=preserve_meaning
        )
        return cls(goal_function, constraints, swaps, search)


class ProbeWordPos(ProbeWord):
    """`ProbeWord`, keeping each word's part of speech."""

    _same_part_of_speech = True
