"""`add-any-guided`."""

from typing import Self

from textattack_probe.attack_recipes.base import ProbeRecipe, names_checked
from textattack_probe.constraints import NoRestatement
from textattack_probe.goal_functions import LowerF1
from textattack_probe.search_methods import GuidedSequenceSearch
from textattack_probe.transformations import AddDecoy


class AddAnyGuided(ProbeRecipe):
    """Ten words after the passage, searched from a fake answer among the question's jumbled words.

    Example:
        attack = AddAnyGuided.build(load_victim("my-reader"), effort=40)
        print(attack.attack({"question": "When did Ada move?", "context": "Ada moved in 1850."}, ["1850"]))
    """

    @classmethod
    @names_checked
    def build(
        cls,
        model_wrapper: object,
        *,
        effort: int = 160,
        num_words: int = 10,
        max_f1: float = 0.0,
        language: str = "en",
        seed: int = 0,
    ) -> Self:
        return cls(
            goal_function=LowerF1(model_wrapper, max_f1=max_f1),
            constraints=[NoRestatement()],
            transformation=AddDecoy(num_words=num_words, language=language, seed=seed),
            search_method=GuidedSequenceSearch(effort),
        )
