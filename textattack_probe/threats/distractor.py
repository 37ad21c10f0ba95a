"""`distractor`."""

from textattack_probe.attack_recipes import ProbeAttack
from textattack_probe.distractors.camouflage import CamouflagingWriter
from textattack_probe.distractors.validity import only_distracts
from textattack_probe.goal_functions import LowerF1
from textattack_probe.language.profiles import ENGLISH, Language
from textattack_probe.runs.plan import AUGMENT
from textattack_probe.search_methods import WorstCandidateSearch
from textattack_probe.tasks.names import READERS
from textattack_probe.text.answers import Answers
from textattack_probe.text.passages import added_text, read_question, sentences
from textattack_probe.text.spans import Columns
from textattack_probe.threats.base import Admitted, SearchedThreat, Stage
from textattack_probe.transformations import AddDistractor
from textattack_probe.victims.adapt import as_reader
from textattack_probe.victims.base import Victim

# Each recipe's position and fake answers.
_RECIPES = {
    "add-sent": ("last", "standard"),
    "add-sent-mod": ("first", "alternative"),
    "add-sent-diverse": ("random", "diverse"),
}
_SENTENCES = 5


class _AddCamouflaged(AddDistractor):
    _writer = CamouflagingWriter


class DistractorThreat(SearchedThreat):
    """One sentence anywhere in the passage that does not answer the question or contradict the passage."""

    family, version, expensive = "distractor", 2, True
    tasks = READERS
    only_adds_text = True
    remedies = (AUGMENT, "rerank")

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
        return only_distracts(*read_question(original), sentence, gold, model)

    def stages(self, victim: Victim, admitted: Admitted) -> list[Stage]:
        recipes = {name: (AddDistractor, *options) for name, options in _RECIPES.items()}
        if as_reader(victim).weighs_sentences:
            recipes["camouflage"] = (_AddCamouflaged, "random", "diverse")
        stages = []
        for name, (transformation, position, fakes) in recipes.items():
            adding = transformation(position=position, fake_answers=fakes, language=self.language.code, seed=self.seed)
            search = WorstCandidateSearch(_SENTENCES, seed=self.seed)
            stages.append(Stage(name, ProbeAttack(LowerF1(victim), [admitted], adding, search), queries=_SENTENCES))
        return stages
