"""An answer to a question about a passage."""

from typing import Any

from textattack_probe.tasks.base import Labels, Output, Task
from textattack_probe.tasks.names import ANSWER_GENERATION, CONTAINS, F1, QUESTION_ANSWERING
from textattack_probe.text.answers import Answers, is_planted
from textattack_probe.text.causes import Cause
from textattack_probe.text.changes import WORD
from textattack_probe.text.passages import WH_WORDS
from textattack_probe.text.spans import Columns

_NO_ANSWER = "(no answer)"


def kind_of_question(question: str) -> str:
    words = WORD.findall(question.lower().replace("'s", ""))
    return next((word for word in words if word in WH_WORDS), "other")


class QuestionAnswering(Task):
    name = model_task = QUESTION_ANSWERING
    reader_score = F1
    sample_data = "sample-questions"
    options: tuple[str, ...] = ("no_answer", "score")
    audit_preset: tuple[str, ...] = ("add-sent", "add-sent-mod", "add-any-guided")
    standard_threats: tuple[str, ...] = ("noise", "distractor")
    headline_threat = "distractor"
    training_attack = "add-sent-diverse"

    partial_credit = True
    uncovered_keeps_score = True
    adds_text = True

    model_noun = "question-answering model"
    score_name = "F1"
    score_gloss = "How far the answers have the words of the right ones."
    example_noun = "question"
    group_noun = "kind of question"
    groups_are_classes = False
    truth_columns = ("answers",)

    def predict(self, raw_output: Any) -> Output:
        return str(raw_output.answer)

    def grade(self, output: Output, truth: Any) -> tuple[float, float]:
        gold = Answers.parse(truth)
        return gold.f1(str(output)), gold.exact_match(str(output))

    def is_wrong(self, output: Output, truth: object, original: Columns, perturbed: Columns) -> bool:
        """F1 alone would fail `Osei's` for `Osei`, and half pass a planted `Kenton Trust` for `Orrin Trust`."""
        gold, answer = Answers.parse(truth), str(output)
        if not self.grade(answer, gold)[0]:
            return not gold.differs_by_a_possessive(answer)
        return not gold.occur_in(answer) and is_planted(answer, original["context"], perturbed["context"])

    def is_same_truth(self, first: object, second: object) -> bool:
        return set(Answers.parse(first).texts) == set(Answers.parse(second).texts)

    def truth_from(self, output: Output) -> Any:
        return Answers.parse(output).as_dict()

    def group(self, columns: Columns, truth: Any, labels: Labels) -> str:
        return kind_of_question(columns["question"]) if Answers.parse(truth) else "unanswerable"

    def typed_columns(self, columns: Columns) -> list[str]:
        return ["question"]

    def describe(self, output: Output | None, labels: Labels) -> str:
        return str(output) or _NO_ANSWER

    def describe_truth(self, truth: Any, labels: Labels) -> str:
        return " / ".join(dict.fromkeys(truth["text"])) or _NO_ANSWER

    def truth_cells(self, truth: Any, labels: Labels, original: Columns, perturbed: Columns) -> list[Any]:
        gold = Answers.parse(truth).located(original["context"])
        return [gold.moved(perturbed["context"]).as_dict()]

    def causes(
        self, original: Columns, perturbed: Columns, before: Output, after: Output, labels: Labels
    ) -> list[Cause]:
        if not after:
            return [Cause("The model stops answering")]
        if is_planted(str(after), original["context"], perturbed["context"]):
            return [Cause("The model takes its answer from the added text")]
        return []

    def breaking_words(self, original: Columns, perturbed: Columns, output: Output) -> list[str]:
        return [self.describe(output, None)]


class AnswerGeneration(QuestionAnswering):
    """A reply in the model's own words, which is right if it contains a gold answer."""

    name = ANSWER_GENERATION
    reader_score = CONTAINS
    partial_credit = False
    score_name = "Answer rate"
    score_gloss = "The share of the replies that hold the right answer."

    def grade(self, output: Output, truth: Any) -> tuple[float, float]:
        gold = Answers.parse(truth)
        return gold.contained(str(output)), gold.exact_match(str(output))


TASKS = (QuestionAnswering(), AnswerGeneration())
