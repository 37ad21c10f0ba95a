"""Words that fit a gap."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from threading import Lock

import torch
from lru import LRU
from transformers import PreTrainedTokenizerBase

from textattack_probe.language.morphology import is_real_word
from textattack_probe.models.helpers import encode, load_helper
from textattack_probe.models.kernels import FastLinear
from textattack_probe.text.changes import LETTERS

_BATCH = 16
_GAPS_KEPT = 512
# Instances share their network, on which a pass hangs a hook, and their tokenizer, whose settings a call changes.
_ONE_AT_A_TIME = Lock()


@dataclass(frozen=True, slots=True)
class MaskedPlace:
    """A place between two texts. With `hint`, the model first reads that word there, which draws it to synonyms."""

    left: str
    right: str
    hint: str | None = None


class MaskedLanguageModel:
    """Any masked language model, asked for whole words only."""

    def __init__(self, name: str, language: str) -> None:
        self.name, self.language = name, language
        self._words: dict[int, str | None] = {}
        self._tokens: LRU[str, int | None] = LRU(100_000)
        self._chances: LRU[MaskedPlace, torch.Tensor] = LRU(_GAPS_KEPT)
        self._load = partial(load_helper, "AutoModelForMaskedLM", name, "masked language model")
        self._load()

    def __reduce__(self) -> tuple[object, ...]:
        return MaskedLanguageModel, (self.name, self.language)

    def fill(self, gaps: Sequence[MaskedPlace], count: int) -> list[list[str]]:
        """Up to `count` words for each gap, the likeliest first."""
        batches = (gaps[at : at + _BATCH] for at in range(0, len(gaps), _BATCH))
        with _ONE_AT_A_TIME:
            return [words for batch in batches for words in self._batch(batch, count)]

    def log_chances(self, gap: MaskedPlace, words: Sequence[str]) -> list[float | None]:
        """Of each word in a gap, or None for one that takes several tokens. A gap is never batched with others, so
        that no rounding depends on them.
        """
        with _ONE_AT_A_TIME:
            tokens = [self._token_of(word) for word in words]
            if gap not in self._chances and any(token is not None for token in tokens):
                self._chances[gap] = self._scores([gap])[0][0].log_softmax(0).cpu()
            return [None if token is None else float(self._chances[gap][token]) for token in tokens]

    def judge(self, left: str, right: str, words: Sequence[str]) -> list[float | None]:
        """`log_chances` as `restore` asks for them."""
        return self.log_chances(MaskedPlace(left, right), words)

    def _token_of(self, word: str) -> int | None:
        if word not in self._tokens:
            tokenizer = self._load()[1]
            ids = tokenizer(" " + word, add_special_tokens=False)["input_ids"]
            self._tokens[word] = ids[0] if len(ids) == 1 and ids[0] != tokenizer.unk_token_id else None
        token: int | None = self._tokens[word]
        return token

    def _scores(self, gaps: Sequence[MaskedPlace]) -> tuple[torch.Tensor, list[int]]:
        """Each gap's logits, and 0 for a gap that lies beyond the window."""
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
        return logits[:, 0] if logits.shape[1] == 1 else logits[rows, places], found.tolist()

    def _batch(self, gaps: Sequence[MaskedPlace], count: int) -> list[list[str]]:
        (scores, found), tokenizer = self._scores(gaps), self._load()[1]
        best = scores.topk(min(8 * count, scores.shape[1])).indices.tolist()
        words = (filter(None, (self._whole_word(tokenizer, token) for token in tokens)) for tokens in best)
        return [list(islice(own, count * seen)) for own, seen in zip(words, found, strict=True)]

    def _whole_word(self, tokenizer: PreTrainedTokenizerBase, token: int) -> str | None:
        if token not in self._words:
            self._words[token] = self._spell(tokenizer, token)
        return self._words[token]

    def _spell(self, tokenizer: PreTrainedTokenizerBase, token: int) -> str | None:
        word: str = tokenizer.decode([token]).strip()
        if len(word) < 2 or not LETTERS.fullmatch(word) or not is_real_word(word, self.language):
            return None
        # A piece from inside a word is not what the tokenizer makes of the same letters after a space.
        return word if tokenizer(" " + word, add_special_tokens=False)["input_ids"] == [token] else None
