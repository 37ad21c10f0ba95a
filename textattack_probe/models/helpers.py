"""Helper models, each loaded once a process. Components keep only its name, so they stay cheap to pickle."""

import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import torch
from transformers import BatchEncoding, PreTrainedModel, PreTrainedTokenizerBase

from textattack_probe.models import runtime
from textattack_probe.models.checkpoints import Checkpoint, json_of, load_complete
from textattack_probe.models.kernels import trim_relative_positions, use_linear_layers
from textattack_probe.models.pretrained import loading

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

# Where the files of sentence-transformers name a class for it to import.
_CLASS_KEYS = ("type", "types", "activation_function", "tokenizer_class", "auto_map")
_LIBRARY_CLASSES = ("sentence_transformers.", "torch.nn.")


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
        # The library imports what a folder names even when it is told not to trust it.
        if foreign := sorted({one for one in _named_classes(name) if not one.startswith(_LIBRARY_CLASSES)}):
            runtime.require_trust(f"The encoder {name!r} names code of its own ({', '.join(foreign)})")
        return SentenceTransformer(name, device=str(device), trust_remote_code=trust_code)


def _named_classes(name: str) -> Iterator[str]:
    modules = json_of(name, "modules.json")
    yield from (str(module["type"]) for module in modules)
    if not Path(name).is_dir():
        return
    folders, seen = [Path(name, module["path"]) for module in modules], set()
    while folders:
        if (folder := folders.pop().resolve()) in seen:
            continue
        seen.add(folder)
        for path in folder.glob("*config*.json"):
            settings = json.loads(path.read_bytes())
            # A router's `types` lead from the folders of its parts to their classes.
            folders += [folder / part for part in settings.get("types") or ()]
            for key in (key for key in _CLASS_KEYS if key in settings):
                values = settings[key].values() if isinstance(settings[key], dict) else [settings[key]]
                yield from (str(value) for value in values if "." in str(value))
