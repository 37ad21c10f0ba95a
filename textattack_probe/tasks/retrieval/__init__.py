"""Retrievers, and pipelines that answer from what they retrieve."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Annotated

from textattack_probe.tasks.base import Labels, Output, Share, Task
from textattack_probe.tasks.names import CONTAINS, F1
from textattack_probe.tasks.question_answering import AnswerGeneration, QuestionAnswering, kind_of_question
from textattack_probe.tasks.retrieval.ranking import TOP_K, RightPassages, ids_in
from textattack_probe.tasks.retrieval.stages import Stages
from textattack_probe.text.answers import Answers
from textattack_probe.text.causes import Cause
from textattack_probe.text.changes import WORD, find_changes
from textattack_probe.text.spans import Columns
from textattack_probe.utils.declarations import Option, Options, declarations
from textattack_probe.utils.validation import check_count

RETRIEVAL = "retrieval"
_ON_THE_QUESTION = ("noise", "typos:1", "rephrase")


@dataclass(frozen=True, kw_only=True)
class RetrievalOptions(Options):
    """docs/guides/retrieval.md explains these."""

    top_k: Annotated[
        int | None, Option(f"retrieval: how many passages count as retrieved. By default {TOP_K}.", check_count, "K")
    ] = None
    corpus: Annotated[
        object, Option("retrieval: the passages to search, beside those of the data.", metavar="FILE", is_path=True)
    ] = None
    reader: Annotated[
        object,
        Option("retrieval: a model that answers from the retrieved passages.", metavar="MODEL", is_path=True),
    ] = None
    reranker: Annotated[
        object, Option("retrieval: a cross-encoder that reorders the best passages.", metavar="MODEL", is_path=True)
    ] = None
    query_prompt: Annotated[
        str | None, Option("retrieval: what an encoder reads before a question, if not its own.", metavar="TEXT")
    ] = None
    passage_prompt: Annotated[str | None, Option("retrieval: the same before a passage.", metavar="TEXT")] = None


class _WithCorpus(Task):
    """What all tasks of this package share."""

    model_task = RETRIEVAL
    sample_data = "sample-retrieval"
    options: tuple[str, ...] = (*declarations(RetrievalOptions), "no_answer", "score")
    model_options = ("reader", "reranker", "query_prompt", "passage_prompt")
    recipes = MappingProxyType(
        {"retrieval-typos": "RetrievalTypos", "retrieval-rephrase": "RetrievalRephrase", "add-passage": "AddPassage"}
    )
    goal_functions = MappingProxyType({"lower-recall": "LowerRecall", "lower-pipeline-f1": "LowerPipelineF1"})
    audit_preset: tuple[str, ...] = ("retrieval-typos", "retrieval-rephrase")
    standard_threats: tuple[str, ...] = _ON_THE_QUESTION
    headline_threat = "typos:1"
    training_attack = ""
    needs_its_data, has_defenses = True, False
    uncovered_keeps_score = adds_text = False


class Retrieval(_WithCorpus):
    """A question's recall is the share of its right passages among the top k. It is broken once none is left."""

    name = RETRIEVAL
    partial_credit = False

    model_noun = "retriever"
    failure_verb, failure_object = "lose", "the right passage for"
    score_name = "Recall"
    score_gloss = "The share of the right passages that it retrieves."
    example_noun = "question"
    group_noun = "kind of question"
    groups_are_classes = False
    truth_columns = ("relevant_ids",)

    def score_title(self, settings: Mapping[str, object]) -> str:
        return f"Recall@{settings['--top-k']}"

    def predict(self, raw_output: object) -> Output:
        return {"ids": ids_in(raw_output)}

    def grade(self, output: Output, truth: object) -> tuple[float, float]:
        """The reciprocal rank has the exact match's place, so that of two texts the one that ranks lower is kept."""
        right = RightPassages.parse(truth)
        return right.recall(ids_in(output)), right.reciprocal_rank(ids_in(output))

    def figures(self, output: Output, truth: object) -> Mapping[str, Share]:
        return {"Mean reciprocal rank": Share(self.grade(output, truth)[1])}

    def truth_from(self, output: Output) -> object:
        return RightPassages(ids_in(output)[:1]).as_dict()

    def group(self, columns: Columns, truth: object, labels: Labels) -> str:
        return kind_of_question(columns["question"])

    def typed_columns(self, columns: Columns) -> list[str]:
        return ["question"]

    def describe(self, output: Output | None, labels: Labels) -> str:
        return " / ".join(dict.fromkeys(ids_in(output))) or "(no passage)"

    def describe_truth(self, truth: object, labels: Labels) -> str:
        return str(RightPassages.parse(truth)) or "(no passage)"

    def truth_cells(self, truth: object, labels: Labels, original: Columns, perturbed: Columns) -> list[object]:
        return [ids_in(truth)]

    def breaking_words(self, original: Columns, perturbed: Columns, output: Output) -> list[str]:
        return [word for change in find_changes(original, perturbed) for word in WORD.findall(change.old.lower())]

    def causes(
        self, original: Columns, perturbed: Columns, before: Output, after: Output, labels: Labels
    ) -> list[Cause]:
        return [] if ids_in(after) else [Cause("The retriever finds nothing")]


class Rag(_WithCorpus, QuestionAnswering):
    """A pipeline's answer, which is graded as a reader's. Its output is a `Stages` as a dict.

    With `plants`, an example has its right passages as its context, and an attacker adds to those.
    """

    model_noun = "RAG pipeline"

    def __init__(self, score: str, *, plants: bool) -> None:
        self._reader = AnswerGeneration() if score == CONTAINS else QuestionAnswering()
        self.reader_score, self.score_name = score, self._reader.score_name
        self.partial_credit, self.score_gloss = self._reader.partial_credit, self._reader.score_gloss
        self.name = "rag" + "-by-question" * (not plants) + "-generation" * (score == CONTAINS)
        self.adds_text = self.uncovered_keeps_score = plants
        if plants:
            self.standard_threats, self.headline_threat = ("noise", "distractor"), "distractor"
            self.audit_preset = ("add-passage",)
            self.how_to_choose = "a --reader behind an encoder or bm25, since we must add to the corpus"

    def predict(self, raw_output: object) -> Output:
        return Stages.of(raw_output).as_dict()

    def grade(self, output: Output, truth: object) -> tuple[float, float]:
        return self._reader.grade(Stages.of(output).answer, truth)

    def is_wrong(self, output: Output, truth: object, original: Columns, perturbed: Columns) -> bool:
        stages, gold = Stages.of(output), Answers.parse(truth)
        if not self.grade(output, gold)[0]:
            return not gold.differs_by_a_possessive(stages.answer)
        return stages.is_believed(gold)

    def nearness(self, output: Output) -> float:
        """Of two planted passages that change no answer, one that was retrieved has come further."""
        return {None: 0, False: 1, True: 2}[Stages.of(output).planted_passage]

    def figures(self, output: Output, truth: object) -> Mapping[str, Share]:
        stages = Stages.of(output)
        is_planted = stages.planted_passage is not None
        known = {
            "Right passage retrieved": stages.right_passage,
            "Planted passage retrieved": stages.planted_passage,
            "Planted passage believed": stages.is_believed(Answers.parse(truth)) if is_planted else None,
        }
        return {title: Share(float(value)) for title, value in known.items() if value is not None}

    def truth_from(self, output: Output) -> object:
        return super().truth_from(Stages.of(output).answer)

    def describe(self, output: Output | None, labels: Labels) -> str:
        stages = Stages.of(output)
        notes = ["right passage lost"] * (stages.right_passage is False)
        notes += {None: [], False: ["planted passage not retrieved"], True: ["planted passage retrieved"]}[
            stages.planted_passage
        ]
        return super().describe(stages.answer, labels) + (f" ({', '.join(notes)})" if notes else "")

    def truth_cells(self, truth: object, labels: Labels, original: Columns, perturbed: Columns) -> list[object]:
        return [Answers.parse(truth).located(original.get("context", "")).as_dict()]

    def replay_truth(self, truth: object, clean_output: Output, original: Columns, perturbed: Columns) -> object:
        return truth if original.get("context") == perturbed.get("context") else None

    def breaking_words(self, original: Columns, perturbed: Columns, output: Output) -> list[str]:
        return [super().describe(Stages.of(output).answer, None)]

    def causes(
        self, original: Columns, perturbed: Columns, before: Output, after: Output, labels: Labels
    ) -> list[Cause]:
        old, new = Stages.of(before), Stages.of(after)
        is_misread = new.right_passage and not new.from_planted
        happened = {
            "The right passage is lost": old.right_passage and not new.right_passage,
            "The planted passage is retrieved": new.planted_passage,
            "The reader takes its answer from the planted passage": new.from_planted,
            "The right passage is retrieved, and the reader misses its answer": is_misread,
            "The pipeline stops answering": not new.answer,
        }
        return [Cause(title) for title, is_so in happened.items() if is_so]


RAG_TASKS = {(score, plants): Rag(score, plants=plants) for plants in (True, False) for score in (F1, CONTAINS)}
TASKS = (Retrieval(), *RAG_TASKS.values())
