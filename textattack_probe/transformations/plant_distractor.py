"""The transformation of the threat `distractor`."""

from collections.abc import Iterable, Sequence

from textattack.shared import AttackedText
from textattack.transformations import Transformation

from textattack_probe.distractors.camouflage import wordings
from textattack_probe.distractors.in_context import ContextualWriter
from textattack_probe.distractors.placements import Placement, placements
from textattack_probe.text.answers import Answers
from textattack_probe.text.attacked import apply_edit, columns_of
from textattack_probe.text.passages import question_and_context, read_question
from textattack_probe.text.spans import Edit

SENTENCES = 12


class PlantDistractor(Transformation):
    """Adds each of some distractors in each of some places, as a sentence or as a clause.

    Each text's attribute `choices` numbers its sentence, its wording and its placement. Sentences with lower numbers
    are likelier to make sense. With `camouflages`, there are also wordings that look at home in the passage.
    """

    def __init__(self, *, camouflages: bool, seed: int) -> None:
        self.camouflages, self._writer = camouflages, ContextualWriter("all", SENTENCES, seed=seed, fiction=True)

    def _placements(self, question: str, context: str, gold: Answers) -> Sequence[Placement]:
        return placements(context, gold)

    def _get_transformations(self, current_text: AttackedText, indices_to_modify: Iterable[int]) -> list[AttackedText]:
        question, context = read_question(columns := columns_of(current_text))
        column, gold = question_and_context(columns)[1], current_text.attack_attrs["answers"]
        places, texts = self._placements(question, context, gold), []
        for number, sentence in enumerate(self._writer.distractors(question, context, gold)):
            worded = wordings(sentence, question, context, gold) if self.camouflages else [sentence]
            for wording, words in enumerate(worded):
                for place, one in enumerate(places):
                    texts.append(apply_edit(current_text, Edit(column, one.at, one.at, one.insertion(context, words))))
                    texts[-1].attack_attrs["choices"] = number, wording, place
        return texts
