"""A classifier that is there to flag one class."""

from typing import Any

from textattack_probe.tasks.base import Labels
from textattack_probe.tasks.classification import Classification
from textattack_probe.tasks.names import DETECTION
from textattack_probe.text.spans import Columns

# The classes of a detector.
OTHER, FLAGGED = 0, 1


class Detection(Classification):
    name = DETECTION
    standard_threats = ("noise", "typos:1", "disguise:2", "rewrite", "padding:20")
    headline_threat = "disguise:2"

    score_name = "Recall"
    breaking_words_title = "Words whose change gets a text through most often"
    truth_columns = ("label",)

    def truth_cells(self, truth: Any, labels: Labels, original: Columns, perturbed: Columns) -> list[Any]:
        return [self.describe(truth, labels)]
