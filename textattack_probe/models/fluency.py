"""How natural a sentence reads."""

from collections.abc import Sequence
from functools import partial

import torch
from rapidfuzz.distance import Prefix

from textattack_probe.models.caches import attention_cache, cache_keyword
from textattack_probe.models.helpers import load_helper
from textattack_probe.models.kernels import FastLinear

_BATCH = 16
_LONGEST = 128
_FOLLOWING = 3  # tokens


class FluencyModel:
    """Any causal language model."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._load = partial(load_helper, "AutoModelForCausalLM", name, "causal language model")
        self._load()

    def scores(self, sentences: Sequence[str]) -> list[float]:
        """Each sentence's mean log-probability for a token. Higher is more fluent."""
        return [score for at in range(0, len(sentences), _BATCH) for score in self._batch(sentences[at : at + _BATCH])]

    def log_chances(self, sentences: Sequence[str]) -> list[float]:
        """Of the part in which a few sentences differ, and of the next few tokens. What precedes it is read once."""
        rows = self._tokens(sentences)
        shortest = min(map(len, rows))
        same_start = max(min(_shared(rows), shortest - 1), 1)
        same_end = min(_shared([row[::-1] for row in rows]), shortest - same_start)
        rests = [row[same_start - 1 : len(row) - max(same_end - _FOLLOWING, 0)] for row in rows]
        return self._sums(rests, rows[0][: same_start - 1])

    def _batch(self, sentences: Sequence[str]) -> list[float]:
        rows = self._tokens(sentences)
        return [total / max(len(row) - 1, 1) for row, total in zip(rows, self._sums(rows), strict=True)]

    def _tokens(self, sentences: Sequence[str]) -> list[list[int]]:
        tokenizer = self._load()[1]
        start = tokenizer.eos_token_id if tokenizer.bos_token_id is None else tokenizer.bos_token_id
        return [[start, *ids[:_LONGEST]] for ids in tokenizer(list(sentences), add_special_tokens=False)["input_ids"]]

    def _sums(self, rows: list[list[int]], before: Sequence[int] = ()) -> list[float]:
        """The log-probability of each row after its first token. Padding comes last, where no token attends to it."""
        model, past = self._load()[0], None
        ids = torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, rows)), batch_first=True, padding_value=-100)
        ids = ids.to(model.device)
        with torch.inference_mode(), FastLinear():
            start, inputs = ids.new_tensor([before]), ids[:, :-1].clamp(min=0)
            if before:
                past = attention_cache(model, model.base_model(input_ids=start, use_cache=True))
            if past is None:
                whole = torch.cat([start.expand(len(rows), -1), inputs], 1)
                logits = model(input_ids=whole, use_cache=False).logits[:, len(before) :]
            else:
                past.batch_repeat_interleave(len(rows))
                logits = model(input_ids=inputs, use_cache=True, **{cache_keyword(model): past}).logits
            losses = torch.nn.functional.cross_entropy(logits.flatten(0, 1), ids[:, 1:].flatten(), reduction="none")
        sums: list[float] = (-losses.view(len(rows), -1).sum(1)).tolist()
        return sums


def _shared(rows: list[list[int]]) -> int:
    """How many tokens they all start with."""
    return min(Prefix.similarity(rows[0], row) for row in rows)
