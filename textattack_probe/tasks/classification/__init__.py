"""Classifiers, which become detectors or multi-label ones once they are matched to their data."""

from typing import Any

from textattack_probe.tasks.base import Labels, Output, Task
from textattack_probe.tasks.names import CLASSIFICATION, DETECTION, FLAGGED, MULTI_LABEL, OTHER
from textattack_probe.text.causes import Cause
from textattack_probe.text.changes import WORD, find_changes
from textattack_probe.text.labels import LabelSet, describe_labels, labels_in, real_classes
from textattack_probe.text.spans import Columns


class Classification(Task):
    """One class for each text or pair of texts."""

    name = model_task = CLASSIFICATION
    sample_data = "sample-reviews"
    options = ("multi_label", "answers", "threshold", "detect")
    audit_preset = ("probe-char", "probe-word", "probe-min-edit")
    standard_threats: tuple[str, ...] = ("noise", "typos:1", "typos:2", "rephrase")
    headline_threat = "typos:1"
    training_attack = "probe-char"
    training_epochs = 2
    training_learning_rate = 3e-5

    partial_credit = False
    uncovered_keeps_score = False
    adds_text = False

    model_noun = "classifier"
    score_name = "Accuracy"
    score_gloss = "The share of the texts that get the right class."
    example_noun = "text"
    group_noun = "class"
    groups_are_classes = True
    truth_columns: tuple[str, ...] = ("label", "label_name")

    def predict(self, raw_output: Any) -> Output:
        return int(raw_output.argmax())

    def grade(self, output: Output, truth: Any) -> tuple[float, float]:
        right = float(output == truth)
        return right, right

    def truth_from(self, output: Output) -> Any:
        return output

    def group(self, columns: Columns, truth: Any, labels: Labels) -> str:
        return self.describe(truth, labels)

    def typed_columns(self, columns: Columns) -> list[str]:
        return list(columns)

    def describe(self, output: Output | None, labels: Labels) -> str:
        return labels[output] if labels and isinstance(output, int) and output < len(labels) else str(output)

    def describe_truth(self, truth: Any, labels: Labels) -> str:
        return self.describe(truth, labels)

    def truth_cells(self, truth: Any, labels: Labels, original: Columns, perturbed: Columns) -> list[Any]:
        return [truth, self.describe(truth, labels)]

    def causes(
        self, original: Columns, perturbed: Columns, before: Output, after: Output, labels: Labels
    ) -> list[Cause]:
        if len(real_classes(labels or ())) <= 2:  # Every failure is then the same confusion, or its reverse.
            return []
        return [Cause("{} is taken for {}", (self.describe(before, labels), self.describe(after, labels)))]

    def breaking_words(self, original: Columns, perturbed: Columns, output: Output) -> list[str]:
        return [word for change in find_changes(original, perturbed) for word in WORD.findall(change.old.lower())]


class Detection(Classification):
    """A classifier that is there to flag one class."""

    name = DETECTION
    standard_threats = ("noise", "typos:1", "disguise:2", "rewrite", "padding:20")
    headline_threat = "disguise:2"
    has_others = True

    how_to_choose = "a detector. Name the class that it flags with --detect"
    score_name = "Recall"
    score_gloss = "The share that it flags of the texts that it should flag."
    truth_columns = ("label",)

    def is_other(self, truth: object) -> bool:
        return truth == OTHER

    def raises_alarm(self, output: Output) -> bool:
        return output == FLAGGED

    def truth_cells(self, truth: Any, labels: Labels, original: Columns, perturbed: Columns) -> list[Any]:
        return [self.describe(truth, labels)]


class MultiLabel(Classification):
    """Any number of labels for each text. An answer is right if it is the whole set."""

    name = MULTI_LABEL

    score_name = "Exact match"
    score_gloss = "The share of the texts that get just the right labels."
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


TASKS = (Classification(), Detection(), MultiLabel())
