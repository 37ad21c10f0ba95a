"""Settings with which a checkpoint can make Transformers run code or write files, though it was not trusted to."""

import re
from collections.abc import Iterator, Mapping

import transformers

from textattack_probe.errors import ProbeError
from textattack_probe.models import runtime

# Before 5.3, Transformers sets any key of a config as an attribute, over its own private ones (CVE-2026-4372).
_SETS_PRIVATE_KEYS = tuple(map(int, transformers.__version__.split(".")[:2])) < (5, 3)
# The private keys that Transformers itself has written into configs.
_USUAL_PRIVATE_KEY = re.compile(
    r"_(name_or_path|num_labels|commit_hash|from_model_config|attn_implementation(_autoset)?|pre_quantization_dtype"
    r"|remove_final_layer_norm|sliding_window_pattern|flash_attn_2_enabled|vocab_size)"
)
# Their keys are the user's own words.
_LABELS = ("id2label", "label2id")


def check_config(name: str, config: Mapping[str, object]) -> None:
    """Call it before Transformers reads the config."""
    if keys := sorted(set(_risky_keys(config))):
        runtime.require_trust(f"The config of {name!r} sets {', '.join(keys)}, which can make Transformers fetch code")


def _risky_keys(config: Mapping[str, object]) -> Iterator[str]:
    if config.get("model_type") == "lightglue" and config.get("trust_remote_code"):  # CVE-2026-5241
        yield "trust_remote_code"
    for key, value in config.items():
        is_private = _SETS_PRIVATE_KEYS and key.startswith("_") and not _USUAL_PRIVATE_KEY.fullmatch(key)
        # An implementation such as `owner/name` is a kernel on the hub, in every version.
        names_a_kernel = "_implementation" in key and "/" in str(value)
        if is_private or names_a_kernel:
            yield key
        elif isinstance(value, dict) and key not in _LABELS:
            yield from _risky_keys(value)


def check_chat_templates(name: str, templates: object) -> None:
    """Before 5.10, saving a tokenizer writes each template to the path that its name spells (CVE-2026-9856)."""
    for template in templates if isinstance(templates, dict) else ():
        if re.search(r"[/\\:]", str(template)):
            raise ProbeError(
                f"The tokenizer of {name!r} has a chat template named {template!r}. Saving it would write outside "
                "the model's folder. Rename or delete it in tokenizer_config.json."
            )
