"""The base of our goal functions."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

from textattack.goal_functions import GoalFunction
from textattack.shared import AttackedText, logger

from textattack_probe.victims.base import Victim


class VictimGoal(GoalFunction):
    """A goal on one of our victims, whose outputs need no further processing."""

    def __init__(self, victim: Victim, **options: Any) -> None:
        # TextAttack warns that it cannot vouch for any goal class but its own. We have checked the model ourselves.
        disabled, logger.disabled = logger.disabled, True
        try:
            super().__init__(victim, **options)
        finally:
            logger.disabled = disabled

    def init_attack_example(self, attacked_text: AttackedText, ground_truth_output: Any) -> Any:
        # TextAttack keeps the cache after a skip or an error, which would make an example's cost depend on the order.
        self.clear_cache()
        return super().init_attack_example(attacked_text, ground_truth_output)

    @abstractmethod
    def _model_input(self, text: AttackedText) -> Any: ...

    def _call_model_uncached(self, attacked_text_list: Sequence[AttackedText]) -> list[Any]:
        return self._ask(self.model, attacked_text_list)

    def _ask(self, victim: Victim, texts: Sequence[AttackedText]) -> list[Any]:
        inputs, size = [self._model_input(text) for text in texts], self.batch_size
        return [output for start in range(0, len(inputs), size) for output in victim.ask(inputs[start : start + size])]

    def _process_model_outputs(self, inputs: Any, outputs: Any) -> Any:
        return outputs
