"""Any number of labels for each text. An answer is right if it is the whole set."""

from typing import Any

from textattack_probe.tasks.base import Labels, Output
from textattack_probe.tasks.classification import Classification
from textattack_probe.tasks.names import MULTI_LABEL
from textattack_probe.text.causes import Cause
from textattack_probe.text.labels import LabelSet, describe_labels, labels_in
from textattack_probe.text.spans import Columns


class MultiLabel(Classification):
    name = MULTI_LABEL

    score_name = "Exact match"
    group_noun = "set of labels"
    groups_are_classes = False
    truth_columns = ("labels",)

    def predict(self, raw_output: Any) -> Output:
        return labels_in(raw_output.tolist())

    def grade(self, output: Output, truth: Any) -> tuple[float, float]:
        return super().grade(output, _members(truth))

    def describe(self, output: Output | None, labels: Labels) -> str:
        return describe_labels(_members(output), labels)

    def causes(
        self, original: Columns, perturbed: Columns, before: Output, after: Output, labels: Labels
    ) -> list[Cause]:
        old, new = set(_members(before)), set(_members(after))
        changes = {"The label {} is lost": old - new, "The label {} is given by mistake": new - old}
        return [
            Cause(title, (describe_labels([one], labels),)) for title, own in changes.items() for one in sorted(own)
        ]

    def truth_cells(self, truth: Any, labels: Labels, original: Columns, perturbed: Columns) -> list[Any]:
        return [[describe_labels([member], labels) for member in truth]]


def _members(labels: Any) -> list[int]:
    return labels.members if isinstance(labels, LabelSet) else list(labels)
