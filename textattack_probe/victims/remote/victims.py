"""Classifiers and readers that ask a server."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

import torch

from textattack_probe.errors import ProbeError, RequestFailed
from textattack_probe.tasks.names import CONTAINS
from textattack_probe.text.labels import ABSTAIN
from textattack_probe.utils.notices import notice
from textattack_probe.victims.answers import parse_answer
from textattack_probe.victims.base import ModelInput, StoredForm
from textattack_probe.victims.black_box import BlackBox, Signature
from textattack_probe.victims.classifier import Classifier
from textattack_probe.victims.functions import CallableClassifier
from textattack_probe.victims.prompted.label_scores import label_scores
from textattack_probe.victims.prompted.replies import answer_in, check_finished
from textattack_probe.victims.prompted.templates import Fields, Prompt, question_fields, text_fields
from textattack_probe.victims.reader import Prediction, Reader, as_prediction
from textattack_probe.victims.remote.endpoint import Endpoint
from textattack_probe.victims.remote.service import Service


class Remote(BlackBox):
    """A victim that asks a server, perhaps through a prompt."""

    service: Service
    prompt: Prompt | None = None

    @property
    def one_at_a_time(self) -> bool:
        return self.service.one_at_a_time

    @one_at_a_time.setter
    def one_at_a_time(self, value: bool) -> None:
        self.service.one_at_a_time = value

    def settings(self) -> dict[str, object]:
        return ({"prompt": self.prompt.template} if self.prompt else {}) | self.service.settings()

    def _fields(self, inputs: Sequence[ModelInput]) -> list[Fields]:
        fields = [question_fields(one) if isinstance(self, Reader) else text_fields(one) for one in inputs]
        return [{"text": self.prompt.filled(one)} for one in fields] if self.prompt else fields

    def _answers(self, inputs: list[ModelInput]) -> Sequence[object]:
        return self.service.ask(self._fields(inputs))

    def _compare_batches(self, singles: Mapping[ModelInput, object]) -> None:
        if self.service.batch_size > 1:
            super()._compare_batches(singles)

    @contextmanager
    def _reading(self, inputs: Sequence[ModelInput]) -> Iterator[None]:
        """Drop answers from the cache if they turn out to be unusable, so that a later run asks again."""
        try:
            yield
        except ProbeError as error:
            if type(error) is ProbeError:  # Its subclasses are about the options, and not about one answer.
                self.service.forget(self._fields(inputs))
            raise


class EndpointClassifier(Remote, CallableClassifier):
    """An endpoint may answer in any way that a function may."""

    service: Endpoint

    def __init__(self, service: Endpoint, labels: Sequence[str] | None, multi_label: bool | None) -> None:
        super().__init__(self._answers, labels=labels, multi_label=multi_label)
        self.model = self.service = service
        self._may_give_more = service.has_default_body

    def __call__(self, text_input_list: Sequence[ModelInput]) -> torch.Tensor:
        with self._reading(text_input_list):
            return super().__call__(text_input_list)

    def _answers(self, inputs: list[ModelInput]) -> Sequence[object]:
        """Hugging Face's endpoints give only the top label unless they are asked for more, so that is tried once."""
        answers = super()._answers(inputs)
        if not self._may_give_more or not answers:
            return answers
        if _is_top_label(answers[0]):
            gives_more, self.service.asks_for_every_score = False, True
            try:
                with suppress(RequestFailed):
                    gives_more = not _is_top_label(super()._answers(inputs[:1])[0])
            finally:
                self.service.asks_for_every_score = gives_more
        self._may_give_more = False
        return super()._answers(inputs) if self.service.asks_for_every_score else answers


def _is_top_label(answer: object) -> bool:
    try:
        return parse_answer(answer).is_one_label
    except ProbeError:
        return False


class EndpointReader(Remote, Reader):
    """An endpoint that answers questions. If it gives several answers, it lists the best first."""

    def __init__(self, service: Service) -> None:
        super().__init__(service)
        self.service = service

    def __call__(self, text_input_list: Sequence[tuple[str, str]]) -> list[Prediction]:
        with self.meter.running(len(text_input_list)):
            answers = self._answers(list(text_input_list))
        with self._reading(text_input_list):
            return list(map(self._prediction, answers))

    def _prediction(self, answer: object) -> Prediction:
        try:
            return as_prediction(answer[0] if isinstance(answer, list) and answer else answer)
        except ProbeError as error:
            raise ProbeError(f"{error} Give the way to the text with --answer-path.") from None

    def _signature(self, answer: object) -> Signature:
        return [self._prediction(answer).answer]


class Prompted(Remote):
    """A language model on a server."""

    def settle(self, inputs: Sequence[ModelInput]) -> None:
        if self.service.batch_size > 1:
            super().settle(inputs)

    @property
    def answer_form(self) -> StoredForm | None:
        return super().answer_form or {"description": "replies in words"}

    def _signature(self, answer: object) -> Signature:
        return [reply_in(answer)]


class ChatClassifier(Prompted, Classifier):
    """A prompted model on a server. A refusal, or a reply that gives no class, is an abstention."""

    def __init__(self, service: Service, template: str, labels: Sequence[str]) -> None:
        super().__init__(service, [*labels, ABSTAIN])
        self.service, self.prompt, self._classes = service, Prompt(template, labels), list(labels)
        self._has_shown_one = False

    def __call__(self, text_input_list: Sequence[ModelInput]) -> torch.Tensor:
        with self.meter.running(len(text_input_list)):
            answers = self._answers(list(text_input_list))
        with self._reading(text_input_list):
            return torch.tensor(list(map(self._scores, answers)), dtype=torch.float64)

    def _scores(self, answer: object) -> list[float]:
        reply = reply_in(answer)
        check_finished(reply)
        scores = (isinstance(answer, dict) and answer.get("scores")) or label_scores(reply, [], self._classes)
        if scores[-1] and not self._has_shown_one:
            self._has_shown_one = True
            notice(f"A reply that gives no class counts as an abstention. The first was {reply[:200]!r}.")
        return scores


class ChatReader(Prompted, Reader):
    """A prompted model on a server. A refusal is "no answer"."""

    score = CONTAINS

    def __init__(self, service: Service, template: str) -> None:
        super().__init__(service)
        self.service, self.prompt = service, Prompt(template)

    def __call__(self, text_input_list: Sequence[tuple[str, str]]) -> list[Prediction]:
        with self.meter.running(len(text_input_list)):
            answers = self._answers(list(text_input_list))
        with self._reading(text_input_list):
            return [as_prediction(answer_in(reply_in(answer))) for answer in answers]


def reply_in(answer: object) -> str:
    reply = answer.get("reply") if isinstance(answer, dict) else answer
    if not isinstance(reply, str):
        raise ProbeError(f"The server answered {str(answer)[:80]!r}. Give the way to the text with --answer-path.")
    return reply
