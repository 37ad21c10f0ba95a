"""The base of our goal functions."""

import html
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

from more_itertools import chunked
from textattack.attack_results import AttackResult
from textattack.goal_function_results import GoalFunctionResult
from textattack.goal_functions import GoalFunction
from textattack.shared import AttackedText, logger
from textattack.shared.utils import color_text

from textattack_probe.victims.base import ModelInput, Victim

SummaryRows = list[list[object]]  # the stock runner's table, with a title and a value in each row


class GradedResult(GoalFunctionResult):
    """The result of a goal whose answers are no classes. The stock loggers show its `summary`."""

    @property
    @abstractmethod
    def summary(self) -> str:
        """The answer with its grade, in a few words."""

    @property
    @abstractmethod
    def is_right(self) -> bool: ...

    @property
    def verdict(self) -> object:
        """The part of the output that an attack seeks to change."""
        return self.output

    @staticmethod
    @abstractmethod
    def mend_summary(rows: SummaryRows, results: Sequence[AttackResult]) -> SummaryRows:
        """Put the task's score in place of the stock "accuracy", which only counts the examples not skipped."""

    def get_text_color_input(self) -> str:
        return "green"

    def get_text_color_perturbed(self) -> str:
        return "red"

    def get_colored_output(self, color_method: str | None = None) -> str:
        text = html.escape(self.summary) if color_method == "html" else self.summary
        return str(color_text(text, "green" if self.is_right else "red", color_method))


class VictimGoal(GoalFunction):
    """A goal on one of our victims, whose outputs need no further processing."""

    def __init__(self, victim: Victim, query_budget: float) -> None:
        # TextAttack warns that it cannot vouch for any goal class but its own. We have checked the model ourselves.
        disabled, logger.disabled = logger.disabled, True
        try:
            super().__init__(victim, query_budget=query_budget)
        finally:
            logger.disabled = disabled

    def read_truth(self, truth: object) -> object:
        """Return a ground truth, as a user or a result gives it, in a form that TextAttack lets through."""
        return truth

    def init_attack_example(self, attacked_text: AttackedText, ground_truth_output: object) -> object:
        # TextAttack keeps the cache after a skip or an error, which would make an example's cost depend on the order.
        self.clear_cache()
        return super().init_attack_example(attacked_text, ground_truth_output)

    @abstractmethod
    def _model_input(self, text: AttackedText) -> ModelInput: ...

    def _call_model_uncached(self, attacked_text_list: Sequence[AttackedText]) -> list[Any]:
        return self._ask(self.model, attacked_text_list)

    def _ask(self, victim: Victim, texts: Sequence[AttackedText]) -> list[Any]:
        batches = chunked(map(self._model_input, texts), self.batch_size)
        return [output for batch in batches for output in victim.ask(batch)]

    def _process_model_outputs(self, inputs: object, outputs: object) -> object:
        return outputs
