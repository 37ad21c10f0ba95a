"""What both readers see of a word: a frozen vector, its spelling, and whether the other text has it too."""

import re
import zlib
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional
from wordfreq import zipf_frequency

WORD = re.compile(r"\w+|[^\w\s]")
# A word is one row of whole numbers: its first pieces, and then these columns. A row of zeros is padding.
PIECES = 4
LOWER, STEM, SHAPE, ENDING, RARITY = range(PIECES, PIECES + 5)
_SHAPES = (r"\d{4}", r"\d+", r"\d\w+", r"[A-Z]", r"[A-Z]+", r"[A-Z]\w+", r"\w+", r"[.?!]", ",", ".")
_ENDINGS = 256
_RARITIES = 9
_SPELLING_SIZE = 16
_MATCHES = 4


class Vocabulary:
    """Turns a text into one row for each word. A word that was never seen gets its vector from its pieces."""

    def __init__(self, tokenizer_json: str) -> None:
        self.tokenizer = Tokenizer.from_str(tokenizer_json)
        self.tokenizer.no_padding()

    def encode(self, text: str) -> Tensor:
        # A text without words still needs one row for the LSTMs to read.
        return torch.from_numpy(np.array([_row(self, word) for word in WORD.findall(text) or ["?"]], dtype=np.int64))


@lru_cache(maxsize=200_000)
def _row(vocabulary: Vocabulary, word: str) -> tuple[int, ...]:
    word = word.encode(errors="replace").decode()  # The tokenizer refuses half of a surrogate pair.
    lower = word.lower()
    pieces = [piece + 1 for piece in vocabulary.tokenizer.encode(word, add_special_tokens=False).ids]
    stem = re.sub(r"(?<=\w{2})(ing|ed|es|s|e)$", "", lower)[:5]
    shape = next(number for number, pattern in enumerate(_SHAPES, 1) if re.fullmatch(pattern, word))
    rarity = _RARITIES - 1 - round(zipf_frequency(lower, "en")) if word.isalnum() else 0
    return *[*pieces, *[0] * PIECES][:PIECES], _hash(lower), _hash(stem), shape, _hash(lower[-2:]) % _ENDINGS, rarity


def _hash(text: str) -> int:
    return zlib.crc32(text.encode()) + 1


def padded(texts: Sequence[Tensor]) -> Tensor:
    return nn.utils.rnn.pad_sequence(list(texts), batch_first=True)


def is_word(text: Tensor) -> Tensor:
    return text[..., SHAPE] > 0


def principal_components(table: Tensor, size: int) -> Tensor:
    """Return a narrower embedding table, since a small network would spend most of its time on a wide one."""
    centred = table - table.mean(0)
    narrow = centred @ torch.linalg.eigh(centred.T @ centred).eigenvectors[:, -size:]
    return narrow / narrow.std()


class SharedDropout(nn.Dropout):
    """Drops the same units at every word of a text, which needs far fewer random numbers."""

    def forward(self, states: Tensor) -> Tensor:
        return states * super().forward(torch.ones_like(states[:, :1])) if self.training else states


class WordLayer(nn.Module):
    """Gives each word of the question and of the passage a vector of `size` numbers."""

    def __init__(self, table: Tensor, size: int, dropout: float) -> None:
        super().__init__()
        self.register_buffer("table", functional.pad(table, (0, 0, 1, 0)))
        self.shapes = nn.Embedding(len(_SHAPES) + 1, _SPELLING_SIZE)
        self.endings = nn.Embedding(_ENDINGS, _SPELLING_SIZE)
        nn.init.normal_(self.endings.weight, std=0.1)
        self.dropout = SharedDropout(dropout)
        self.meaning = nn.Linear(table.shape[1], size)
        self.form = nn.Linear(_SPELLING_SIZE + 1 + _MATCHES, size, bias=False)

    def forward(self, question: Tensor, passage: Tensor) -> tuple[Tensor, Tensor]:
        asked, told = self._vectors(question), self._vectors(passage)
        cosines = functional.normalize(told, dim=-1) @ functional.normalize(asked, dim=-1).mT
        same = [passage[:, :, None, column] == question[:, None, :, column] for column in (LOWER, STEM)]
        likeness = torch.stack([*same, cosines.relu()], 1)
        return self._embed(question, asked, likeness.amax(2).mT), self._embed(passage, told, likeness.amax(3).mT)

    def _vectors(self, text: Tensor) -> Tensor:
        pieces = text[..., :PIECES].flatten(0, 1)
        return functional.embedding_bag(pieces, self.table, padding_idx=0).unflatten(0, text.shape[:2])

    def _embed(self, text: Tensor, vectors: Tensor, matches: Tensor) -> Tensor:
        rarity = text[..., RARITY, None] / 4
        spelling = self.shapes(text[..., SHAPE]) + self.endings(text[..., ENDING])
        # Scaled up, or the many other inputs would drown the matches early in training.
        form = [spelling, rarity, 3 * matches, 3 * matches[..., 1:2] * rarity]
        return self.meaning(self.dropout(vectors)) + self.form(torch.cat(form, -1))
