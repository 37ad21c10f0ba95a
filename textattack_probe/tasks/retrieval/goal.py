"""Make a retriever lose the right passages, and a pipeline its answer."""

import math
from collections.abc import Sequence
from statistics import fmean

from scipy.special import expit
from textattack.attack_results import AttackResult
from textattack.shared import AttackedText

from textattack_probe.errors import ProbeError
from textattack_probe.goal_functions.base import GradedResult, SummaryRows, VictimGoal
from textattack_probe.goal_functions.lower_f1 import AnswerResult, LowerF1
from textattack_probe.tasks.retrieval.pipeline import Pipeline
from textattack_probe.tasks.retrieval.ranking import Ranking, RightPassages
from textattack_probe.tasks.retrieval.retriever import Retriever
from textattack_probe.tasks.retrieval.stages import Stages
from textattack_probe.text.answers import Answers
from textattack_probe.text.attacked import columns_of
from textattack_probe.text.passages import read_question
from textattack_probe.text.spans import Columns
from textattack_probe.victims.base import ModelInput, Victim, model_input
from textattack_probe.victims.reader import Prediction

# Scores have any scale, so the margin of an example's first text counts as this much in log-odds.
_FIRST_MARGIN = 6.0


class RankingResult(GradedResult):
    """The retrieved passages (`output["ids"]`) with their `recall` and `reciprocal_rank`, from 0 to 1."""

    @property
    def recall(self) -> float:
        return float(self.ground_truth_output.recall(self.output["ids"]))

    @property
    def reciprocal_rank(self) -> float:
        return float(self.ground_truth_output.reciprocal_rank(self.output["ids"]))

    @property
    def verdict(self) -> object:
        return self.recall

    @property
    def summary(self) -> str:
        return f"rank {round(1 / self.reciprocal_rank)}" if self.recall else "not retrieved"

    @property
    def is_right(self) -> bool:
        return bool(self.recall)

    @staticmethod
    def mend_summary(rows: SummaryRows, results: Sequence[AttackResult]) -> SummaryRows:
        rows = [row for row in rows if "accuracy" not in str(row[0]).lower()]
        for title, name in (("recall", "recall"), ("MRR", "reciprocal_rank")):
            pairs = [(getattr(one.original_result, name), getattr(one.perturbed_result, name)) for one in results]
            rows.append([f"Original {title}:", round(100 * fmean(pair[0] for pair in pairs), 2)])
            rows.append([f"Adversarial {title}:", round(100 * fmean(map(min, pairs)), 2)])
        return rows


class LowerRecall(VictimGoal):
    """Pushes every right passage out of the top k. Questions that retrieve none of them are skipped.

    The score rises as the margin of a right passage to the best one left out shrinks. A function that gives no scores
    is guided by the right passage's rank, and by how many of the other passages have changed.

    Args:
        model_wrapper: A retriever, from `load_victim(..., task="retrieval")`.
        query_budget: The most queries for one question.
    """

    def __init__(self, model_wrapper: object, *, query_budget: float = math.inf) -> None:
        if not isinstance(model_wrapper, Retriever):
            raise ProbeError("This attack needs a retriever. Load it with task='retrieval' and its corpus.")
        super().__init__(model_wrapper, query_budget=query_budget)
        self._first: Ranking | None = None

    def read_truth(self, truth: object) -> object:
        return RightPassages.parse(truth)

    def init_attack_example(self, attacked_text: AttackedText, ground_truth_output: object) -> object:
        corpus, self._first = self.model.corpus, None
        if len(columns_of(attacked_text)) > 1:
            raise ProbeError("A retriever's example is one question. Read the data with task='retrieval'.")
        given = RightPassages.parse(ground_truth_output).ids
        places = {one: corpus.place_of_id(one) for one in given}
        places |= {one: corpus.place_of_text(one) for one in given if places[one] is None}
        if corpus and (unknown := [one for one, place in places.items() if place is None]):
            raise ProbeError(f"The right passage {unknown[0][:80]!r} is not in the retriever's corpus.")
        right = RightPassages(one if place is None else corpus.ids[place] for one, place in places.items())
        return super().init_attack_example(attacked_text, right)

    def _model_input(self, text: AttackedText) -> ModelInput:
        return model_input(columns_of(text))

    def _is_goal_complete(self, model_output: Ranking, _: AttackedText) -> bool:
        return not self.ground_truth_output.recall(model_output.ids)

    def _get_score(self, model_output: Ranking, _: AttackedText) -> float:
        right: RightPassages = self.ground_truth_output
        self._first = first = self._first or model_output
        if not (recall := right.recall(model_output.ids)):
            return 1.0
        share = self._margin(model_output) / max(self._margin(first), 1e-9)
        if not model_output.has_scores:
            share *= 0.5 + 0.5 * len({*model_output.ids} & {*first.ids}) / max(len({*first.ids}), 1)
        return 1 - recall + float(expit(-_FIRST_MARGIN * share)) / len(right.ids)

    def _margin(self, ranking: Ranking) -> float:
        """Return the lead of the right passage that is nearest to dropping out."""
        found = (hit for hit in ranking.hits if hit.id in self.ground_truth_output.ids)
        return min((hit.score - ranking.cut for hit in found), default=0.0)

    def _get_displayed_output(self, raw_output: Ranking) -> object:
        return {"ids": raw_output.ids}

    def _goal_function_result_type(self) -> type[RankingResult]:
        return RankingResult


class PipelineResult(AnswerResult):
    """A pipeline's answer and its stages (`output`), with its `f1` and `exact_match`, from 0 to 1."""

    @property
    def answer(self) -> str:
        return Stages.of(self.output).answer


class LowerPipelineF1(LowerF1):
    """`LowerF1` for a pipeline that retrieves its own passages. An example's context, if any, is its right passage.

    Args:
        model_wrapper: A pipeline, from `load_victim(..., task="retrieval", reader=...)`.
        max_f1: An F1 of at most this, from 0 to 1, is a success.
        query_budget: The most queries for one question.
    """

    def _reader(self, model_wrapper: object) -> Victim:
        if not isinstance(model_wrapper, Pipeline):
            raise ProbeError("This attack needs a RAG pipeline. Load the retriever with its corpus and a reader.")
        return model_wrapper

    def _located(self, columns: Columns, truth: object) -> Answers:
        return Answers.parse(truth).located(read_question(columns)[1] if len(columns) > 1 else "")

    def _model_input(self, text: AttackedText) -> ModelInput:
        return read_question(columns) if len(columns := columns_of(text)) > 1 else model_input(columns)

    def _get_displayed_output(self, raw_output: Prediction) -> object:
        return Stages.of(raw_output).as_dict()

    def _goal_function_result_type(self) -> type[AnswerResult]:
        return PipelineResult
