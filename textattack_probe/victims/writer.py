"""A prompted model that writes for the attacker. It is opened as a prompted victim is."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial

from textattack_probe.errors import ProbeError
from textattack_probe.options import LoadOptions
from textattack_probe.utils.lanes import batched
from textattack_probe.utils.names import OPENAI, is_url
from textattack_probe.utils.validation import parse_options
from textattack_probe.victims import opening
from textattack_probe.victims.prompted.language_model import LanguageModel
from textattack_probe.victims.prompted.replies import check_finished, without_thoughts
from textattack_probe.victims.remote.chat import Chat
from textattack_probe.victims.remote.credentials import OUR_VARIABLE
from textattack_probe.victims.remote.endpoint import Endpoint
from textattack_probe.victims.remote.service import Service
from textattack_probe.victims.remote.victims import reply_in

# From prompts to replies.
Writer = Callable[[list[str]], list[str]]

_MAX_NEW_TOKENS = 160


@lru_cache(maxsize=1)
def open_writer(spec: str) -> Writer:
    """Open a checkpoint, `openai:NAME` or a URL, with any `^options`. All examples in flight share it."""
    name, given = parse_options(spec)
    is_chat = name.startswith(OPENAI)
    of_its_kind = opening.URL_OPTIONS if is_url(name) else opening.CHAT_OPTIONS if is_chat else opening.PROMPT_OPTIONS
    known = [option for option in of_its_kind if option != "prompt"]
    if unknown := sorted(given.keys() - set(known)):
        raise ProbeError(f"It has no option {unknown[0]}. Choose from: {', '.join(known)}.")
    options = replace(LoadOptions(name, max_new_tokens=_MAX_NEW_TOKENS), **given)
    if not (is_url(name) or is_chat):
        return partial(_write, opening.open_language_model(os.path.expanduser(name), options))  # noqa: PTH111
    # Neither the texts nor the victim's key may go to a server by default.
    if is_chat and not (options.base_url or os.environ.get("OPENAI_BASE_URL")):
        raise ProbeError(f"Name its server, as in \"{name}^base_url='http://127.0.0.1:8080/v1'\".")
    if os.environ.get(OUR_VARIABLE) and not options.api_key_env:
        raise ProbeError(f"{OUR_VARIABLE} is for the model under test. Name the writer's with ^api_key_env='NAME'.")
    return partial(_ask, Chat(name.removeprefix(OPENAI), None, options) if is_chat else Endpoint(name, options))


def _write(network: LanguageModel, prompts: list[str]) -> list[str]:
    encoded = [network.encode(prompt, network.max_new_tokens) for prompt in prompts]
    return list(map(_said, batched(id(network), network.generate, encoded)))


def _ask(service: Service, prompts: list[str]) -> list[str]:
    return [_said(reply_in(answer)) for answer in service.ask([{"text": prompt} for prompt in prompts])]


def _said(reply: str) -> str:
    check_finished(reply)
    return without_thoughts(reply).strip()
