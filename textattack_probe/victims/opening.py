"""From a URL, `openai:NAME`, or a checkpoint with a prompt, to a victim."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from textattack_probe.errors import ProbeError, first_line
from textattack_probe.models.checkpoints import load_complete, load_config
from textattack_probe.tasks.names import QUESTION_ANSWERING
from textattack_probe.text.labels import label_key, real_classes
from textattack_probe.utils.declarations import flag_of
from textattack_probe.utils.names import OPENAI
from textattack_probe.victims.base import Victim
from textattack_probe.victims.prompted.language_model import LanguageModel
from textattack_probe.victims.prompted.templates import PLACEHOLDER
from textattack_probe.victims.prompted.victims import PromptedClassifier, PromptedReader
from textattack_probe.victims.remote.chat import Chat
from textattack_probe.victims.remote.client import Client
from textattack_probe.victims.remote.credentials import Credentials, checked_url
from textattack_probe.victims.remote.endpoint import Endpoint
from textattack_probe.victims.remote.service import CONCURRENCY, TIMEOUT
from textattack_probe.victims.remote.victims import ChatClassifier, ChatReader, EndpointClassifier, EndpointReader

_MAX_NEW_TOKENS = 64
_OPENAI_URL = "https://api.openai.com/v1"
_KEY = "TEXTATTACK_PROBE_API_KEY"
_HUGGING_FACE = (".huggingface.co", ".huggingface.cloud")
_OF_A_SERVER = ("body", "api_key_env", "api_key_header", "timeout", "rate")
_OF_A_PROMPT = ("prompt", "system_prompt", "max_new_tokens")
_CLASSIFYING = "Classify this text as one of: {labels}. Answer with the label alone.\n\nText: {text}"
_READING = "Answer the question from the context.\n\nContext: {context}\n\nQuestion: {question}"


@dataclass(frozen=True, slots=True)
class Use:
    """What the model is to be."""

    task: str | None
    labels: Sequence[str] | None
    multi_label: bool | None

    def reads(self, placeholders: Collection[str]) -> bool:
        return self.task == QUESTION_ANSWERING or (self.task is None and "question" in placeholders)

    def classes(self) -> list[str]:
        """Those of a prompted classifier."""
        if self.multi_label:
            raise ProbeError("A prompted model gives one class. For several labels, give a function that asks it.")
        classes = real_classes([str(label) for label in self.labels or ()])
        if isinstance(self.labels, str) or len(set(map(label_key, classes))) < max(2, len(classes)):
            raise NeedsLabels(
                "A prompted classifier needs the names of two or more classes, as it writes them. List them in the "
                "order of the data's class numbers, with labels=[...] or --labels."
            )
        return classes


class NeedsLabels(ProbeError):
    """The data may name them."""


def open_endpoint(url: str, use: Use, options: Mapping[str, Any], concurrency: int | None) -> Victim:
    check_only(options, (*_OF_A_SERVER, "answer_path", "batch_size", "prompt"), "a URL")
    address = checked_url(url)
    is_theirs = address.scheme == "https" and address.host.endswith(_HUGGING_FACE)
    client = _client(url, options, (_KEY, "HF_TOKEN") if is_theirs else (_KEY,))
    shape = options.get("body"), options.get("answer_path"), options.get("batch_size")
    service = Endpoint(client, options.get("rate"), concurrency or CONCURRENCY, *shape)
    if "prompt" in options:
        template = read_prompt(options["prompt"])
        if use.reads(PLACEHOLDER.findall(template)):
            return ChatReader(service, template)
        return ChatClassifier(service, template, use.classes())
    if use.reads(service.placeholders):
        return EndpointReader(service)
    return EndpointClassifier(service, use.labels, use.multi_label)


def open_chat(name: str, use: Use, options: Mapping[str, Any], concurrency: int | None) -> Victim:
    check_only(options, (*_OF_A_SERVER, *_OF_A_PROMPT, "base_url"), "openai:NAME")
    if not (model := name.removeprefix(OPENAI).strip()):
        raise ProbeError("Name the model that the server runs, as in openai:my-model.")
    base = checked_url(options.get("base_url") or os.environ.get("OPENAI_BASE_URL") or _OPENAI_URL)
    path = base.path.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
    client = _client(str(base.copy_with(path=path)), options, (_KEY, "OPENAI_API_KEY"))
    standard = _READING if use.task == QUESTION_ANSWERING else _CLASSIFYING
    template = read_prompt(options.get("prompt", standard))
    labels = None if use.reads(PLACEHOLDER.findall(template)) else use.classes()
    asking = options.get("system_prompt"), options.get("max_new_tokens", _MAX_NEW_TOKENS), options.get("body")
    service = Chat(client, options.get("rate"), concurrency or CONCURRENCY, model, *asking, labels)
    victim = ChatClassifier(service, template, labels) if labels else ChatReader(service, template)
    if "prompt" not in options:
        victim.notices = ["The model was asked with our own prompt. Give --prompt to test the one that you deploy."]
    return victim


def open_prompted(model: Any, use: Use, options: Mapping[str, Any]) -> Victim:
    """`model` is a checkpoint's name, or a model and its tokenizer."""
    check_only(options, _OF_A_PROMPT, "a local model")
    template = read_prompt(options["prompt"])
    labels = None if use.reads(PLACEHOLDER.findall(template)) else use.classes()
    weights, tokenizer = _load_generator(model) if isinstance(model, str) else model
    longest = options.get("max_new_tokens", _MAX_NEW_TOKENS)
    network = LanguageModel(weights, tokenizer, options.get("system_prompt"), longest)
    return PromptedClassifier(network, template, labels) if labels else PromptedReader(network, template)


def check_only(options: Collection[str], known: Collection[str], kind: str) -> None:
    if stray := [name for name in options if name not in known]:
        raise ProbeError(f"{flag_of(stray[0])} is not an option for {kind}.")


def read_prompt(given: str | os.PathLike[str]) -> str:
    """A template, or the file that holds one. The line break that editors put at a file's end is left out."""
    if PLACEHOLDER.search(given := os.fspath(given)):
        return given
    try:
        template = Path(given).expanduser().read_text(encoding="utf-8-sig").removesuffix("\n")
    except UnicodeError as error:
        raise ProbeError(f"The prompt in {given} is not UTF-8 ({first_line(error)}). Save it as that.") from error
    except (OSError, ValueError):
        template = ""
    if not PLACEHOLDER.search(template):
        raise ProbeError(
            f"--prompt {given[:80]!r} is neither a template nor a file that holds one. A template has {{text}}, or "
            "for a reader {question} and {context}."
        )
    return template


def writes_text(architectures: Sequence[str] | None) -> bool:
    return any(one.endswith(("CausalLM", "LMHeadModel", "ConditionalGeneration")) for one in architectures or ())


def _load_generator(name: str) -> tuple[Any, Any]:
    config = load_config(name)
    if config.architectures and not writes_text(config.architectures):
        raise ProbeError(f"--prompt is for a model that writes text, and {name!r} is a {config.architectures[0]}.")
    auto_class = "AutoModelForSeq2SeqLM" if config.is_encoder_decoder else "AutoModelForCausalLM"
    return load_complete(auto_class, name, "language model")


def _client(url: str, options: Mapping[str, Any], variables: tuple[str, ...]) -> Client:
    credentials = Credentials(options.get("api_key_env"), options.get("api_key_header"), variables)
    return Client(checked_url(url), credentials, options.get("timeout", TIMEOUT))
