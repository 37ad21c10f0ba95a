"""`padding:K`."""

from collections.abc import Sequence
from dataclasses import dataclass

from textattack_probe.attack_recipes import ProbeAttack
from textattack_probe.attack_recipes.shared import classifier_goal
from textattack_probe.datasets.padding import drawn_sentences, padding_sentences
from textattack_probe.errors import ProbeError
from textattack_probe.search_methods import PaddingSearch
from textattack_probe.tasks.names import DETECTION, OTHER
from textattack_probe.text.padding import count_words, words_of_padding
from textattack_probe.text.spans import Columns
from textattack_probe.threats.base import Admitted, SearchedThreat, Source, Stage
from textattack_probe.transformations import AddPadding
from textattack_probe.utils.counting import counted
from textattack_probe.victims.base import Victim

_EFFORT = 160
_FROM_THE_DATA = "data"


@dataclass(kw_only=True)
class PaddingThreat(SearchedThreat):
    """K words of harmless sentences before or after the untouched text."""

    padding: Sequence[str] = ()  # The sentences, if they are not the language's own.

    family, version, sized = "padding", 1, True
    largest_size = 200
    gloss = "ordinary sentences around the text"
    only_adds_text = True
    # Training on its sentences would teach a model those, and flatter the next check.
    remedies = ("windows",)

    @property
    def stepwise(self) -> bool:
        return False

    @property
    def description(self) -> str:
        return f"{counted(self.size, 'word')} of harmless padding"

    @property
    def filler(self) -> Sequence[str]:
        return self.padding or self.language.padding

    def read_option(self, name: str, value: object, source: Source) -> list[str]:
        if not (isinstance(value, str) and value == _FROM_THE_DATA):
            return padding_sentences(value, source.detect, source.largest_size, self.seed)
        if source.rows.task != DETECTION:
            raise ProbeError(
                "--padding data needs --detect. Without it, another class's sentence would change the label."
            )
        texts = (max(example.texts, key=len) for example in source.rows.examples if example.truth == OTHER)
        return drawn_sentences(texts, source.largest_size, self.seed, f"the other classes of {source.rows.title}")

    def _admits(self, original: Columns, perturbed: Columns, truth: object = None) -> bool:
        counts = [words_of_padding(text, perturbed[column], self.filler) for column, text in original.items()]
        return None not in counts and sum(filter(None, counts)) <= self.size

    def stages(self, victim: Victim, admitted: Admitted) -> list[Stage]:
        padding = AddPadding(max_words=self.size, language=self.language.code)
        if self.padding:
            padding.sentences = [one for one in self.padding if count_words(one) <= self.size]
        search = PaddingSearch(effort=_EFFORT, seed=self.seed)
        attack = ProbeAttack(classifier_goal(victim, None, None), [admitted], padding, search)
        return [Stage("padding", attack, queries=search.most_queries(self.size))]
