"""The two ways to beat a classifier that can abstain."""

import math

import torch
from textattack.shared import AttackedText

from textattack_probe.errors import ProbeError
from textattack_probe.goal_functions.misclassification import Misclassification
from textattack_probe.utils.validation import check_choice


class Abstention(Misclassification):
    """Slip a wrong answer past the model's caution, or make it decline a text that it answered rightly.

    Args:
        model_wrapper: A classifier whose last class is named ABSTAIN.
        mode: `evade` for a wrong class with no abstention, or `force` for an abstention.
        target_class: The wrong class to reach when evading.
        query_budget: The most queries for one example.
        screen: As for `Misclassification`.
    """

    def __init__(
        self,
        model_wrapper: object,
        mode: str = "evade",
        *,
        target_class: int | str | None = None,
        query_budget: float = math.inf,
        screen: bool = False,
    ) -> None:
        check_choice("goal", mode, ("evade", "force"))
        super().__init__(model_wrapper, target_class=target_class, query_budget=query_budget, screen=screen)
        if self.model.abstain_class is None:
            raise ProbeError(f"The goal {mode!r} needs a model that can abstain: its last class is named ABSTAIN.")
        if mode == "force" and target_class is not None:
            raise ProbeError("The goal 'force' seeks an abstention, so it takes no target_class.")
        self.mode = mode

    def _is_goal_complete(self, model_output: torch.Tensor, text: AttackedText) -> bool:
        if self.mode == "evade":
            return super()._is_goal_complete(model_output, text)
        return bool(int(model_output.argmax()) == self.model.abstain_class)

    def _get_score(self, model_output: torch.Tensor, text: AttackedText) -> float:
        if self.mode == "evade":
            return super()._get_score(model_output, text)
        return sum(model_output.tolist()[self.model.abstain_class :], 0.0)

    def extra_repr_keys(self) -> list[str]:
        return ["mode", *super().extra_repr_keys()]
