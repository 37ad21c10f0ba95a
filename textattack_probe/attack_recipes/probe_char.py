"""`probe-char`."""

from collections.abc import Sequence
from typing import Self

from textattack_probe.attack_recipes.base import ProbeRecipe, names_checked
from textattack_probe.attack_recipes.shared import classifier_goal, content_limits, word_limits
from textattack_probe.language.profiles import get_language
from textattack_probe.search_methods import AttentionRankedSearch
from textattack_probe.transformations.typos import KINDS, Typos


class ProbeChar(ProbeRecipe):
    """Typos in the words that the model depends on most (Khan et al., 2022).

    Example:
        attack = ProbeChar.build(load_victim("my-model"), max_words=2)
        print(attack.attack("A warm, funny film.", 1))
    """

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
        max_candidates: int | None = 128,
        per_sweep: int | None = 16,
        kinds: Sequence[str] = KINDS,
        screen: bool = False,
        seed: int = 0,
    ) -> Self:
        typos = Typos(kinds=kinds, keyboard=get_language(language).keyboard, max_candidates=max_candidates, seed=seed)
        constraints = word_limits(language, max_percent, max_words, max_char_edits, min_length=4)
        constraints += content_limits(language, protect, keep, preserve_meaning, allow_profanity)
        return cls(
            goal_function=classifier_goal(model_wrapper, goal, target_class, screen),
            constraints=constraints,
            transformation=typos,
            search_method=AttentionRankedSearch(ranking, per_sweep=per_sweep, seed=seed),
        )
