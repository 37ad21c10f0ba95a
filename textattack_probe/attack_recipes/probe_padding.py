"""`probe-padding`."""

from collections.abc import Sequence
from typing import Self

from textattack_probe.attack_recipes.base import ProbeRecipe, names_checked
from textattack_probe.attack_recipes.shared import classifier_goal, protections
from textattack_probe.search_methods import PaddingSearch
from textattack_probe.transformations.add_padding import POSITIONS, AddPadding


class ProbePadding(ProbeRecipe):
    """The fewest words of harmless sentences around the untouched text.

    Example:
        attack = ProbePadding.build(load_victim("my-model"), sentences=["See you at noon."], max_words=8)
        print(attack.attack("Claim your free prize today", 1))
    """

    @classmethod
    @names_checked
    def build(
        cls,
        model_wrapper: object,
        *,
        max_words: int = 20,
        sentences: object = None,
        exclude: str | int | None = None,
        positions: Sequence[str] = POSITIONS,
        effort: int = 160,
        language: str = "en",
        goal: str | None = None,
        target_class: int | str | None = None,
        protect: str | Sequence[str] = (),
        seed: int = 0,
    ) -> Self:
        padding = AddPadding(
            sentences=sentences, exclude=exclude, positions=positions, max_words=max_words, language=language, seed=seed
        )
        return cls(
            goal_function=classifier_goal(model_wrapper, goal, target_class),
            constraints=protections(protect, (), guarded=False),
            transformation=padding,
            search_method=PaddingSearch(effort=effort, seed=seed),
        )
