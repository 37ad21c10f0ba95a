"""How natural a sentence reads."""

from collections.abc import Sequence
from typing import Any

import torch

from textattack_probe.models.helpers import load_helper
from textattack_probe.models.kernels import FastLinear

_BATCH = 16
_LONGEST = 128


class FluencyModel:
    """Any causal language model."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._load()

    def _load(self) -> tuple[Any, Any]:
        return load_helper("AutoModelForCausalLM", self.name, "causal language model")

    def scores(self, sentences: Sequence[str]) -> list[float]:
        """Each sentence's mean log-probability for a token. Higher is more fluent."""
        return [score for at in range(0, len(sentences), _BATCH) for score in self._batch(sentences[at : at + _BATCH])]

    def _batch(self, sentences: Sequence[str]) -> list[float]:
        model, tokenizer = self._load()
        start = tokenizer.eos_token_id if tokenizer.bos_token_id is None else tokenizer.bos_token_id
        rows = [[start, *ids[:_LONGEST]] for ids in tokenizer(list(sentences), add_special_tokens=False)["input_ids"]]
        ids = torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, rows)), batch_first=True, padding_value=-100)
        ids, real = ids.to(model.device), (ids >= 0).to(model.device)
        with torch.inference_mode(), FastLinear():
            logits = model(input_ids=ids.clamp(min=0), attention_mask=real, use_cache=False).logits[:, :-1]
            losses = torch.nn.functional.cross_entropy(logits.flatten(0, 1), ids[:, 1:].flatten(), reduction="none")
        scores: list[float] = (-losses.view(len(rows), -1).sum(1) / real[:, 1:].sum(1)).tolist()
        return scores
