"""Saves tiny models with Transformers 5, with the token ids and logits that it gives.

Run it from the project's root, in an environment of its own with torch and `transformers>=5`:

    python -m scripts.save_version_5_fixtures tests/victims/version-5
"""

import json
import string
import sys
from pathlib import Path
from typing import Any

import tokenizers
import torch
import transformers

from tests.families import HEADS, tiny_network

INPUTS = [["The cast is warm, and the Plot is not."], ["dull <tool> film"], ["Who left?", "Ada left in May."]]
LLAMA_3 = {"factor": 8.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0, "original_max_position_embeddings": 16}
TWO_BASES = {
    "full_attention": {"rope_type": "default", "rope_theta": 50.0},
    "sliding_attention": {"rope_type": "default", "rope_theta": 5.0},
}
TURNS = {"layer_types": ["full_attention", "sliding_attention", "full_attention"], "num_hidden_layers": 3}


def word_pieces() -> Any:
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *string.ascii_lowercase, *",.?"]
    pieces += [f"##{letter}" for letter in string.ascii_lowercase]
    return transformers.BertTokenizer({piece: number for number, piece in enumerate(pieces)}, model_max_length=128)


def byte_vocabulary() -> dict[str, int]:
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "Ġ", *string.ascii_letters, *",.?<>"]
    return {piece: number for number, piece in enumerate(pieces)}


def roberta() -> Any:
    return transformers.RobertaTokenizer(byte_vocabulary(), [], add_prefix_space=True, model_max_length=128)


def generic() -> Any:
    backend = tokenizers.Tokenizer(tokenizers.models.BPE(byte_vocabulary(), [], unk_token="<unk>"))
    backend.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=True)
    special = {"pad_token": "<pad>", "eos_token": "</s>", "extra_special_tokens": ["<tool>"]}
    return transformers.TokenizersBackend(tokenizer_object=backend, model_max_length=128, **special)


FIXTURES = {
    "distilbert": ("distilbert", word_pieces, "classifier", {}),
    "distilbert-reader": ("distilbert", word_pieces, "reader", {}),
    "bert": ("bert", word_pieces, "classifier", {}),
    "roberta": ("roberta", roberta, "classifier", {}),
    "llama": (
        "llama",
        generic,
        "classifier",
        {"rope_parameters": {"rope_type": "llama3", "rope_theta": 50.0, **LLAMA_3}},
    ),
    "modernbert": ("modernbert", generic, "classifier", {"rope_parameters": TWO_BASES, "local_attention": 8, **TURNS}),
    "gemma3": ("gemma3_text", generic, "classifier", {"rope_parameters": TWO_BASES, "sliding_window": 4, **TURNS}),
    "gpt-neox": (
        "gpt_neox",
        generic,
        "classifier",
        {"rope_parameters": {"rope_type": "default", "rope_theta": 50.0, "partial_rotary_factor": 0.5}},
    ),
}


def save(folder: Path, family: str, tokenizer: Any, head: str, changes: dict[str, Any]) -> None:
    tiny_network(family, tokenizer, head, **changes).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    # The expected values are those of the folder as version 5 opens it.
    model = getattr(transformers, HEADS[head]).from_pretrained(folder)
    tokenizer, expected = transformers.AutoTokenizer.from_pretrained(folder), []
    for texts in INPUTS:
        encoded = tokenizer(*texts, return_tensors="pt")
        with torch.no_grad():
            logits = model(**encoded)["logits" if head == "classifier" else "start_logits"]
        expected.append({"texts": texts, "input_ids": encoded["input_ids"][0].tolist(), "logits": logits[0].tolist()})
    (folder / "expected.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    for name, (family, make_tokenizer, head, changes) in FIXTURES.items():
        save(Path(sys.argv[1], name), family, make_tokenizer(), head, changes)
