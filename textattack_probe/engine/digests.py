"""Digests that tell whether a model or its data has changed since a run began."""

import inspect
import json
from collections.abc import Iterable
from pathlib import Path

import torch
import transformers

from textattack_probe.datasets.rows import Example, stored_truth
from textattack_probe.defenses.base import layers_of
from textattack_probe.models.weights import weights_of
from textattack_probe.utils.digests import digest, file_digest
from textattack_probe.victims.base import Victim
from textattack_probe.victims.capabilities import CallsFunction, HasConfig, HasSettings, HasTokenizer

_TOKENIZER_SETTINGS = (
    "truncation_side",
    "padding_side",
    "model_input_names",
    "special_tokens_map",
    "split_special_tokens",
    "do_lower_case",
    "chat_template",
)


def has_readable_weights(victim: Victim) -> bool:
    core = layers_of(victim)[0]
    is_network = isinstance(core.model, torch.nn.Module) and not isinstance(core, CallsFunction)
    return victim.is_ours and (is_network or bool(core.parts)) and all(map(has_readable_weights, core.parts))


def model_digest(victim: Victim) -> str:
    """Weights, settings and vocabulary, and for a function its name and its source file. Not where they lie."""
    victim, layers = layers_of(victim)
    parts: list[object] = [layer.settings() for layer in layers]
    parts += weights_of(victim.model)
    parts += [[model_digest(part), tokenizer_digest(part)] for part in victim.parts]
    if isinstance(victim.model, HasConfig) and isinstance(victim.model.config, transformers.PretrainedConfig):
        config = victim.model.config.to_diff_dict()
        parts.append({k: v for k, v in config.items() if k not in ("_name_or_path", "transformers_version")})
    if (tokenizer := _tokenizer_of(victim)) is not None:
        parts += [
            sorted(tokenizer.get_vocab().items()),
            tokenizer.tokenize("A Naïve Test."),
            tokenizer.model_max_length,
        ]
    if isinstance(victim, HasSettings) and victim.is_ours:
        parts.append(victim.settings())
    elif isinstance(victim, CallsFunction) and victim.function is not None:
        parts += source_of(victim.function)
    return digest(parts)


def tokenizer_digest(victim: Victim) -> str | None:
    """Digest how the tokenizer cleans, splits and cuts a text. `model_digest` has its vocabulary."""
    if (tokenizer := _tokenizer_of(layers_of(victim)[0])) is None:
        return None
    parts = [getattr(tokenizer, name, None) for name in _TOKENIZER_SETTINGS]
    if backend := getattr(tokenizer, "backend_tokenizer", None):
        # Each call sets these two.
        parts.append({k: v for k, v in json.loads(backend.to_str()).items() if k not in ("truncation", "padding")})
    return digest(parts)


def _tokenizer_of(victim: Victim) -> "transformers.PreTrainedTokenizerBase | None":
    """A user's own class may keep any kind of object under that name. Its answers identify it."""
    tokenizer = victim.tokenizer if isinstance(victim, HasTokenizer) else None
    return tokenizer if isinstance(tokenizer, transformers.PreTrainedTokenizerBase) else None


def sample_digest(examples: Iterable[Example]) -> str:
    return digest(sorted(example.id for example in examples))


def data_digest(examples: Iterable[Example]) -> str:
    return digest((example.id, example.texts, stored_truth(example)) for example in examples)


def source_of(function: object) -> list[str]:
    """The name of a function, or of an object's class, and the digest of its file."""
    code = function if inspect.isroutine(function) else type(function)
    try:
        return [code.__qualname__, file_digest(Path(inspect.getfile(code)))]
    except (TypeError, OSError):
        return [code.__qualname__]
