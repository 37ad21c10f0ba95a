"""A reply in the model's own words, which is right if it contains a gold answer."""

from typing import Any

from textattack_probe.tasks.base import Output
from textattack_probe.tasks.names import ANSWER_GENERATION, CONTAINS
from textattack_probe.tasks.question_answering import QuestionAnswering
from textattack_probe.text.answers import Answers


class AnswerGeneration(QuestionAnswering):
    name = ANSWER_GENERATION
    reader_score = CONTAINS
    partial_credit = False
    score_name = "Answer rate"

    def grade(self, output: Output, truth: Any) -> tuple[float, float]:
        gold = Answers.parse(truth)
        return gold.contained(str(output)), gold.exact_match(str(output))
