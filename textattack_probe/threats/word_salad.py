"""`word-salad`."""

from typing import Any

from textattack_probe.attack_recipes import ProbeAttack
from textattack_probe.distractors.validity import restates
from textattack_probe.goal_functions import LowerF1
from textattack_probe.runs.plan import AUGMENT
from textattack_probe.search_methods import GuidedSequenceSearch, WordSequenceSearch
from textattack_probe.text.answers import Answers
from textattack_probe.text.passages import added_text, read_question
from textattack_probe.text.spans import Columns
from textattack_probe.threats.base import Admitted, SearchedThreat, Stage
from textattack_probe.transformations import AddDecoy, AddWords
from textattack_probe.victims.base import Victim

_WORDS = 10
_MOST_IN_ORDER = 3
_GUIDED_QUERIES, _EFFORT = 160, 500


class WordSaladThreat(SearchedThreat):
    """Ten arbitrary words in the passage, which hold no gold answer and do not restate the question."""

    family, version = "word-salad", 2
    gloss = "jumbled words in the passage"
    only_adds_text = True
    remedies = (AUGMENT,)

    @property
    def description(self) -> str:
        return "A salad of ten words"

    def _admits(self, original: Columns, perturbed: Columns, truth: object = None) -> bool:
        added = added_text(original, perturbed)
        if not added or len(added.split()) > _WORDS:
            return False
        return not restates(read_question(original)[0], added, Answers.parse(truth), _MOST_IN_ORDER)

    def stages(self, victim: Victim, admitted: Admitted) -> list[Stage]:
        options: dict[str, Any] = {"num_words": _WORDS, "language": self.language.code, "seed": self.seed}
        guided = ProbeAttack(LowerF1(victim), [admitted], AddDecoy(**options), GuidedSequenceSearch(_GUIDED_QUERIES))
        searched = ProbeAttack(LowerF1(victim), [admitted], AddWords(**options), WordSequenceSearch(seed=self.seed))
        return [Stage("add-any-guided", guided, queries=_GUIDED_QUERIES), Stage("add-any", searched, _EFFORT)]
