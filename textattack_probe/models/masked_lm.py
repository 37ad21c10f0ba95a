"""Words that fit a gap."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import torch

from textattack_probe.language.morphology import is_real_word
from textattack_probe.models.helpers import encode, load_helper
from textattack_probe.models.kernels import FastLinear
from textattack_probe.text.changes import LETTERS

_BATCH = 16


@dataclass(frozen=True, slots=True)
class Gap:
    """A place between two texts. With `hint`, the model first reads that word there, which draws it to synonyms."""

    left: str
    right: str
    hint: str | None = None


class MaskedLanguageModel:
    """Any masked language model, asked for whole words only."""

    def __init__(self, name: str, language: str) -> None:
        self.name, self.language = name, language
        self._words: dict[int, str | None] = {}
        self._load()

    def _load(self) -> tuple[Any, Any]:
        return load_helper("AutoModelForMaskedLM", self.name, "masked language model")

    def fill(self, gaps: Sequence[Gap], count: int) -> list[list[str]]:
        """Up to `count` words for each gap, the likeliest first."""
        return [words for at in range(0, len(gaps), _BATCH) for words in self._batch(gaps[at : at + _BATCH], count)]

    def _batch(self, gaps: Sequence[Gap], count: int) -> list[list[str]]:
        model, tokenizer = self._load()
        sides = [[text.replace(tokenizer.mask_token, " ") for text in (gap.left, gap.right)] for gap in gaps]
        masked = [tokenizer.mask_token.join(pair) for pair in sides]
        hinted = [gap.hint.join(pair) for gap, pair in zip(gaps, sides, strict=True) if gap.hint is not None]
        batch = encode(model, tokenizer, *([hinted, masked] if hinted else [masked]))
        found, places = (batch["input_ids"] == tokenizer.mask_token_id).int().max(1)
        rows = torch.arange(len(gaps), device=model.device)
        # The projection onto the vocabulary is a third of the work, and only the gaps need it.
        head = model.get_output_embeddings()
        only_gaps = head.register_forward_pre_hook(lambda _, args: args[0][rows, places, None])
        with only_gaps, torch.inference_mode(), FastLinear():
            logits = model(**batch).logits
        scores = logits[:, 0] if logits.shape[1] == 1 else logits[rows, places]
        best = scores.topk(min(8 * count, scores.shape[1])).indices.tolist()
        words = (filter(None, (self._whole_word(tokenizer, token) for token in tokens)) for tokens in best)
        return [list(islice(own, count * seen)) for own, seen in zip(words, found.tolist(), strict=True)]

    def _whole_word(self, tokenizer: Any, token: int) -> str | None:
        if token not in self._words:
            self._words[token] = self._spell(tokenizer, token)
        return self._words[token]

    def _spell(self, tokenizer: Any, token: int) -> str | None:
        word: str = tokenizer.decode([token]).strip()
        if len(word) < 2 or not LETTERS.fullmatch(word) or not is_real_word(word, self.language):
            return None
        # A piece from inside a word is not what the tokenizer makes of the same letters after a space.
        return word if tokenizer(" " + word, add_special_tokens=False)["input_ids"] == [token] else None
