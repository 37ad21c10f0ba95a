"""Helper models, each loaded once a process. Components keep only its name, so they stay cheap to pickle."""

import json
import posixpath
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import torch
from transformers import BatchEncoding, PreTrainedModel, PreTrainedTokenizerBase

from textattack_probe.models import hidden_code, runtime
from textattack_probe.models.checkpoints import Checkpoint, checked_config, json_of, load_complete
from textattack_probe.models.kernels import trim_relative_positions, use_linear_layers
from textattack_probe.models.pretrained import loading
from textattack_probe.models.version_5 import Config

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

# Where the files of sentence-transformers name a class for it to import.
_CLASS_KEYS = ("type", "types", "activation_function", "tokenizer_class", "auto_map")
_LIBRARY_CLASSES = ("sentence_transformers.", "torch.nn.")
# A folder on the hub is not listed, so these are asked for. Of the last kind, the library reads the first it finds.
_HUB_FILES = ("router_config.json", "adapter_config.json")
_OPTION_FILES = [
    f"sentence_{family}_config.json"
    for family in ("bert", "roberta", "distilbert", "camembert", "albert", "xlm-roberta", "xlnet")
]


def load_helper(auto_class: str, name: str, kind: str) -> Checkpoint:
    return _load_helper(auto_class, name, kind, runtime.device())


@cache
def _load_helper(auto_class: str, name: str, kind: str, device: torch.device) -> Checkpoint:
    model, tokenizer = load_complete(auto_class, name, kind, exact=False)
    trim_relative_positions(model)
    use_linear_layers(model)
    return model.float().to(device), tokenizer


def encode(model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, *texts: list[str]) -> BatchEncoding:
    """Texts, or pairs of texts, as a padded batch on a helper's device."""
    limit = min(tokenizer.model_max_length, 512)
    return tokenizer(*texts, padding=True, truncation=True, max_length=limit, return_tensors="pt").to(model.device)


def load_encoder(name: str) -> "SentenceTransformer":
    """A sentence-transformers model."""
    return _load_encoder(name, runtime.device(), runtime.current().trust_code)


@cache
def _load_encoder(name: str, device: torch.device, trust_code: bool) -> "SentenceTransformer":
    from sentence_transformers import SentenceTransformer  # Seconds to import, and typo attacks never need it.

    with loading(name):
        _check_encoder(name)
        encoder = SentenceTransformer(name, device=str(device), trust_remote_code=trust_code)
    hidden_code.check_chat_templates(name, getattr(getattr(encoder, "tokenizer", None), "chat_template", None))
    return encoder


def _check_encoder(name: str) -> None:
    """The library imports what a folder names, and passes its settings on to Transformers, even without trust."""
    modules = json_of(name, "modules.json")
    classes = {str(module["type"]) for module in modules}
    parts = [module["path"] for module in modules if not module["type"].endswith((".Pooling", ".Normalize"))]
    for settings in _settings_of(name, parts or [""]):
        options = {key: value for key, value in settings.items() if key.endswith(("_args", "_kwargs"))}
        hidden_code.check_config(name, options)
        if base := settings.get("base_model_name_or_path"):
            checked_config(base)
        for key in settings.keys() & _CLASS_KEYS:
            values = settings[key].values() if isinstance(settings[key], dict) else [settings[key]]
            classes |= {str(value) for value in values if "." in str(value)}
    if foreign := sorted(one for one in classes if not one.startswith(_LIBRARY_CLASSES)):
        runtime.require_trust(f"The encoder {name!r} names code of its own ({', '.join(foreign)})")


def _settings_of(name: str, parts: list[str]) -> Iterator[Config]:
    """The settings in the folders of an encoder's parts."""
    seen = set()
    while parts:
        if (folder := Path(name, part := parts.pop()).resolve()) in seen:
            continue
        seen.add(folder)
        if Path(name).is_dir():
            found = [json.loads(path.read_bytes()) for path in folder.glob("*config*.json")]
        else:
            options = (json_of(name, posixpath.join(part, file)) for file in _OPTION_FILES)
            found = [json_of(name, posixpath.join(part, file)) for file in _HUB_FILES]
            found.append(next(filter(None, options), {}))
        for settings in (checked_config(name, part), *found):
            # A router's `types` lead from the folders of its parts to their classes.
            parts += [posixpath.join(part, inner) for inner in settings.get("types") or ()]
            yield settings
