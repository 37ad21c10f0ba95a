"""`add-any` and `add-common`."""

from typing import Self

from textattack_probe.attack_recipes.base import ProbeRecipe, names_checked
from textattack_probe.goal_functions import LowerF1
from textattack_probe.search_methods import WordSequenceSearch
from textattack_probe.transformations import AddWords


class AddAny(ProbeRecipe):
    """Ten searched words after the passage, from the question and the common words (Jia and Liang, 2017).

    Example:
        attack = AddAny.build(load_victim("my-reader"), num_words=2, epochs=1)
        print(attack.attack({"question": "When did Ada move?", "context": "Ada moved in 1850."}, ["1850"]))
    """

    _question_words = True

    @classmethod
    @names_checked
    def build(
        cls,
        model_wrapper: object,
        *,
        num_words: int = 10,
        num_common: int = 20,
        epochs: int = 6,
        restart_after: int = 3,
        restarts: int = 4,
        foothold: float = 0.01,
        max_f1: float = 0.0,
        language: str = "en",
        allow_profanity: bool = False,
        seed: int = 0,
    ) -> Self:
        words = AddWords(
            num_words=num_words,
            num_common=num_common,
            question_words=cls._question_words,
            language=language,
            allow_profanity=allow_profanity,
            seed=seed,
        )
        return cls(
            goal_function=LowerF1(model_wrapper, max_f1=max_f1),
            constraints=[],
            transformation=words,
            search_method=WordSequenceSearch(
                epochs=epochs, restart_after=restart_after, restarts=restarts, foothold=foothold, seed=seed
            ),
        )


class AddCommon(AddAny):
    """`AddAny` without the question's words."""

    _question_words = False
