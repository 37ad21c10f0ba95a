"""BM25, the reference retriever."""

import logging
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import bm25s
import numpy as np
import torch

from textattack_probe.errors import ProbeError
from textattack_probe.tasks.retrieval.corpus import Corpus
from textattack_probe.tasks.retrieval.retriever import Index, Query

logging.getLogger("bm25s").setLevel(logging.WARNING)  # The library sets its own to DEBUG.


def _words(text: str) -> list[str]:
    words: list[str] = bm25s.tokenize(text, return_ids=False, show_progress=False)[0]
    return words


class BM25(Index):
    """Lucene's BM25 with the defaults of `bm25s`: small letters, no English stop words and no stemming."""

    floor = 0.0

    def __init__(self, source: object, top_k: int) -> None:
        # As a network without weights it is known by its settings, and need not answer again for a run to go on.
        super().__init__(torch.nn.Identity(), source, top_k)
        self._index, self._mean_length = bm25s.BM25(), 0.0

    def _build(self, corpus: Corpus, folder: Path | None) -> None:
        tokens = bm25s.tokenize(list(corpus.texts), show_progress=False)
        self._mean_length = sum(map(len, tokens.ids)) / len(corpus)
        if not self._mean_length:
            raise ProbeError("BM25 finds no word in the corpus.")
        self._index = bm25s.BM25()
        self._index.index(tokens, show_progress=False)

    def _scores(self, queries: list[Query]) -> Iterator[tuple[np.ndarray, Sequence[float]]]:
        for query in queries:
            words = _words(query.text)
            scores = self._index.get_scores_from_ids(self._index.get_tokens_ids(words))
            yield scores, [self._score_of_new(words, _words(text)) for text in query.planted]

    def _score_of_new(self, asked: list[str], passage: list[str]) -> float:
        """The library cannot add a passage, so this one is scored by its formula under the corpus's own counts."""
        index, counts, size = self._index, Counter(passage), len(self.corpus)
        damping = index.k1 * (1 - index.b + index.b * len(passage) / self._mean_length)
        total = 0.0
        for word in filter(counts.get, asked):
            at, starts = index.vocab_dict.get(word), index.scores["indptr"]
            holders = 1 if at is None else int(starts[at + 1] - starts[at])
            total += math.log(1 + (size - holders + 0.5) / (holders + 0.5)) * counts[word] / (counts[word] + damping)
        return total

    def settings(self) -> dict[str, object]:
        return {"retriever": "bm25", "k1": self._index.k1, "b": self._index.b}
