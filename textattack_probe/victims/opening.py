"""Opens a URL, `openai:NAME`, or a checkpoint with a prompt as a victim."""

import os
from typing import Any

from textattack_probe.errors import ProbeError
from textattack_probe.models.checkpoints import load_complete, load_config
from textattack_probe.options import LoadOptions
from textattack_probe.tasks.names import CLASSIFICATION, QUESTION_ANSWERING
from textattack_probe.text.labels import label_key, real_classes
from textattack_probe.utils.names import OPENAI
from textattack_probe.victims.adapt import Pair
from textattack_probe.victims.base import Victim
from textattack_probe.victims.classifier import NeedsLabels as NeedsLabels
from textattack_probe.victims.prompted.language_model import LanguageModel
from textattack_probe.victims.prompted.templates import MAX_NEW_TOKENS, read_prompt
from textattack_probe.victims.prompted.victims import PromptedClassifier, PromptedReader
from textattack_probe.victims.remote.chat import Chat
from textattack_probe.victims.remote.endpoint import Endpoint
from textattack_probe.victims.remote.victims import ChatClassifier, ChatReader

_SERVER_OPTIONS = ("body", "api_key_env", "api_key_header", "timeout", "rate")
PROMPT_OPTIONS = ("prompt", "system_prompt", "max_new_tokens")
URL_OPTIONS = (*_SERVER_OPTIONS, "answer_path", "batch_size", "prompt")
CHAT_OPTIONS = (*_SERVER_OPTIONS, *PROMPT_OPTIONS, "base_url")
_CLASSIFYING = "Classify this text as one of: {labels}. Answer with the label alone.\n\nText: {text}"
_READING = "Answer the question from the context.\n\nContext: {context}\n\nQuestion: {question}"
_GENERATORS = ("CausalLM", "LMHeadModel", "ConditionalGeneration")


def open_endpoint(url: str, options: LoadOptions) -> Victim | Endpoint:
    """Without a prompt, it is the task that makes a victim of the endpoint."""
    service = Endpoint(url, options)
    if options.prompt is None:
        return service
    template, labels = _prompt_and_labels(options)
    return ChatClassifier(service, template, labels) if labels else ChatReader(service, template)


def open_chat(name: str, options: LoadOptions) -> Victim:
    if not (model := name.removeprefix(OPENAI).strip()):
        raise ProbeError("Name the model that the server runs, as in openai:my-model.")
    template, labels = _prompt_and_labels(options)
    service = Chat(model, labels, options)
    victim = ChatClassifier(service, template, labels) if labels else ChatReader(service, template)
    if options.prompt is None:
        victim.notices = ["The model was asked with our own prompt. Give --prompt to test the one that you deploy."]
    return victim


def open_prompted(model: Any, options: LoadOptions) -> Victim:
    """Open a checkpoint's name, or a model and its tokenizer, as a local language model."""
    template, labels = _prompt_and_labels(options)
    network = open_language_model(model, options)
    return PromptedClassifier(network, template, labels) if labels else PromptedReader(network, template)


def open_language_model(model: str | Pair, options: LoadOptions) -> LanguageModel:
    if isinstance(model, str):
        config = load_config(model)
        if config.architectures and not any(one.endswith(_GENERATORS) for one in config.architectures):
            raise ProbeError(f"A prompt is for a model that writes text, and {model!r} is a {config.architectures[0]}.")
        auto_class = "AutoModelForSeq2SeqLM" if config.is_encoder_decoder else "AutoModelForCausalLM"
        model = load_complete(auto_class, model, "language model")
    return LanguageModel(model[0], model[1], options.system_prompt, options.max_new_tokens or MAX_NEW_TOKENS)


def _prompt_and_labels(options: LoadOptions) -> tuple[str, list[str] | None]:
    """Return the prompt's template, and the classes unless the model is a reader."""
    if options.task not in (None, CLASSIFICATION, QUESTION_ANSWERING):
        raise ProbeError(f"A prompted model classifies or answers. For {options.task}, give a function that asks it.")
    standard = _READING if options.task == QUESTION_ANSWERING else _CLASSIFYING
    template = standard if options.prompt is None else read_prompt(os.fspath(options.prompt))
    if options.task == QUESTION_ANSWERING or (options.task is None and "{question}" in template):
        return template, None
    if options.multi_label:
        raise ProbeError("A prompted model gives one class. For several labels, give a function that asks it.")
    classes = real_classes(options.label_list or [])
    if len(set(map(label_key, classes))) < max(2, len(classes)):
        raise NeedsLabels(
            "A prompted classifier needs the names of two or more classes, as it writes them. List them in the "
            "order of the data's class numbers, with labels=[...] or --labels."
        )
    return template, classes
