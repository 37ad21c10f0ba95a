"""`add-sent` and its three variants."""

from typing import Self

from textattack_probe.attack_recipes.base import ProbeRecipe, names_checked
from textattack_probe.constraints import AnswerPreserved
from textattack_probe.goal_functions import LowerF1
from textattack_probe.search_methods import WorstCandidateSearch
from textattack_probe.transformations import AddDistractor


class AddSent(ProbeRecipe):
    """The worst of five sentences that look like an answer and are not (Jia and Liang, 2017).

    Example:
        attack = AddSent.build(load_victim("my-reader"), position="first")
        print(attack.attack({"question": "When did Ada move?", "context": "Ada moved in 1850."}, ["1850"]))
    """

    _position = "last"
    _fake_answers = "standard"
    _picks_one = False

    @classmethod
    @names_checked
    def build(
        cls,
        model_wrapper: object,
        *,
        position: str | None = None,
        fake_answers: str | None = None,
        max_candidates: int = 5,
        reviewed: str | None = None,
        max_f1: float = 0.0,
        language: str = "en",
        language_model: str | None = None,
        entity_model: str | None = None,
        entailment_model: str | None = None,
        seed: int = 0,
    ) -> Self:
        distractors = AddDistractor(
            position=cls._position if position is None else position,
            fake_answers=cls._fake_answers if fake_answers is None else fake_answers,
            max_candidates=max_candidates,
            reviewed=reviewed,
            language=language,
            language_model=language_model,
            entity_model=entity_model,
            entailment_model=entailment_model,
            seed=seed,
        )
        return cls(
            goal_function=LowerF1(model_wrapper, max_f1=max_f1),
            constraints=[AnswerPreserved(model=entailment_model)],
            transformation=distractors,
            search_method=WorstCandidateSearch(
                1 if cls._picks_one else max_candidates, at_random=cls._picks_one, seed=seed
            ),
        )


class AddOneSent(AddSent):
    """One of `AddSent`'s sentences, picked without asking the model."""

    _picks_one = True


class AddSentMod(AddSent):
    """`AddSent` with other fake answers, put first. It shows whether a defense only learnt `AddSent`'s habits."""

    _position = "first"
    _fake_answers = "alternative"


class AddSentDiverse(AddSent):
    """`AddSent` with varied fake answers at a random sentence boundary (Wang and Bansal, 2018)."""

    _position = "random"
    _fake_answers = "diverse"
