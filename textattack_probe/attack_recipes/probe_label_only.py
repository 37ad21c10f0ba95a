"""`probe-label-only`."""

from collections.abc import Sequence
from typing import Self

from textattack_probe.attack_recipes.base import ProbeRecipe, names_checked
from textattack_probe.attack_recipes.shared import character_edits, classifier_goal, content_limits
from textattack_probe.search_methods import LabelOnlySearch


class ProbeLabelOnly(ProbeRecipe):
    """A few typos that change the answer of a model that gives no scores.

    Example:
        attack = ProbeLabelOnly.build(lambda texts: [int("prize" in text) for text in texts])
        print(attack.attack("Claim your free prize today", 1))
    """

    @classmethod
    @names_checked
    def build(
        cls,
        model_wrapper: object,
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
        return cls(
            goal_function=classifier_goal(model_wrapper, goal, target_class),
            constraints=content_limits(language, protect, keep, preserve_meaning, allow_profanity),
            transformation=character_edits(language, ("delete", "substitute", "insert")),
            search_method=LabelOnlySearch(effort=effort, max_edits=max_edits, language=language, seed=seed),
        )
