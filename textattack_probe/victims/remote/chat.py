"""OpenAI's chat completions protocol, which most servers of language models speak."""

import json
import os
import re
from collections.abc import Sequence
from typing import Any

from textattack_probe.errors import ProbeError
from textattack_probe.options import LoadOptions
from textattack_probe.utils.notices import notice
from textattack_probe.victims.prompted.label_scores import ReplyToken, label_scores
from textattack_probe.victims.prompted.language_model import chat_messages
from textattack_probe.victims.prompted.templates import MAX_NEW_TOKENS, Fields
from textattack_probe.victims.remote.bodies import parse_body
from textattack_probe.victims.remote.client import BadReply, Rejected
from textattack_probe.victims.remote.credentials import checked_url
from textattack_probe.victims.remote.limits import Limits
from textattack_probe.victims.remote.service import Service

_OPENAI_URL = "https://api.openai.com/v1"
# The protocol allows 20 alternatives for a token, and some servers only 5.
_MOST_ALTERNATIVES, _FEW_ALTERNATIVES = 20, 5
_FILTERED = re.compile(r'"code"\s*:\s*"content_(?:filter|policy_violation)"')


class Chat(Service):
    """An input's `text` is the user's message. Its answer has the `reply`, and with `labels` the `scores`."""

    jitter = 0.05

    def __init__(self, name: str, labels: list[str] | None, options: LoadOptions) -> None:
        base = checked_url(options.base_url or os.environ.get("OPENAI_BASE_URL") or _OPENAI_URL)
        path = base.path.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        super().__init__(base.copy_with(path=path), "OPENAI_API_KEY", options)
        # These further fields of the request win over ours, and null removes one.
        given = {} if options.body is None else parse_body(options.body)
        if not isinstance(given, dict) or {"messages", "model", "stream"} & given.keys():
            raise ProbeError(
                'For openai:NAME, --body holds further fields, such as {"temperature": 1}, and not the messages, the '
                "model or stream. Give the messages with --prompt and --system-prompt."
            )
        self._name, self._system_prompt, self._labels = name, options.system_prompt, labels
        self._max_new_tokens, self._given = options.max_new_tokens or MAX_NEW_TOKENS, given
        self._ours: dict[str, object] = {"temperature": 0}
        self._ours |= {} if "max_completion_tokens" in given else {"max_tokens": self._max_new_tokens}
        if labels and given.get("logprobs", True):
            self._ours |= {"logprobs": True, "top_logprobs": _MOST_ALTERNATIVES}

    def settings(self) -> dict[str, object]:
        return {
            "url": str(self.client.url),
            "name": self._name,
            "system_prompt": self._system_prompt,
            "max_new_tokens": self._max_new_tokens,
            "body": self._given,
            "labels": self._labels,
        }

    def request(self, inputs: Sequence[Fields], limits: Limits) -> list[object]:
        messages = chat_messages(self._system_prompt, str(inputs[0]["text"]))
        ours = self._ours
        while True:
            options = {name: value for name, value in (ours | self._given).items() if value is not None}
            try:
                answer = self.client.post({"model": self._name, "messages": messages, **options}, self._answer, limits)
            except Rejected as error:
                if _FILTERED.search(error.reply):
                    return [self._interpreted("", [])]
                if (plainer := self._without_what_is_named(ours, error.reply)) == ours:
                    raise
                ours = plainer
                continue
            # Only now is it certain that the fields were the cause, and not this text.
            if dropped := sorted(self._ours.keys() - ours.keys() - {"max_tokens", "top_logprobs"}):
                notice(f"The server does not take {' or '.join(dropped)}, so the requests go without.")
            self._ours = ours if ours.keys() <= self._ours.keys() | {"max_completion_tokens"} else self._ours
            return [answer]

    def _without_what_is_named(self, ours: dict[str, object], complaint: str) -> dict[str, object]:
        """Servers and models differ in the optional fields that they take, and name the one that they do not."""
        plainer, named = dict(ours), {name for name in ours.keys() - self._given.keys() if name in complaint}
        if "top_logprobs" in named and ours["top_logprobs"] != _FEW_ALTERNATIVES:
            plainer["top_logprobs"] = _FEW_ALTERNATIVES
        elif "logprobs" in named:
            plainer = {name: value for name, value in ours.items() if "logprobs" not in name}
        elif "max_tokens" in named and "max_completion_tokens" in complaint:
            plainer["max_completion_tokens"] = plainer.pop("max_tokens")
        elif "temperature" in named:
            del plainer["temperature"]
        return plainer

    def _answer(self, reply: Any) -> dict[str, object]:
        try:
            choice = _joined(reply) if isinstance(reply, list) else reply["choices"][0]
            message = choice["message"]
            if message.get("refusal") or choice.get("finish_reason") == "content_filter":
                return self._interpreted("", [])
            entries = (choice.get("logprobs") or {}).get("content") or []
            return self._interpreted(_text_of(message.get("content")), list(map(_token, entries)))
        except (AttributeError, KeyError, IndexError, TypeError, ValueError):
            raise BadReply(f"{self.client.url} answered {json.dumps(reply)[:200]}, not a chat completion.") from None

    def _interpreted(self, text: str, tokens: Sequence[ReplyToken]) -> dict[str, object]:
        return {"reply": text} | ({"scores": label_scores(text, tokens, self._labels)} if self._labels else {})


def _joined(chunks: list[Any]) -> Any:
    """Return a stream's chunks as one choice. A stream that was cut has no `finish_reason`."""
    choices = [chunk["choices"][0] for chunk in chunks if chunk["choices"]]
    parts = {name: [one["delta"].get(name) or "" for one in choices] for name in ("content", "refusal")}
    return {
        "message": {name: "".join(own) for name, own in parts.items()},
        "logprobs": {
            "content": [entry for one in choices for entry in (one.get("logprobs") or {}).get("content") or ()]
        },
        "finish_reason": [one["finish_reason"] for one in choices if one.get("finish_reason")][-1],
    }


def _text_of(content: Any) -> str:
    if content is None or isinstance(content, str):
        return content or ""
    return "".join(part["text"] for part in content if part["type"] == "text")


def _token(entry: Any) -> ReplyToken:
    listed = [*(entry.get("top_logprobs") or ()), entry]
    # JSON has no minus infinity, so some servers write null.
    options = {one["token"]: float("-inf" if one["logprob"] is None else one["logprob"]) for one in listed}
    return ReplyToken(entry["token"], options)
