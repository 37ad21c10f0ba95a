"""Which words are near each other, by a language model's own embeddings."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

import torch

from textattack_probe.models.helpers import load_helper


class WordVectors:
    """The input embeddings of a causal language model. A phrase is the mean of its tokens."""

    def __init__(self, name: str) -> None:
        self.name = name

    def knows(self, word: str) -> bool:
        """Whether it is one token. The vector of a longer one tells more of its spelling than of its meaning."""
        return len(_load(self.name)[1](f" {word}", add_special_tokens=False)["input_ids"]) == 1

    def nearest(self, text: str, among: tuple[str, ...], count: int) -> list[tuple[str, float]]:
        """With their cosines, the highest first."""
        if not among:
            return []
        cosines = _listed_vectors(self.name, among) @ _vectors(self.name, [text])[0]
        best = cosines.argsort(descending=True, stable=True)[:count].tolist()
        return [(among[place], float(cosines[place])) for place in best]


def _load(name: str) -> tuple[torch.Tensor, Any]:
    model, tokenizer = load_helper("AutoModelForCausalLM", name, "causal language model")
    return model.get_input_embeddings().weight.detach(), tokenizer


@lru_cache(maxsize=64)
def _listed_vectors(name: str, texts: tuple[str, ...]) -> torch.Tensor:
    return _vectors(name, texts)


def _vectors(name: str, texts: Sequence[str]) -> torch.Tensor:
    table, tokenizer = _load(name)
    tokens = tokenizer([f" {text}" for text in texts], add_special_tokens=False)["input_ids"]
    rows = torch.stack([table[ids].sum(0) / max(len(ids), 1) for ids in tokens])
    return torch.nn.functional.normalize(rows.cpu() - _centre(name))


@cache
def _centre(name: str) -> torch.Tensor:
    """All embeddings share one direction, which would make every cosine high."""
    return _load(name)[0].mean(0).cpu()
