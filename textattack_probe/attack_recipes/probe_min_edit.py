"""`probe-min-edit`."""

from collections.abc import Sequence
from typing import Self

from textattack_probe.attack_recipes.base import ProbeRecipe, names_checked
from textattack_probe.attack_recipes.shared import character_edits, classifier_goal, content_limits
from textattack_probe.search_methods import MinEditSearch


class ProbeMinEdit(ProbeRecipe):
    """The fewest inserted, deleted or replaced characters that change the answer.

    Example:
        attack = ProbeMinEdit.build(load_victim("my-model"), max_edits=3)
        print(attack.attack("A warm, funny film.", 1))
    """

    @classmethod
    @names_checked
    def build(
        cls,
        model_wrapper: object,
        *,
        effort: int = 200,
        max_edits: int = 10,
        alphabet: str | None = None,
        ranking: str | None = None,
        language: str = "en",
        goal: str | None = None,
        target_class: int | str | None = None,
        preserve_meaning: bool = False,
        allow_profanity: bool = False,
        protect: str | Sequence[str] = (),
        keep: str | Sequence[str] = (),
        screen: bool = False,
        seed: int = 0,
    ) -> Self:
        return cls(
            goal_function=classifier_goal(model_wrapper, goal, target_class, screen),
            constraints=content_limits(language, protect, keep, preserve_meaning, allow_profanity),
            transformation=character_edits(language, ("delete", "substitute", "insert"), alphabet),
            search_method=MinEditSearch(ranking, effort=effort, max_edits=max_edits, seed=seed),
        )
