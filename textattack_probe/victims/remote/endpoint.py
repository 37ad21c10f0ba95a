"""Any endpoint that takes JSON and answers with JSON."""

import json
from collections.abc import Sequence
from functools import partial

import jmespath

from textattack_probe.errors import ProbeError, RequestFailed, first_line
from textattack_probe.options import LoadOptions
from textattack_probe.victims.answers import parse_answer, rows_of_table
from textattack_probe.victims.base import TEXTS_A_CALL
from textattack_probe.victims.forms import sums_to_one
from textattack_probe.victims.prompted.templates import Fields, check_placeholders
from textattack_probe.victims.remote.bodies import (
    AND_SO_ON,
    default_item,
    filled_body,
    is_batched,
    parse_body,
    placeholders,
)
from textattack_probe.victims.remote.client import BadReply
from textattack_probe.victims.remote.credentials import checked_url
from textattack_probe.victims.remote.limits import Limits
from textattack_probe.victims.remote.service import Service

_HUGGING_FACE = (".huggingface.co", ".huggingface.cloud")
_EVERY_SCORE: dict[str, object] = {"parameters": {"top_k": 1000}}


class Endpoint(Service):
    """`answer_path` is a JMESPath expression. It leads to the answer, or for a batch to the list of them."""

    asks_for_every_score = False
    answers_are_lists = False  # Whether one answer is itself a list, such as a text's spans.
    _takes_lists: bool | None = None  # It is unknown until a request with the default body has worked.

    def __init__(self, url: str, options: LoadOptions) -> None:
        address = checked_url(url)
        is_hugging_face = address.scheme == "https" and address.host.endswith(_HUGGING_FACE)
        super().__init__(address, "HF_TOKEN" if is_hugging_face else None, options)
        body, answer_path, batch_size = options.body, options.answer_path, options.batch_size
        self._body = None if body is None else parse_body(body)
        takes_batches = body is None or is_batched(self._body)
        if not takes_batches and batch_size not in (None, 1):
            raise ProbeError('--batch-size needs a --body with a repeated entry, as in {"inputs": ["{text}", "..."]}.')
        self.batch_size = (batch_size or TEXTS_A_CALL) if takes_batches else 1
        self.placeholders = {name for name, _ in placeholders(self._body)}
        try:
            self._path = jmespath.compile(answer_path or "@")
        except jmespath.exceptions.JMESPathError as error:
            raise ProbeError(f"--answer-path {answer_path!r} is not JMESPath: {first_line(error)}") from None

    def settings(self) -> dict[str, object]:
        return {"url": str(self.client.url), "body": self._body, "answer_path": self._path.expression}

    def ask(self, inputs: Sequence[Fields]) -> list[object]:
        for fields in inputs if self._body is not None else ():
            check_placeholders(self.placeholders, fields, "--body")
        return super().ask(inputs)

    @property
    def has_default_body(self) -> bool:
        return self._body is None

    def _additions(self) -> dict[str, object]:
        return _EVERY_SCORE if self.asks_for_every_score else {}

    def request(self, inputs: Sequence[Fields], limits: Limits) -> list[object]:
        if not self.has_default_body:
            return self._post(self._body, inputs, limits)
        item = default_item(inputs[0])
        # Hugging Face's question-answering endpoints take one object, and no list.
        may_go_bare = len(inputs) == 1 and "question" in inputs[0]
        if may_go_bare and self._takes_lists is False:
            return self._post({"inputs": item}, inputs, limits)
        try:
            answers = self._post({"inputs": [item, AND_SO_ON], **self._additions()}, inputs, limits)
        except RequestFailed as error:
            if self._takes_lists or not may_go_bare:
                raise
            try:
                answers = self._post({"inputs": item}, inputs, limits)
            except RequestFailed as second:
                raise RequestFailed(f"{error} With the question in no list, {second}") from None
            self._takes_lists, self.batch_size = False, 1
        else:
            self._takes_lists = True
        return answers

    def _post(self, template: object, inputs: Sequence[Fields], limits: Limits) -> list[object]:
        return self.client.post(filled_body(template, inputs), partial(self._answers, len(inputs)), limits)

    def _answers(self, count: int, reply: object) -> list[object]:
        try:
            found = self._path.search(reply)
        except jmespath.exceptions.JMESPathError:
            found = None
        if isinstance(found, dict) and len(found) > 1:
            found = rows_of_table(found, count) or found
        elif isinstance(found, dict) and "error" not in found:
            found = next((part for part in found.values() if _are_records(part, count)), found)
        # Servers disagree on whether the answer to one input is in a list.
        is_listed = isinstance(found, list) and len(found) == count
        if is_listed and self.answers_are_lists and count == 1:
            parts = found[0].values() if isinstance(found[0], dict) else found
            is_listed = is_batched(self._body) if self._body else any(isinstance(part, list) for part in parts)
        answers: list[object] = found if is_listed else [found]
        if count > 1 and isinstance(found, list) and not is_listed:
            # It would be the same next time, so the texts go one by one at once.
            raise RequestFailed(f"{self.client.url} gave {len(found)} answers for {count} texts.")
        if count == 2 and is_listed and _is_one_ranking(answers):
            raise RequestFailed(f"{self.client.url} took two texts for one pair.")
        if len(answers) != count or any(map(_is_missing, answers)):
            wanted = f"a list of {count} answers" if count > 1 else "an answer"
            # An answer that is missing may come the next time, but a reply's shape stays as it is.
            failure = BadReply if any(map(_is_missing, answers)) else RequestFailed
            raise failure(
                f"{self.client.url} answered {json.dumps(reply)[:200]}, and {self._path.expression!r} does not lead to "
                f"{wanted} there. Give the way to it with --answer-path."
            )
        return answers


def _are_records(part: object, count: int) -> bool:
    """Tell whether it is a list with a whole answer for each text, as in `{"predictions": [{...}, {...}]}`."""
    return isinstance(part, list) and len(part) == count and all(isinstance(one, dict | list) for one in part)


def _is_one_ranking(answers: list[object]) -> bool:
    """Tell whether these are the two classes of one answer, as text-embeddings-inference gives for two texts."""
    try:
        ranking = parse_answer(answers)
    except ProbeError:
        return False
    return len(ranking.names) == 2 and ranking.scores[0] >= ranking.scores[1] and sums_to_one(ranking.scores)


def _is_missing(answer: object) -> bool:
    return answer is None or (isinstance(answer, dict) and answer.keys() == {"error"})
