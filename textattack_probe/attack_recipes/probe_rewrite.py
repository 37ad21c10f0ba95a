"""`probe-rewrite`."""

from collections.abc import Sequence
from typing import Self

from textattack_probe.attack_recipes.base import ProbeRecipe, names_checked
from textattack_probe.attack_recipes.shared import classifier_goal, protections
from textattack_probe.disguises.rewrites import KINDS
from textattack_probe.search_methods import RewriteSearch
from textattack_probe.transformations import Rewrite


class ProbeRewrite(ProbeRecipe):
    """The whole text, written mechanically so that a person reads it and the model does not.

    Example:
        attack = ProbeRewrite.build(load_victim("my-model"), kinds=["separators", "filler"])
        print(attack.attack("Claim your free prize", 1))
    """

    @classmethod
    @names_checked
    def build(
        cls,
        model_wrapper: object,
        *,
        kinds: Sequence[str] = KINDS,
        effort: int = 60,
        language: str = "en",
        goal: str | None = None,
        target_class: int | str | None = None,
        protect: str | Sequence[str] = (),
        keep: str | Sequence[str] = (),
        seed: int = 0,
    ) -> Self:
        return cls(
            goal_function=classifier_goal(model_wrapper, goal, target_class),
            constraints=protections(protect, keep),
            transformation=Rewrite(kinds=kinds, language=language, keep=keep),
            search_method=RewriteSearch(effort=effort, seed=seed),
        )
