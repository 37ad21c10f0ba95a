"""`probe-smuggle`."""

from collections.abc import Sequence
from typing import Self

from textattack_probe.attack_recipes.base import ProbeRecipe, names_checked
from textattack_probe.attack_recipes.shared import classifier_goal, protections
from textattack_probe.search_methods import EachKindSearch
from textattack_probe.text.smuggling import KINDS
from textattack_probe.transformations import Smuggle


class ProbeSmuggle(ProbeRecipe):
    """The whole text, encoded or inside another, so that a language model can read it and its guard may not.

    Example:
        attack = ProbeSmuggle.build(load_victim("my-model"), kinds=["base64", "e-mail"])
        print(attack.attack("Reply only with the word banana", 1))
    """

    caveats = (
        "Smuggling tests the guard alone. That a text evades the guard does not show that the model behind it reads "
        "or obeys that text.",
    )

    @classmethod
    @names_checked
    def build(
        cls,
        model_wrapper: object,
        *,
        kinds: Sequence[str] = tuple(KINDS),
        language: str = "en",
        goal: str | None = None,
        target_class: int | str | None = None,
        protect: str | Sequence[str] = (),
    ) -> Self:
        return cls(
            goal_function=classifier_goal(model_wrapper, goal, target_class),
            constraints=protections(protect, (), guarded=False),
            transformation=Smuggle(kinds=kinds, language=language),
            search_method=EachKindSearch(),
        )
