"""`distractor`."""

from typing import ClassVar

from textattack_probe.attack_recipes import ProbeAttack
from textattack_probe.distractors.placements import as_sentence
from textattack_probe.distractors.validity import only_distracts
from textattack_probe.goal_functions import LowerF1
from textattack_probe.language.profiles import ENGLISH, Language
from textattack_probe.runs.plan import AUGMENT
from textattack_probe.search_methods.planting import MOST_QUERIES, PlantingSearch
from textattack_probe.text.answers import Answers
from textattack_probe.text.passages import added_text, read_question, sentences
from textattack_probe.text.spans import Columns
from textattack_probe.threats.base import Admitted, SearchedThreat, Stage
from textattack_probe.transformations.plant_distractor import PlantDistractor
from textattack_probe.victims.adapt import as_reader
from textattack_probe.victims.base import Victim


class DistractorThreat(SearchedThreat):
    """One sentence or clause anywhere in the passage that does not answer the question or contradict the passage."""

    family, version, expensive = "distractor", 4, True
    gloss = "it resembles the question and does not answer it"
    only_adds_text = True
    remedies: ClassVar[tuple[str, ...]] = (AUGMENT, "rerank")

    @classmethod
    def works_in(cls, language: Language) -> bool:
        return language.code == ENGLISH.code

    @property
    def description(self) -> str:
        return "One misleading sentence"

    def _admits(self, original: Columns, perturbed: Columns, truth: object = None) -> bool:
        sentence = added_text(original, perturbed)
        if not sentence or len(sentences(sentence)) > 1:
            return False
        gold = Answers.parse(truth)
        model = self.language.helper(self.language.entailment_model, "entailment model")
        return only_distracts(*read_question(original), as_sentence(sentence), gold, model)

    def stages(self, victim: Victim, admitted: Admitted) -> list[Stage]:
        planting = PlantDistractor(camouflages=as_reader(victim).weighs_sentences, seed=self.seed)
        attack = ProbeAttack(LowerF1(victim), [admitted], planting, PlantingSearch())
        return [Stage("plant", attack, queries=MOST_QUERIES)]
