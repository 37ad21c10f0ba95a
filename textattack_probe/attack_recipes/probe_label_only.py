"""`probe-label-only`."""

from collections.abc import Sequence
from typing import Any, Self

from textattack_probe.attack_recipes.base import ProbeRecipe, names_checked
from textattack_probe.attack_recipes.shared import character_edits, character_limits, classifier_goal
from textattack_probe.search_methods import LabelOnlySearch


class ProbeLabelOnly(ProbeRecipe):
    """A few typos that change the answer of a model that gives no scores. docs/recipes.md lists the options."""

    @classmethod
    @names_checked
    def build(
        cls,
        model_wrapper: Any,
        *,
        effort: int = 100,
        max_edits: int = 3,
        language: str = "en",
        goal: str | None = None,
        target_class: int | str | None = None,
        preserve_meaning: bool = False,
        allow_profanity: bool = False,
        protect: str | Sequence[str] = (),
        keep: str | Sequence[str] = (),
        seed: int = 0,
    ) -> Self:
        """Build the attack for a classifier. `model_wrapper` is a victim, any `ModelWrapper` or a function.

        Example:
            attack = ProbeLabelOnly.build(lambda texts: [int("prize" in text) for text in texts])
            print(attack.attack("Claim your free prize today", 1))
        """
        return cls(
            goal_function=classifier_goal(model_wrapper, goal, target_class),
            constraints=character_limits(language, protect, keep, preserve_meaning, allow_profanity),
            transformation=character_edits(language, ("delete", "substitute", "insert")),
            search_method=LabelOnlySearch(effort=effort, max_edits=max_edits, language=language, seed=seed),
        )
