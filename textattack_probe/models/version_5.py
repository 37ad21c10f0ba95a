"""Checkpoints from Transformers 5, in the terms of version 4. Under version 5, nothing is translated.

Version 4 ignores a config key that it does not know, and then runs another model than the one that was saved.
"""

import inspect
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import transformers
from transformers import PretrainedConfig, PreTrainedTokenizerBase

from textattack_probe.errors import ProbeError

Config = dict[str, Any]

IS_INSTALLED = not transformers.__version__.startswith("4.")
UPGRADE = "pip install --upgrade transformers sentence-transformers datasets"

# Keys that change no logit of a classifier or a reader. Most are left over from the programs that trained them.
_HARMLESS = re.compile(
    r"_.*|.*dropout.*|.*_token_id|unsloth_.*|transformers\.js_config|use_cache|gradient_checkpointing|output_past"
    r"|tie_weights_|directionality|pooler_(fc_size|num_attention_heads|num_fc_layers|size_per_head|type)|n_ctx"
    r"|n_positions|is_llama_config|pretraining_tp|output_router_logits|scale_decoder_outputs|qk_head_dim"
    r"|num_nextn_predict_layers|use_associative_scan|use_mambapy|use_mamba_kernels|force_bos_token_to_be_generated"
    r"|normalize_embedding|extra_pos_embeddings|num_labels|sbert_.*|sentence_transformers|function_to_apply"
)
# Keys whose value version 4 has built in.
_BUILT_IN = {
    "position_embedding_type": "absolute",
    "partial_rotary_factor": 1.0,
    "use_bidirectional_attention": False,
    "rope_interleaved": False,
    "add_bias_logits": False,
    "add_final_layer_norm": False,
    "normalize_before": False,
    "static_position_embeddings": False,
}
# The same for one family.
_BUILT_INTO: dict[str, Config] = {
    "esm": {"rope_theta": 10000.0},
    "gpt_oss": {"swiglu_alpha": 1.702, "swiglu_limit": 7.0},
}
# Keys that a family has in its config and never reads, in either version.
_UNREAD = {"falcon": {"num_key_value_heads"}, "modernbert": {"layer_norm_eps"}}
_RENAMED = {
    "gpt_neox": {"rope_theta": "rotary_emb_base", "partial_rotary_factor": "rotary_pct"},
    "qwen3_moe": {"num_local_experts": "num_experts"},
}
# Of families whose layers take turns: the keys for the full and the sliding layers' base frequency.
_TWO_BASES = {
    "modernbert": ("global_rope_theta", "local_rope_theta"),
    "gemma3_text": ("rope_theta", "rope_local_base_freq"),
}
# Families whose logits differ between the versions, whatever the config.
_COMPUTE_OTHERWISE = {"doge"}
_ADVICE = f"Version 5 loads it as it is: `{UPGRADE}`."
# In version 5, only these tokenizers give token types unasked.
_GIVE_TOKEN_TYPES = re.compile(
    r"(Bert|Canine|ConvBert|Deberta|DebertaV2|Electra|FNet|LayoutLM|MobileBert|SqueezeBert)Tokenizer(Fast)?"
)


def needs_translating(config: Mapping[str, object]) -> bool:
    """Whether version 5 has saved it and version 4 is to read it."""
    major = str(config.get("transformers_version")).partition(".")[0]
    return not IS_INSTALLED and ("rope_parameters" in config or (major.isdigit() and int(major) >= 5))


def tokenizer_needs_translating(settings: Mapping[str, object]) -> bool:
    return not IS_INSTALLED and (
        "backend" in settings
        or settings.get("tokenizer_class") == "TokenizersBackend"
        or isinstance(settings.get("extra_special_tokens"), list)
    )


def translated_config(saved: Config, config_class: type[PretrainedConfig], name: str) -> Config:
    """Refuses what it cannot translate."""
    config, family = dict(saved), config_class.model_type
    if family in _COMPUTE_OTHERWISE:
        raise ProbeError(f"{name!r} was saved by Transformers 5, whose {family} is not that of version 4. {_ADVICE}")
    for key, part in config_class.sub_configs.items():
        if isinstance(inner := config.get(key), dict):
            part_class = transformers.CONFIG_MAPPING[inner["model_type"]] if part is transformers.AutoConfig else part
            config[key] = translated_config(inner, part_class, name)
    if (rope := _rope_keys(config.get("rope_parameters") or {}, family)) is not None:
        config.pop("rope_parameters", None)
        config |= rope
    if family == "modernbert" and (period := _period_of(config.get("layer_types"))):
        del config["layer_types"]
        config["global_attn_every_n_layers"] = period
    if set(config.get("layer_types") or ()) == {"full_attention"} and not hasattr(config_class(), "layer_types"):
        del config["layer_types"]
    config |= {new: config.pop(old) for old, new in _RENAMED.get(family, {}).items() if old in config}
    if ignored := _ignored_keys(config, config_class):
        raise ProbeError(
            f"{name!r} was saved by Transformers 5, and version 4 would ignore "
            f"{', '.join(map(repr, ignored))} in its config.json and so might run another model. If the model does "
            f"not depend on that, delete it there. {_ADVICE}"
        )
    return config


def _rope_keys(parameters: Config, family: str) -> Config | None:
    """None if version 4 has no way to say it."""
    if not any(isinstance(value, dict) for value in parameters.values()):
        keys: Config = {key: parameters[key] for key in ("rope_theta", "partial_rotary_factor") if key in parameters}
        scaling = {key: value for key, value in parameters.items() if key not in keys}
        unscaled = set(scaling) <= {"rope_type", "type"} and set(scaling.values()) <= {"default"}
        return keys if unscaled else keys | {"rope_scaling": scaling}
    if family not in _TWO_BASES or set(parameters) != {"full_attention", "sliding_attention"}:
        return None
    full, sliding = (_rope_keys(parameters[kind], family) or {} for kind in ("full_attention", "sliding_attention"))
    bases = dict(zip(_TWO_BASES[family], (full.pop("rope_theta"), sliding.pop("rope_theta")), strict=True))
    # ModernBERT scales both kinds of layer alike, and Gemma only the full ones.
    return full | bases if sliding == (full if family == "modernbert" else {}) else None


def _period_of(layers: list[str] | None) -> int | None:
    """After how many layers one with full attention comes again, if that is regular."""
    full = [number for number, kind in enumerate(layers or ()) if kind == "full_attention"]
    count = len(layers or ())
    return next((period for period in range(1, count + 1) if full == list(range(0, count, period))), None)


def _ignored_keys(config: Config, config_class: type[PretrainedConfig]) -> list[str]:
    family, default = config_class.model_type, config_class()
    folder = Path(inspect.getfile(config_class)).parent
    source = "".join(path.read_text(encoding="utf-8") for path in folder.glob("modeling_*.py"))
    known = {*re.findall(r'config(?:\.|, ")(\w+)', source), *inspect.signature(config_class).parameters}
    known |= _UNREAD.get(family, set())
    built_in = _BUILT_IN | _BUILT_INTO.get(family, {})
    return [
        key
        for key, value in config.items()
        if not (key in known or key == "auto_map" or hasattr(default, key) or _HARMLESS.fullmatch(key))
        and value not in (None, built_in.get(key))
    ]


def load_tokenizer(name: str, settings: Config, backend_file: str | None) -> PreTrainedTokenizerBase:
    """Version 5 writes the whole tokenizer to one file. Version 4's class of the same name may change parts of it."""
    class_name = settings.get("tokenizer_class") or ""
    types = ["token_type_ids"] if _GIVE_TOKEN_TYPES.fullmatch(class_name) else []
    options = {"model_input_names": settings.get("model_input_names") or ["input_ids", *types, "attention_mask"]}
    if isinstance(extra := settings.get("extra_special_tokens"), list):
        options |= {"additional_special_tokens": extra, "extra_special_tokens": {}}
    if backend_file is None:
        return transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False, **options)
    namesake = getattr(transformers, f"{class_name}Fast", transformers.PreTrainedTokenizerFast)
    options["padding_side"] = settings.get("padding_side", namesake.padding_side)
    splitter = json.loads(Path(backend_file).read_bytes())["pre_tokenizer"] or {}
    options["add_prefix_space"] = splitter.get("add_prefix_space", False)
    return transformers.PreTrainedTokenizerFast.from_pretrained(name, **options)
