"""Which words are near each other, by a language model's own embeddings."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import torch
from transformers import PreTrainedTokenizerBase

from textattack_probe.models.helpers import load_helper


@dataclass(frozen=True)
class WordVectors:
    """The input embeddings of a causal language model, or of a `masked` one. A phrase is the mean of its tokens."""

    name: str
    masked: bool = False

    def knows(self, word: str) -> bool:
        """Whether it is one token. The vector of a longer one tells more of its spelling than of its meaning."""
        return len(_load(self)[1](f" {word}", add_special_tokens=False)["input_ids"]) == 1

    def nearest(self, text: str, among: tuple[str, ...], count: int) -> list[tuple[str, float]]:
        """With their cosines, the highest first."""
        cosines = _listed_vectors(self, among) @ _vectors(self, [text])[0]
        best = cosines.argsort(descending=True, stable=True)[:count].tolist()
        return [(among[place], float(cosines[place])) for place in best]


def _load(source: WordVectors) -> tuple[torch.Tensor, PreTrainedTokenizerBase]:
    kind = ("AutoModelForMaskedLM", "masked") if source.masked else ("AutoModelForCausalLM", "causal")
    model, tokenizer = load_helper(kind[0], source.name, f"{kind[1]} language model")
    return model.get_input_embeddings().weight.detach(), tokenizer


@lru_cache(maxsize=64)
def _listed_vectors(source: WordVectors, texts: tuple[str, ...]) -> torch.Tensor:
    return _vectors(source, texts)


def _vectors(source: WordVectors, texts: Sequence[str]) -> torch.Tensor:
    table, tokenizer = _load(source)
    tokens = tokenizer([f" {text}" for text in texts], add_special_tokens=False)["input_ids"]
    rows = torch.stack([table[ids].sum(0) / max(len(ids), 1) for ids in tokens])
    return torch.nn.functional.normalize(rows.cpu() - _centre(source))


@cache
def _centre(source: WordVectors) -> torch.Tensor:
    """All embeddings share one direction, which would make every cosine high."""
    return _load(source)[0].mean(0).cpu()
