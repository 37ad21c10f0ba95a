"""Opens a Hugging Face checkpoint as the model that was saved, or says why it cannot."""

import json
import re
from pathlib import Path
from typing import Any

import transformers
from transformers import PretrainedConfig, PreTrainedModel, PreTrainedTokenizerBase
from transformers.utils import cached_file

from textattack_probe.errors import ProbeError
from textattack_probe.models import hidden_code, runtime, version_5
from textattack_probe.models.pretrained import check_saved_task, loading, untrained_head

Checkpoint = tuple[PreTrainedModel, PreTrainedTokenizerBase]

# Weights that a checkpoint may have and its model never uses: the heads of pre-training, a pooler, buffers, the loss's.
_UNUSED = re.compile(
    r"(\w+\.)?pooler\.(dense\.)?(weight|bias)|(cls|lm_head|predictions|sop_classifier|entity_predictions|lm_loss)\..*"
    r"|(vocab|generator)_\w+\..*|(mask|lm|discriminator)_predictions\..*|final_logits_bias|(loss|criterion)\w*\..*"
    r"|(class_weights?|pos_weight)|.*\.(position_ids|token_type_ids|masked_bias|inv_freq|attn\.bias|attention\.bias)"
    r"|deberta\.embeddings\.(position_embeddings\.weight|word_embeddings\._weight)"
)
_TOKENIZER_FILES = ("*token*", "vocab*", "*.model")


def file_of(name: str, file_name: str) -> str | None:
    """The path of a checkpoint's file, which is fetched if it is on the hub."""
    if Path(name).is_dir():
        return str(path) if (path := Path(name, file_name)).is_file() else None
    # A hub that cannot be reached is reported when the weights are asked for.
    quietly = {"_raise_exceptions_for_missing_entries": False, "_raise_exceptions_for_connection_errors": False}
    found: str | None = cached_file(name, file_name, **quietly)
    return found


def json_of(name: str, file_name: str) -> Any:
    return json.loads(Path(path).read_bytes()) if (path := file_of(name, file_name)) else {}


def checked_config(name: str, subfolder: str = "") -> version_5.Config:
    """What the checkpoint's config holds, unless that could run code which is not trusted. Empty if there is none."""
    saved: version_5.Config = PretrainedConfig.get_config_dict(name, subfolder=subfolder)[0]
    hidden_code.check_config(name, saved)
    return saved


def load_config(name: str) -> PretrainedConfig:
    with loading(name):
        saved = checked_config(name)
        if code := saved.get("auto_map"):
            runtime.require_trust(f"{name!r} names code of its own ({', '.join(map(str, code.values()))})")
        family = saved.get("model_type")
        if family and "AutoConfig" not in (code or {}):
            if family not in transformers.CONFIG_MAPPING:
                raise ProbeError(
                    f"{name!r} has the model_type {family!r}, which Transformers {transformers.__version__} does not "
                    f"know. For the newest families, run `{version_5.UPGRADE}`."
                )
            if version_5.needs_translating(saved):
                config_class = transformers.CONFIG_MAPPING[family]
                return config_class.from_dict(version_5.translated_config(saved, config_class, name))
        return transformers.AutoConfig.from_pretrained(name, trust_remote_code=bool(code))


def load_weights(
    auto_class: str, name: str, config: PretrainedConfig, **options: object
) -> tuple[PreTrainedModel, dict[str, list[str]]]:
    """The model, with the `missing_keys` and the `unexpected_keys` of its checkpoint."""
    code = getattr(config, "auto_map", None) or {}
    own = [key for key, path in code.items() if str(path).rpartition(".")[2] in (config.architectures or ())]
    if auto_class not in code and own == ["AutoModel"]:
        auto_class = "AutoModel"
    with loading(name):
        # Version 5 runs a model in the precision that it was saved in, and version 4 in float32.
        precision = {"dtype": "auto"} if version_5.needs_translating(vars(config)) else {}
        model, report = getattr(transformers, auto_class).from_pretrained(
            name, config=config, output_loading_info=True, trust_remote_code=bool(code), **precision | options
        )
    return model.eval(), report


def load_tokenizer(name: str) -> PreTrainedTokenizerBase:
    if Path(name).is_dir() and not any(any(Path(name).glob(pattern)) for pattern in _TOKENIZER_FILES):
        raise ProbeError(f"{name} holds no tokenizer. Save it beside the model with tokenizer.save_pretrained.")
    with loading(name):
        checked_config(name)  # Transformers reads it to choose the tokenizer's class.
        settings = json_of(name, "tokenizer_config.json")
        if code := settings.get("auto_map"):
            runtime.require_trust(f"The tokenizer of {name!r} names code of its own")
        if not code and version_5.tokenizer_needs_translating(settings):
            tokenizer = version_5.load_tokenizer(name, settings, file_of(name, "tokenizer.json"))
        else:
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=bool(code))
    hidden_code.check_chat_templates(name, tokenizer.chat_template)
    return tokenizer


def load_complete(auto_class: str, name: str, kind: str, *, exact: bool = True) -> Checkpoint:
    """A model and its tokenizer. No weight is left random, and if `exact`, none is left out."""
    model, report = load_weights(auto_class, name, load_config(name))
    check_saved_task(model)
    if report["missing_keys"]:
        raise untrained_head(model, kind)
    unused = sorted(key for key in report["unexpected_keys"] if not _UNUSED.fullmatch(key))
    if exact and unused:
        raise ProbeError(
            f"{name!r} has weights that {type(model).__name__} has no place for ({', '.join(unused[:4])}), so that "
            "would be another model. Load it with its own class, and give the pair (model, tokenizer) or a function."
        )
    return model, load_tokenizer(name)
