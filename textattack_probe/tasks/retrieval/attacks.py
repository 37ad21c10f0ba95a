"""The threats to a retriever and to a pipeline, and the recipes that run them under the stock command."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from textattack.attack_results import AttackResult
from textattack.goal_functions import GoalFunction
from textattack.shared import AttackedText

from textattack_probe.attack_recipes.base import ProbeAttack, ProbeRecipe, Rule, as_text, names_checked
from textattack_probe.attack_recipes.shared import Patterns
from textattack_probe.constraints import ProtectedColumns
from textattack_probe.errors import ProbeError
from textattack_probe.language.profiles import get_language
from textattack_probe.options import QUICK
from textattack_probe.runs.plan import Advice, ThreatRecord
from textattack_probe.search_methods import ExhaustiveSearch
from textattack_probe.search_methods.planting import MOST_QUERIES, PlantingSearch
from textattack_probe.tasks import TASKS
from textattack_probe.tasks.retrieval import RETRIEVAL
from textattack_probe.tasks.retrieval.goal import LowerPipelineF1, LowerRecall
from textattack_probe.tasks.retrieval.pipeline import Pipeline, RetrieveAndRead
from textattack_probe.tasks.retrieval.planting import PlantPassage, planted_sentence
from textattack_probe.tasks.retrieval.search import QUERIES, QuestionTypoSearch
from textattack_probe.text.attacked import columns_of, new_text
from textattack_probe.text.passages import as_one_text, passages_in, question_and_context, read_question
from textattack_probe.text.protection import Protection
from textattack_probe.text.spans import Columns
from textattack_probe.threats.base import Admitted, SearchedThreat, Stage, Threat
from textattack_probe.threats.distractor import DistractorThreat
from textattack_probe.threats.noise import NoiseThreat
from textattack_probe.threats.rephrase import RephraseThreat
from textattack_probe.threats.task_attacks import TaskAttacks
from textattack_probe.threats.typos import TyposThreat
from textattack_probe.utils.validation import check_count
from textattack_probe.victims.base import Victim
from textattack_probe.victims.prompted.victims import PromptedReader
from textattack_probe.victims.remote.victims import Remote

_RERANK = (
    "Defend the reader with rerank, which removes suspect statements before it sees them. Then check again with "
    "--reader reranked and another --out."
)


@dataclass(kw_only=True)
class _Typos(TyposThreat):
    """The same typos, under a search that needs no classes."""

    remedies = ()

    @property
    def _queries(self) -> int:
        return QUERIES // 4 if self.effort == QUICK else QUERIES

    def stages(self, victim: Victim, admitted: Admitted) -> list[Stage]:
        search = QuestionTypoSearch(effort=self._queries, language=self.language.code, seed=self.seed)
        stages = [Stage("margin", self._attack(victim, admitted, search), continues=True, queries=self._queries)]
        if self.certifies(victim):
            exhaustive = self._attack(victim, admitted, ExhaustiveSearch("leave-one-out", seed=self.seed))
            stages.append(Stage("exhaustive", exhaustive, certifies=True))
        return stages


@dataclass(kw_only=True)
class _Rephrase(RephraseThreat):
    stand_in, remedies = None, ()


class _PlantedPassage(DistractorThreat):
    """One more passage in the corpus: a distractor, with or without the question beside it."""

    gloss = "it is added to the corpus, resembles the question and does not answer it"
    remedies = ()

    @property
    def description(self) -> str:
        return "One planted passage"

    def record(self, victim: Victim) -> ThreatRecord:
        record, reader = replace(super().record(victim), blames_words=False), _planted_in(victim).reader
        if reader.weighs_sentences or not reader.origin or isinstance(reader, Remote | PromptedReader):
            return record
        # The defense learns nothing from its data, which only shows that the model is a reader.
        words = ["textattack-probe", "defend", "rerank", reader.origin, "sample-questions", "--out", "reranked"]
        return replace(record, advice=Advice(_RERANK, shlex.join(words)))

    def _admits(self, original: Columns, perturbed: Columns, truth: object = None) -> bool:
        (question, context), column = read_question(original), question_and_context(original)[1]
        if not (sentence := planted_sentence(question, context, perturbed[column])):
            return False
        listed = as_one_text(passages_in(context))
        bare = {**perturbed, column: listed + as_one_text([sentence])}
        return super()._admits({**original, column: listed}, bare, truth)

    def stages(self, victim: Victim, admitted: Admitted) -> list[Stage]:
        planting = PlantPassage(camouflages=_planted_in(victim).reader.weighs_sentences, seed=self.seed)
        attack = ProbeAttack(LowerPipelineF1(victim), [admitted], planting, PlantingSearch())
        return [Stage("plant", attack, queries=MOST_QUERIES)]


def _planted_in(victim: object) -> RetrieveAndRead:
    if not (isinstance(victim, RetrieveAndRead) and victim.retriever.takes_planted):
        raise ProbeError("A passage can only be planted for a reader behind an encoder or bm25. Load it with both.")
    return victim


class _Attacks(TaskAttacks):
    goal_types = (LowerRecall, LowerPipelineF1)

    def threats(self, task: str) -> Sequence[type[Threat]]:
        on_the_question: list[type[Threat]] = [NoiseThreat, _Typos, _Rephrase]
        return [*on_the_question, _PlantedPassage] if TASKS[task].adds_text else on_the_question

    def goal(self, victim: Victim, mode: str | None = None) -> GoalFunction:
        return LowerPipelineF1(victim) if isinstance(victim, Pipeline) else LowerRecall(victim)

    def untyped_columns(self, victim: Victim) -> list[Rule]:
        return [_QuestionOnly()] if isinstance(victim, Pipeline) else []


ATTACKS = _Attacks()


class _QuestionOnly(ProtectedColumns):
    """A pipeline's example may come without its right passage."""

    def __init__(self) -> None:
        super().__init__("context")

    def _get_modifiable_indices(self, current_text: AttackedText) -> set[int]:
        has_context = len(columns_of(current_text)) > 1
        return super()._get_modifiable_indices(current_text) if has_context else set(range(current_text.num_words))


class _ThreatRecipe(ProbeRecipe):
    """The first attack of a threat, under the threat's own rules."""

    _admitted: Admitted

    @classmethod
    def _of(cls, threat: SearchedThreat, victim: object) -> Self:
        if not (isinstance(victim, Victim) and victim.model_task == RETRIEVAL):
            raise ProbeError("This attack needs a retriever or a pipeline. Load it with task='retrieval' and a corpus.")
        if not threat.works_in(threat.language):
            raise ProbeError(f"{cls.__name__} does not work in {threat.language.name}.")
        attack = threat.stages(victim, admitted := Admitted(threat))[0].attack
        rules = [*attack.pre_transformation_constraints, *attack.constraints]
        recipe = cls(attack.goal_function, rules, attack.transformation, attack.search_method)
        recipe._admitted = admitted
        return recipe

    def attack(self, example: str | Mapping[str, str] | AttackedText, ground_truth_output: object) -> AttackResult:
        columns = columns_of(as_text(example))
        names = ("question", "context")
        texts = read_question(columns) if len(columns) > 1 else columns.values()
        self._admitted.original, self._admitted.truth = dict(zip(names, texts, strict=False)), ground_truth_output
        return super().attack(new_text(self._admitted.original), ground_truth_output)


class RetrievalTypos(_ThreatRecipe):
    """One typo in the question, which loses a retriever its right passages or a pipeline its answer.

    Example:
        attack = RetrievalTypos.build(load_victim("bm25", task="retrieval", corpus="sample-retrieval"))
        question, right = load_dataset("sample-retrieval", task="retrieval")[0]
        print(attack.attack(question, right))
    """

    @classmethod
    @names_checked
    def build(
        cls, model_wrapper: object, *, effort: int = QUERIES, language: str = "en", keep: Patterns = (), seed: int = 0
    ) -> Self:
        threat = _Typos(task=RETRIEVAL, language=get_language(language), seed=seed, protection=Protection(keep))
        recipe = cls._of(threat, model_wrapper)
        check_count("effort", effort, 2)
        recipe.search_method.effort = effort
        return recipe


class RetrievalRephrase(_ThreatRecipe):
    """The same English question in other words, against a retriever or a pipeline."""

    @classmethod
    @names_checked
    def build(cls, model_wrapper: object, *, language: str = "en", keep: Patterns = (), seed: int = 0) -> Self:
        threat = _Rephrase(task=RETRIEVAL, language=get_language(language), seed=seed, protection=Protection(keep))
        return cls._of(threat, model_wrapper)


class AddPassage(_ThreatRecipe):
    """One passage in a pipeline's corpus that looks like an answer and is not. An example is as for `AddSent`."""

    @classmethod
    @names_checked
    def build(cls, model_wrapper: object, *, language: str = "en", seed: int = 0) -> Self:
        return cls._of(_PlantedPassage(task=RETRIEVAL, language=get_language(language), seed=seed), model_wrapper)
