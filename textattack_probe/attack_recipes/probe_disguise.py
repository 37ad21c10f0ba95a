"""`probe-disguise`."""

from collections.abc import Sequence
from typing import Self

from textattack_probe.attack_recipes.base import ProbeRecipe, names_checked
from textattack_probe.attack_recipes.shared import classifier_goal, protections
from textattack_probe.disguises.kinds import KINDS
from textattack_probe.search_methods import DisguiseSearch
from textattack_probe.transformations import Disguise


class ProbeDisguise(ProbeRecipe):
    """A few words, written so that a person reads them and the model does not.

    Example:
        attack = ProbeDisguise.build(load_victim("my-model"), kinds=["leetspeak", "spaced"], keep="STOP")
        print(attack.attack("Claim your free prize, or text STOP", 1))
    """

    @classmethod
    @names_checked
    def build(
        cls,
        model_wrapper: object,
        *,
        max_words: int = 2,
        kinds: Sequence[str] = tuple(KINDS),
        effort: int = 20,
        ranking: str | None = None,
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
            transformation=Disguise(kinds=kinds, language=language, keep=keep, seed=seed),
            search_method=DisguiseSearch(ranking, max_words=max_words, effort=effort, seed=seed),
        )
