"""Classifiers and readers that ask a server."""

from collections.abc import Sequence

import torch

from textattack_probe.errors import ProbeError
from textattack_probe.tasks.names import CONTAINS
from textattack_probe.text.labels import ABSTAIN
from textattack_probe.utils.notices import notice
from textattack_probe.victims.base import ModelInput, Victim
from textattack_probe.victims.classifier import Classifier
from textattack_probe.victims.functions import CallableClassifier
from textattack_probe.victims.prompted.label_scores import label_scores
from textattack_probe.victims.prompted.replies import answer_in
from textattack_probe.victims.prompted.templates import Fields, Prompt, question_fields, text_fields
from textattack_probe.victims.reader import Prediction, Reader, as_prediction
from textattack_probe.victims.remote.service import Service


class Remote(Victim):
    """A victim that asks a server, perhaps through a prompt."""

    service: Service
    prompt: Prompt | None = None

    def _request(self, inputs: Sequence[Fields]) -> list[object]:
        if self.prompt:
            inputs = [{"text": self.prompt.filled(fields)} for fields in inputs]
        with self.meter.running(len(inputs)):
            return self.service.ask(inputs)

    def settings(self) -> dict[str, object]:
        return ({"prompt": self.prompt.template} if self.prompt else {}) | self.service.settings()


class EndpointClassifier(Remote, CallableClassifier):
    """An endpoint may answer in any way that a function may."""

    def __init__(self, service: Service, labels: Sequence[str] | None, multi_label: bool | None) -> None:
        super().__init__(self._answers, labels=labels, multi_label=multi_label)
        self.model = self.service = service

    def __call__(self, text_input_list: Sequence[ModelInput]) -> torch.Tensor:
        try:
            return super().__call__(text_input_list)
        except ProbeError as error:
            if type(error) is ProbeError:  # Its subclasses are about the options, and not about one answer.
                self.service.forget(list(map(text_fields, text_input_list)))
            raise

    def _answers(self, inputs: list[ModelInput]) -> list[object]:
        return self.service.ask(list(map(text_fields, inputs)))


class EndpointReader(Remote, Reader):
    def __init__(self, service: Service) -> None:
        super().__init__(service)
        self.service = service

    def __call__(self, text_input_list: Sequence[tuple[str, str]]) -> list[Prediction]:
        inputs = list(map(question_fields, text_input_list))
        answers = self._request(inputs)
        try:
            # Asked for several answers, a server lists the best first.
            return [as_prediction(one[0] if isinstance(one, list) and one else one) for one in answers]
        except ProbeError as error:
            self.service.forget(inputs)
            raise ProbeError(f"{error} Give the way to the text with --answer-path.") from None


class ChatClassifier(Remote, Classifier):
    """A prompted model on a server. A refusal, or a reply that gives no class, is an abstention."""

    def __init__(self, service: Service, template: str, labels: Sequence[str]) -> None:
        super().__init__(service, [*labels, ABSTAIN])
        self.service, self.prompt, self._classes = service, Prompt(template, labels), list(labels)
        self._has_shown_one = False

    def __call__(self, text_input_list: Sequence[ModelInput]) -> torch.Tensor:
        answers = self._request(list(map(text_fields, text_input_list)))
        return torch.tensor(list(map(self._scores, answers)), dtype=torch.float64)

    def _scores(self, answer: object) -> list[float]:
        reply = _reply_in(answer)
        scores = (isinstance(answer, dict) and answer.get("scores")) or label_scores(reply, [], self._classes)
        if scores[-1] and not self._has_shown_one:
            self._has_shown_one = True
            notice(f"A reply that gives no class counts as an abstention. The first was {reply[:200]!r}.")
        return scores


class ChatReader(Remote, Reader):
    """A prompted model on a server. A refusal is "no answer"."""

    score = CONTAINS

    def __init__(self, service: Service, template: str) -> None:
        super().__init__(service)
        self.service, self.prompt = service, Prompt(template)

    def __call__(self, text_input_list: Sequence[tuple[str, str]]) -> list[Prediction]:
        answers = self._request(list(map(question_fields, text_input_list)))
        return [as_prediction(answer_in(_reply_in(answer))) for answer in answers]


def _reply_in(answer: object) -> str:
    reply = answer.get("reply") if isinstance(answer, dict) else answer
    if not isinstance(reply, str):
        raise ProbeError(f"The server answered {str(answer)[:80]!r}. Give the way to the text with --answer-path.")
    return reply
