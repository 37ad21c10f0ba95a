"""`probe-rephrase`."""

from collections.abc import Sequence
from typing import Self

from textattack_probe.attack_recipes.base import ProbeRecipe, names_checked
from textattack_probe.attack_recipes.shared import classifier_goal, protections
from textattack_probe.constraints import PlainRephrasing
from textattack_probe.rewordings.kinds import KINDS
from textattack_probe.search_methods import RephraseSearch
from textattack_probe.transformations import Rephrase
from textattack_probe.utils.validation import check_choice


class ProbeRephrase(ProbeRecipe):
    """The same in other words: neutral phrases around an English text, other forms of its words, and synonyms.

    Example:
        attack = ProbeRephrase.build(load_victim("my-model"), kinds=["greeting", "sign-off", "contractions"])
        print(attack.attack("It is a warm, funny film.", 1))
    """

    @classmethod
    @names_checked
    def build(
        cls,
        model_wrapper: object,
        *,
        kinds: Sequence[str] = KINDS,
        effort: int = 15,
        ranking: str | None = None,
        language: str = "en",
        goal: str | None = None,
        target_class: int | str | None = None,
        protect: str | Sequence[str] = (),
        keep: str | Sequence[str] = (),
        seed: int = 0,
    ) -> Self:
        check_choice("language", language, ["en"])
        return cls(
            goal_function=classifier_goal(model_wrapper, goal, target_class),
            constraints=[*protections(protect, (), guarded=False), PlainRephrasing(keep)],
            transformation=Rephrase(kinds=kinds),
            search_method=RephraseSearch(ranking, effort=effort, seed=seed),
        )
