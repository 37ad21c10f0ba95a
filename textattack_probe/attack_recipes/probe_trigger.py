"""`probe-trigger`."""

import heapq
from collections.abc import Sequence
from functools import partial
from typing import Self

from textattack_probe.attack_recipes.base import ProbeRecipe, names_checked
from textattack_probe.attack_recipes.shared import classifier_goal
from textattack_probe.datasets.load import read_texts
from textattack_probe.errors import ProbeError
from textattack_probe.language.neutral_words import neutral_words
from textattack_probe.language.profiles import get_language
from textattack_probe.options import Limits
from textattack_probe.search_methods import WorstCandidateSearch
from textattack_probe.search_methods.triggers import LEAST_ROWS, MOST_ROWS, find_trigger, rightly_answered
from textattack_probe.text.changes import LETTERS
from textattack_probe.transformations import AddTrigger
from textattack_probe.utils.seeding import derive_seed
from textattack_probe.utils.validation import check_count

_ROWS_DRAWN = 1000


class ProbeTrigger(ProbeRecipe):
    """The same few harmless words around every text, found on other rows when the attack is built.

    Example:
        attack = ProbeTrigger.build(load_victim("my-model"), data="train.csv", num_words=2)
        print(attack.transformation.before, attack.transformation.after, attack.attack("A warm, funny film.", 1))
    """

    @classmethod
    @names_checked
    def build(
        cls,
        model_wrapper: object,
        *,
        data: object = None,
        num_words: int = 3,
        language: str = "en",
        goal: str | None = None,
        target_class: int | str | None = None,
        seed: int = 0,
    ) -> Self:
        check_count("num_words", num_words)
        check_count("seed", seed, 0)
        if data is None:
            raise ProbeError(
                "probe-trigger finds its words on other rows than those that it attacks. Name them, as in "
                "\"probe-trigger^data='train.csv'\"."
            )
        own_goal = classifier_goal(model_wrapper, goal, target_class)
        words, rows = words_to_try(language, own_goal.model.labels or (), seed), read_texts(data)
        drawn = heapq.nsmallest(_ROWS_DRAWN, rows.examples, key=lambda one: derive_seed(seed, one.texts))
        new_goal = partial(classifier_goal, own_goal.model, goal, target_class)
        labelled = ((rows.columns_of(one), one.truth) for one in drawn)
        targets = rightly_answered(labelled, new_goal, MOST_ROWS, Limits.max_seconds)
        if len(targets) < LEAST_ROWS:
            raise ProbeError(
                f"probe-trigger needs {LEAST_ROWS} rows that the model gets right, and {rows.title} has {len(targets)}."
            )
        trigger = find_trigger(targets, words, num_words)
        adding = AddTrigger(before=" ".join(trigger.before), after=" ".join(trigger.after))
        return cls(goal_function=own_goal, constraints=[], transformation=adding, search_method=WorstCandidateSearch(1))


def words_to_try(language: str, classes: Sequence[str], seed: int) -> list[str]:
    """Return the neutral words in an order that the seed decides. A class's own name is not neutral."""
    if not (words := neutral_words(get_language(language).code)):
        raise ProbeError(f"There is no list of neutral words for {get_language(language).name}.")
    names = {part.removesuffix("s") for name in classes for part in LETTERS.findall(name.lower())}
    allowed = (word for word in words if word.lower().removesuffix("s") not in names)
    return sorted(allowed, key=lambda word: derive_seed(seed, word))
