"""A local language model, made a classifier or a reader by a prompt."""

from collections.abc import Hashable, Sequence
from functools import partial

import torch

from textattack_probe.errors import ProbeError
from textattack_probe.tasks.names import CONTAINS
from textattack_probe.utils.lanes import batched
from textattack_probe.victims.base import ModelInput
from textattack_probe.victims.classifier import Classifier
from textattack_probe.victims.prompted.language_model import LanguageModel, Tokens
from textattack_probe.victims.prompted.replies import answer_in
from textattack_probe.victims.prompted.templates import Prompt, question_fields, text_fields
from textattack_probe.victims.reader import Prediction, Reader


class PromptedClassifier(Classifier):
    """A class's score is the probability that the reply begins with its name, in small letters or capitalised."""

    def __init__(self, network: LanguageModel, template: str, labels: Sequence[str]) -> None:
        super().__init__(network.model, labels)
        self.network, self.tokenizer, self.prompt = network, network.tokenizer, Prompt(template, labels)
        spellings = [
            {network.reply_tokens(one, template) for one in (label, label.lower(), label[:1].upper() + label[1:])}
            for label in labels
        ]
        self._replies = sorted(set().union(*spellings))
        if len(self._replies) < sum(map(len, spellings)) or () in self._replies:
            raise ProbeError(f"The model's tokenizer cannot tell the labels {list(labels)} apart. Choose other names.")
        self._weights = torch.tensor([_weights(own, self._replies) for own in spellings], dtype=torch.float64).T

    def __call__(self, text_input_list: Sequence[ModelInput]) -> torch.Tensor:
        prompts = list(map(self._encode, text_input_list))
        with self.meter.running(len(set(prompts))):
            rows = batched(id(self), partial(self.network.log_probabilities, self._replies), prompts)
        scores = (torch.stack(list(rows)).softmax(1) @ self._weights).clamp(min=0)
        if not scores.isfinite().all():
            raise ProbeError("The model's scores are not all numbers. If it runs in half precision, try float32.")
        return scores / scores.sum(1, keepdim=True)

    def _encode(self, text: ModelInput) -> Tokens:
        return self.network.encode(self.prompt.filled(text_fields(text)), max(map(len, self._replies)))

    def cache_keys(self, inputs: Sequence[ModelInput]) -> list[Hashable]:
        return list(map(self._encode, inputs))

    def settings(self) -> dict[str, object]:
        return {"prompt": self.prompt.template, "labels": self.labels, **self.network.settings()}


def _weights(own: set[Tokens], replies: Sequence[Tokens]) -> list[float]:
    """A reply that begins with `very good` also begins with `very`, and must not count for that class too."""

    def nearest_start(reply: Tokens) -> Tokens | None:
        return max((one for one in replies if one != reply and reply[: len(one)] == one), key=len, default=None)

    return [float(reply in own) - float(nearest_start(reply) in own) for reply in replies]


class PromptedReader(Reader):
    """It decodes greedily. A refusal is "no answer"."""

    score = CONTAINS

    def __init__(self, network: LanguageModel, template: str) -> None:
        super().__init__(network.model)
        self.network, self.tokenizer, self.prompt = network, network.tokenizer, Prompt(template)

    def __call__(self, text_input_list: Sequence[tuple[str, str]]) -> list[Prediction]:
        texts = (self.prompt.filled(question_fields(pair)) for pair in text_input_list)
        prompts = [self.network.encode(text, self.network.max_new_tokens) for text in texts]
        with self.meter.running(len(set(prompts))):
            replies = batched(id(self), self.network.generate, prompts)
        return [Prediction(((answer_in(reply), 1.0),)) for reply in replies]

    def settings(self) -> dict[str, object]:
        return {"prompt": self.prompt.template, **self.network.settings()}
