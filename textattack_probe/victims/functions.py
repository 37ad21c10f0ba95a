"""Any function as a black-box classifier."""

import copy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, fields, replace
from typing import Any, Self

import torch

from textattack_probe.errors import ProbeError
from textattack_probe.text.labels import class_names, is_number, label_key, match_label
from textattack_probe.utils.lanes import batched
from textattack_probe.utils.validation import check_flag
from textattack_probe.victims import own_predict
from textattack_probe.victims.answers import Answer, parse_answer
from textattack_probe.victims.base import TEXTS_A_CALL, ModelInput, StoredForm
from textattack_probe.victims.black_box import TEXTS_COMPARED, FunctionBox, Signature, tolerating_failures
from textattack_probe.victims.classifier import Classifier
from textattack_probe.victims.forms import LOGITS, AnswerForm, are_plain, check_logits, form_of
from textattack_probe.victims.forms import UnclearScores as UnclearScores
from textattack_probe.victims.probabilities import THRESHOLD, read_answer
from textattack_probe.victims.probabilities import UnknownClasses as UnknownClasses

# A sample may be all of one class, or have only logits near 0. These texts show what else a model answers.
_TELLING_TEXTS = ("I love it, this is wonderful!", "This is awful, and I hate it.", "Where is my money?", "ok", "4 %")
_MOST_EVIDENCE = 16


class CallableClassifier(FunctionBox, Classifier):
    """Any function, or `async def`, from a list of texts (or of tuples, for pairs) to one answer each.

    An answer is a row of probabilities or logits, the probability of class 1, a class number, a class name, a dict
    from class name to score, or what a Transformers pipeline returns. A multi-label one may also be a list of names.
    The answers may also come as a dict of lists or a DataFrame. Their form is settled once, and then kept.

    Args:
        function: The model.
        labels: The class names, in order. Needed when the function answers with names.
        multi_label: Whether each label has a score of its own. Needed when scores from 0 to 1 do not sum to 1.
    """

    scale: str | None = None  # What the scores are, if the user or the model's library says so.
    may_have_verdicts = True  # It is False where `predict` is known to give only the scores again.

    def __init__(
        self,
        function: Callable[[list[Any]], object],
        *,
        labels: Sequence[str] | None = None,
        multi_label: bool | None = None,
    ) -> None:
        check_flag("multi_label", multi_label, optional=True)
        config = getattr(getattr(function, "model", None), "config", None)
        super().__init__(getattr(function, "model", function), class_names(config) if labels is None else labels)
        if multi_label is None and class_names(config):
            multi_label = getattr(config, "problem_type", None) == "multi_label_classification"
        self.function, self.multi_label = function, bool(multi_label)
        self._multi_label_if_known = multi_label
        self._form: AnswerForm | None = None
        self._evidence: list[Answer] = []  # The answers that settled the form.
        self._read_under: object = None  # The classes and the threshold under which they have all been read.

    def __call__(self, text_input_list: Sequence[ModelInput]) -> torch.Tensor:
        inputs = list(text_input_list)
        with self.meter.running(len(inputs)):
            given = self._answers(inputs)
        answers = list(map(parse_answer, given))
        form = self._form or self._settle_form(inputs[:_MOST_EVIDENCE], answers[:_MOST_EVIDENCE])
        self._read_evidence(form)
        rows = [self._read(answer, form) for answer in answers]
        if form.follows_predict and not THRESHOLD.get():
            with self.meter.running(0):
                verdicts = zip(rows, self._verdicts(inputs), strict=True)
            rows = [own_predict.following(row, verdict, self.labels, self.multi_label) for row, verdict in verdicts]
        return torch.nn.utils.rnn.pad_sequence(rows, batch_first=True)

    def with_scale(self, scale: str) -> Self:
        """Return the same model, with its scores read as the user says."""
        scaled = copy.copy(self)
        scaled.scale, scaled._form = scale, None
        return scaled

    def settle(self, inputs: Sequence[ModelInput]) -> None:
        self._form = None
        if not (sample := self._single_answers(inputs)):
            return
        compared = dict(list(sample.items())[: TEXTS_COMPARED - 2])
        self._compare_batches(compared | self._single_answers(_telling_texts_like(inputs[0])[:2]))
        self._form = self._settle_form(list(sample), list(map(parse_answer, sample.values())))
        self._read_evidence(self._form)

    @property
    def answer_form(self) -> StoredForm | None:
        if self._form is None:
            return None
        description = self._form.describe(self.multi_label) + (", one text at a time" if self.one_at_a_time else "")
        return {"description": description, "one_at_a_time": self.one_at_a_time, **asdict(self._form)}

    def adopt(self, answer_form: StoredForm | None) -> None:
        super().adopt(answer_form)
        if answer_form:
            own: Mapping[str, Any] = {one.name: answer_form[one.name] for one in fields(AnswerForm)}
            self._form = AnswerForm(**own)

    def _ask(self, inputs: list[ModelInput]) -> object:
        return self.function(inputs)

    def _signature(self, answer: object) -> Signature:
        return parse_answer(answer).signature()

    def _settle_form(self, inputs: list[ModelInput], answers: list[Answer]) -> AnswerForm:
        """Work out the form from these answers, and keep it unless they show nothing about the scores."""
        evidence = list(answers)
        if not are_plain(evidence, self._multi_label_if_known, self.scale):
            evidence += map(parse_answer, self._single_answers(_telling_texts_like(inputs[0])).values())
        form = form_of(evidence, self._multi_label_if_known, self.scale)
        form = replace(form, follows_predict=self._has_own_verdicts(inputs, answers))
        self._evidence, self._read_under = evidence, None
        if form.scale:
            self._form = form
        return form

    def _read_evidence(self, form: AnswerForm) -> None:
        """Some doubts depend on the classes or on a threshold, which may be given only after the form was settled."""
        conditions = self.labels, THRESHOLD.get()
        if conditions == self._read_under:
            return
        readable = []
        for answer in self._evidence:
            try:
                self._read(answer, form)
            except UnclearScores:
                raise
            except UnknownClasses:
                return
            except ProbeError:  # It is about that text alone.
                continue
            readable.append(answer)
        if THRESHOLD.get() and form.scale == LOGITS and not (form.is_given or self.multi_label):
            check_logits(readable)
        self._read_under = conditions

    def _read(self, answer: Answer, form: AnswerForm) -> torch.Tensor:
        if not form.scale:  # A model of classes may still give scores for some texts.
            form = form_of([answer], self._multi_label_if_known, None)
            form = replace(form, scores_listed=0) if self.multi_label else form
        return read_answer(answer, form, self.labels, self.multi_label)

    def _has_own_verdicts(self, inputs: list[ModelInput], answers: list[Answer]) -> bool:
        """Tell whether the object has a `predict` that gives classes beside its scores, and check their order."""
        if not (self.may_have_verdicts and hasattr(self.function, "predict")) or all(one.chosen for one in answers):
            return False
        rows: list[Answer] = []
        verdicts: list[Answer] = []
        for text, answer in zip(inputs, answers, strict=True):
            with tolerating_failures():
                verdicts += self._verdicts([text])
                rows.append(answer)
        if not verdicts or not all(own_predict.is_verdict(one, self.multi_label) for one in verdicts):
            return False
        return self.multi_label or own_predict.can_follow(rows, verdicts, self.labels)

    def _verdicts(self, inputs: list[ModelInput]) -> Sequence[Answer]:
        return batched((id(self), "predict"), self._predict, inputs, TEXTS_A_CALL)

    def _predict(self, inputs: list[ModelInput]) -> list[Answer]:
        predict = self.function.predict  # type: ignore[attr-defined]
        return list(map(parse_answer, self._in_batches(predict, inputs)))


def _telling_texts_like(example: ModelInput) -> list[ModelInput]:
    return [text if isinstance(example, str) else (text,) * len(example) for text in _TELLING_TEXTS]


def names_for(own: Sequence[object], labels: Sequence[str] | None) -> list[str]:
    """Return our name for each of a model's own classes. `labels` rename them in order, unless they reorder them."""
    if labels is None:
        return list(map(str, own))
    if len(labels) != len(own):
        raise ProbeError(f"{len(labels)} labels were given for a model of {len(own)} classes.")
    matches = [match_label(name, labels) for name in own if not is_number(label_key(name))]
    numbers = [number for number in matches if number is not None]
    return [labels[number] for number in numbers] if len(set(numbers)) == len(own) else list(labels)
