"""Words that fit a gap."""

from itertools import islice
from typing import Any

import torch

from textattack_probe.language.kernels import FastLinear
from textattack_probe.language.morphology import is_real_word
from textattack_probe.language.pretrained import encode, load_helper


class MaskedLanguageModel:
    """Any masked language model, asked for whole words only."""

    def __init__(self, name: str, language: str) -> None:
        self.name, self.language = name, language
        self._load()

    def _load(self) -> tuple[Any, Any]:
        return load_helper("AutoModelForMaskedLM", self.name, "masked language model")

    def fill(self, left: str, right: str, count: int, *, hint: str | None = None) -> list[str]:
        """Up to `count` words for the gap between two texts, the likeliest first.

        With `hint`, the model first reads the sentence with that word in the gap, which draws it to near synonyms.
        """
        model, tokenizer = self._load()
        left, right = (text.replace(tokenizer.mask_token, " ") for text in (left, right))
        masked = left + tokenizer.mask_token + right
        batch = encode(model, tokenizer, *([[masked]] if hint is None else [[left + hint + right], [masked]]))
        gaps = (batch["input_ids"][0] == tokenizer.mask_token_id).nonzero()
        if not len(gaps):
            return []
        gap = int(gaps[-1])
        # The projection onto the vocabulary is a third of the work, and only the gap needs it.
        only_gap = model.get_output_embeddings().register_forward_pre_hook(lambda _, args: args[0][:, gap : gap + 1])
        with only_gap, torch.inference_mode(), FastLinear():
            logits = model(**batch).logits[0]
        scores = logits[0 if len(logits) == 1 else gap]
        tokens = scores.topk(min(8 * count, len(scores))).indices.tolist()
        return list(islice(filter(None, (self._whole_word(tokenizer, token) for token in tokens)), count))

    def _whole_word(self, tokenizer: Any, token: int) -> str | None:
        word: str = tokenizer.decode([token]).strip()
        if len(word) < 2 or not word.isalpha() or not is_real_word(word, self.language):
            return None
        # A piece from inside a word is not what the tokenizer makes of the same letters after a space.
        return word if tokenizer(" " + word, add_special_tokens=False)["input_ids"] == [token] else None
