"""`padding:K`."""

from typing import Any

from textattack_probe.attack_recipes import ProbeAttack
from textattack_probe.attack_recipes.shared import classifier_goal
from textattack_probe.search_methods import PaddingSearch
from textattack_probe.tasks.names import CLASSIFIERS
from textattack_probe.text.padding import count_words, words_of_padding
from textattack_probe.text.spans import Columns
from textattack_probe.threats.base import Admitted, SearchedThreat, Stage
from textattack_probe.transformations import AddPadding
from textattack_probe.utils.counting import counted
from textattack_probe.victims.base import Victim

_EFFORT = 160


class Padding(SearchedThreat):
    """K words of harmless sentences before or after the untouched text."""

    family, version, sized = "padding", 1, True
    largest_size = 200
    tasks = CLASSIFIERS
    remedy = ("windows",)
    training_remedy = ("augment", "--attack", "probe-padding")

    @property
    def stepwise(self) -> bool:
        return False

    @property
    def description(self) -> str:
        return f"{counted(self.size, 'word')} of harmless padding"

    def _admits(self, original: Columns, perturbed: Columns, truth: Any = None) -> bool:
        sentences = self.padding or self.language.padding
        counts = [words_of_padding(text, perturbed[column], sentences) for column, text in original.items()]
        return None not in counts and sum(filter(None, counts)) <= self.size

    def stages(self, victim: Victim, admitted: Admitted) -> list[Stage]:
        padding = AddPadding(max_words=self.size, language=self.language.code)
        if self.padding:
            padding.sentences = [one for one in self.padding if count_words(one) <= self.size]
        search = PaddingSearch(effort=_EFFORT, seed=self.seed)
        attack = ProbeAttack(classifier_goal(victim, None, None), [admitted], padding, search)
        return [Stage("padding", attack, queries=search.most_queries(self.size))]
