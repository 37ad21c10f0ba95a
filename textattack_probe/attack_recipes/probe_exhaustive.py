"""`probe-exhaustive`."""

from collections.abc import Sequence
from typing import Self

from textattack_probe.attack_recipes.base import ProbeRecipe, names_checked
from textattack_probe.attack_recipes.shared import character_edits, classifier_goal, content_limits
from textattack_probe.search_methods import ExhaustiveSearch
from textattack_probe.transformations.typos import KINDS


class ProbeExhaustive(ProbeRecipe):
    """Every single typo of the stated kinds and alphabet.

    Example:
        attack = ProbeExhaustive.build(load_victim("my-model"), kinds=["swap", "delete"])
        print(attack.attack("A warm, funny film.", 1))
    """

    @classmethod
    @names_checked
    def build(
        cls,
        model_wrapper: object,
        *,
        kinds: Sequence[str] = KINDS,
        alphabet: str | None = None,
        ranking: str | None = None,
        language: str = "en",
        goal: str | None = None,
        target_class: int | str | None = None,
        preserve_meaning: bool = False,
        allow_profanity: bool = False,
        protect: str | Sequence[str] = (),
        keep: str | Sequence[str] = (),
    ) -> Self:
        return cls(
            goal_function=classifier_goal(model_wrapper, goal, target_class),
            constraints=content_limits(language, protect, keep, preserve_meaning, allow_profanity),
            transformation=character_edits(language, kinds, alphabet),
            search_method=ExhaustiveSearch(ranking),
        )
