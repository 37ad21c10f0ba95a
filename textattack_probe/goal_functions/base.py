"""The base of our goal functions."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

from more_itertools import chunked
from textattack.goal_functions import GoalFunction
from textattack.shared import AttackedText, logger

from textattack_probe.victims.base import ModelInput, Victim


class VictimGoal(GoalFunction):
    """A goal on one of our victims, whose outputs need no further processing."""

    def __init__(self, victim: Victim, query_budget: float) -> None:
        # TextAttack warns that it cannot vouch for any goal class but its own. We have checked the model ourselves.
        disabled, logger.disabled = logger.disabled, True
        try:
            super().__init__(victim, query_budget=query_budget)
        finally:
            logger.disabled = disabled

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
