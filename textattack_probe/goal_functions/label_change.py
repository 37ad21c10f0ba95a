"""Make a multi-label classifier gain or lose a label."""

import math

import torch
from textattack.goal_function_results import ClassificationGoalFunctionResult, GoalFunctionResult
from textattack.shared import AttackedText
from textattack.shared.utils import color_from_label, color_text

from textattack_probe.goal_functions.misclassification import Misclassification
from textattack_probe.text.labels import LabelSet, NamedLabel, describe_labels, labels_in


class LabelSetResult(ClassificationGoalFunctionResult):
    """A multi-label model's result, whose `output` is the list of the labels' numbers."""

    @property
    def _processed_output(self) -> tuple[str, str]:
        names = self.attacked_text.attack_attrs.get("label_names")
        return describe_labels(self.output, names), color_from_label(sum(self.output) + len(self.output))

    def get_colored_output(self, color_method: str | None = None) -> str:
        text, color = self._processed_output
        return str(color_text(text, color=color, method=color_method))


class LabelChange(Misclassification):
    """Any other set of labels than the true one. Examples whose set the model already gets wrong are skipped.

    The ground truth is a list of the labels' numbers or names.

    Args:
        model_wrapper: A multi-label classifier.
        target_class: The one label that has to change, by number or name.
        query_budget: The most queries for one example.
    """

    _for_multi_label = True

    def __init__(
        self, model_wrapper: object, *, target_class: int | str | None = None, query_budget: float = math.inf
    ) -> None:
        super().__init__(model_wrapper, target_class=target_class, query_budget=query_budget)

    def read_truth(self, truth: object) -> LabelSet:
        """The ground truth in a form that TextAttack lets through."""
        truth = truth.as_set() if isinstance(truth, NamedLabel) else truth
        if isinstance(truth, LabelSet):
            return truth.set_in(self.model.labels) if self.model.labels else truth
        members = truth if isinstance(truth, list | tuple | set | frozenset) else [truth]
        return LabelSet.of(self._class_of(member, "The label") for member in members)

    def _truth_for(self, attacked_text: AttackedText, ground_truth_output: object) -> list[int]:
        attacked_text.attack_attrs["label_names"] = self.model.labels
        return self.read_truth(ground_truth_output).members

    def _get_displayed_output(self, raw_output: torch.Tensor) -> list[int]:
        return labels_in(raw_output.tolist())

    def _is_goal_complete(self, model_output: torch.Tensor, _: AttackedText) -> bool:
        changed = set(labels_in(model_output.tolist())) ^ set(self.ground_truth_output)
        return bool(changed) if self.target_class is None else self.target_class in changed

    def _should_skip(self, model_output: torch.Tensor, _: AttackedText) -> bool:
        return bool(labels_in(model_output.tolist()) != self.ground_truth_output)

    def _get_score(self, model_output: torch.Tensor, _: AttackedText) -> float:
        """The probability that a label has changed."""
        flips = [1 - p if label in self.ground_truth_output else p for label, p in enumerate(model_output.tolist())]
        if self.target_class is not None:
            return float(flips[self.target_class])
        return 1.0 if 1 in flips else -math.expm1(sum(math.log1p(-flip) for flip in flips))

    def _goal_function_result_type(self) -> type[GoalFunctionResult]:
        return LabelSetResult
