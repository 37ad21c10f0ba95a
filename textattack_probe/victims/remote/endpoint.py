"""object endpoint that takes JSON and answers with JSON."""

import json
from collections.abc import Sequence
from functools import partial

import jmespath

from textattack_probe.errors import ProbeError, RequestFailed, first_line
from textattack_probe.options import LoadOptions
from textattack_probe.victims.base import TEXTS_A_CALL
from textattack_probe.victims.prompted.templates import Fields, check_placeholders
from textattack_probe.victims.remote.bodies import default_body, filled_body, is_batched, parse_body, placeholders
from textattack_probe.victims.remote.client import BadReply
from textattack_probe.victims.remote.credentials import checked_url
from textattack_probe.victims.remote.limits import Limits
from textattack_probe.victims.remote.service import Service

_HUGGING_FACE = (".huggingface.co", ".huggingface.cloud")


class Endpoint(Service):
    """`answer_path` is a JMESPath expression. It leads to the answer, or for a batch to the list of them."""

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

    def request(self, inputs: Sequence[Fields], limits: Limits) -> list[object]:
        body = filled_body(default_body(inputs[0]) if self._body is None else self._body, inputs)
        return self.client.post(body, partial(self._answers, len(inputs)), limits)

    def _answers(self, count: int, reply: object) -> list[object]:
        try:
            found = self._path.search(reply)
        except jmespath.exceptions.JMESPathError:
            found = None
        # Servers disagree on whether the answer to one input is in a list.
        is_listed = isinstance(found, list) and len(found) == count
        answers: list[object] = found if is_listed else [found]
        if count > 1 and isinstance(found, list) and not is_listed:
            # It would be the same next time, so the texts go one by one at once.
            raise RequestFailed(f"{self.client.url} gave {len(found)} answers for {count} texts.")
        if len(answers) != count or any(map(_is_missing, answers)):
            wanted = f"a list of {count} answers" if count > 1 else "an answer"
            raise BadReply(
                f"{self.client.url} answered {json.dumps(reply)[:200]}, and {self._path.expression!r} does not lead to "
                f"{wanted} there. Give the way to it with --answer-path."
            )
        return answers


def _is_missing(answer: object) -> bool:
    return answer is None or (isinstance(answer, dict) and answer.keys() == {"error"})
