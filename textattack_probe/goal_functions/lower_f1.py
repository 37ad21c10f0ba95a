"""Make a reader lose its answer."""

import math
from collections.abc import Sequence
from operator import attrgetter
from statistics import mean
from typing import Any

from textattack.attack_results import AttackResult
from textattack.shared import AttackedText

from textattack_probe.goal_functions.base import GradedResult, SummaryRows, VictimGoal
from textattack_probe.tasks.names import F1
from textattack_probe.text.answers import Answers, worst_case
from textattack_probe.text.attacked import columns_of
from textattack_probe.text.passages import is_list, read_question
from textattack_probe.text.spans import Columns
from textattack_probe.utils.validation import check_share
from textattack_probe.victims.adapt import as_reader
from textattack_probe.victims.base import ModelInput, Victim
from textattack_probe.victims.reader import Prediction


class AnswerResult(GradedResult):
    """A reader's answer (`output`) with its `f1` and `exact_match`, from 0 to 1."""

    @property
    def answer(self) -> str:
        return str(self.output)

    @property
    def verdict(self) -> object:
        return self.answer

    @property
    def f1(self) -> float:
        return float(self.ground_truth_output.f1(self.answer))

    @property
    def exact_match(self) -> float:
        return float(self.ground_truth_output.exact_match(self.answer))

    @property
    def answers(self) -> dict[str, list[Any]]:
        """The gold answers, with `answer_start` pointing into this result's context."""
        gold: Answers = self.ground_truth_output
        return gold.moved(read_question(columns_of(self.attacked_text))[1]).as_dict()

    @property
    def summary(self) -> str:
        return f"{self.answer or '(no answer)'} (F1 {self.f1:.0%})"

    @property
    def is_right(self) -> bool:
        return bool(self.f1)

    @staticmethod
    def mend_summary(rows: SummaryRows, results: Sequence[AttackResult]) -> SummaryRows:
        rows = [row for row in rows if "accuracy" not in str(row[0]).lower()]
        for title, measure in (("F1", attrgetter("f1")), ("exact match", attrgetter("exact_match"))):
            pairs = [(measure(r.original_result), measure(r.perturbed_result)) for r in results]
            rows.append([f"Original {title}:", round(100 * mean(pair[0] for pair in pairs), 2)])
            rows.append([f"Adversarial {title}:", round(100 * mean(worst_case(*pair) for pair in pairs), 2)])
        covered = [result.search.covered for result in results if result.search]
        return [*rows, ["Coverage:", f"{100 * mean(covered):.2f}%"]] if covered else rows


class LowerF1(VictimGoal):
    """Lowers the F1 against all gold answers. On an unanswerable question, any answer is a success.

    The score is one minus the expected F1 under the reader's distribution over answers, which for a reader that
    gives only its answer is the plain F1. Questions that the reader already fails are skipped. For a reader
    whose `score` is `contains`, that score takes the place of F1.

    Args:
        model_wrapper: Any reader.
        max_f1: An F1 of at most this, from 0 to 1, is a success.
        query_budget: The most queries for one question.
    """

    def __init__(self, model_wrapper: object, *, max_f1: float = 0.0, query_budget: float = math.inf) -> None:
        check_share("max_f1", max_f1)
        super().__init__(self._reader(model_wrapper), query_budget=query_budget)
        self.max_f1 = max_f1

    def _reader(self, model_wrapper: object) -> Victim:
        return as_reader(model_wrapper)

    def _located(self, columns: Columns, truth: object) -> Answers:
        question, context = read_question(columns)
        is_span = self.model.score == F1 and not is_list(context)
        return Answers.parse(truth).located(context, (columns.get("id") or repr(question)) if is_span else None)

    def init_attack_example(self, attacked_text: AttackedText, ground_truth_output: object) -> object:
        answers = self._located(columns_of(attacked_text), ground_truth_output)
        # Transformations and constraints are given the text alone.
        attacked_text.attack_attrs["answers"] = answers
        return super().init_attack_example(attacked_text, answers)

    def _model_input(self, text: AttackedText) -> ModelInput:
        return read_question(columns_of(text))

    def _grade(self, answer: str) -> float:
        gold: Answers = self.ground_truth_output
        return gold.f1(answer) if self.model.score == F1 else gold.contained(answer)

    def _is_goal_complete(self, model_output: Prediction, _: AttackedText) -> bool:
        answer, gold = model_output.answer, self.ground_truth_output
        return self._grade(answer) <= self.max_f1 and not gold.differs_by_a_possessive(answer)

    def _get_score(self, model_output: Prediction, _: AttackedText) -> float:
        return float(sum(p * (1 - self._grade(text)) for text, p in model_output.alternatives))

    def _get_displayed_output(self, raw_output: Prediction) -> object:
        return raw_output.answer

    def _goal_function_result_type(self) -> type[AnswerResult]:
        return AnswerResult

    def extra_repr_keys(self) -> list[str]:
        return ["max_f1"]
