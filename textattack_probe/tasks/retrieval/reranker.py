"""A cross-encoder that reorders what another retriever has found."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch
from more_itertools import chunked

from textattack_probe.errors import ProbeError
from textattack_probe.models.helpers import encode
from textattack_probe.models.kernels import FastLinear
from textattack_probe.tasks.retrieval.corpus import Corpus
from textattack_probe.tasks.retrieval.ranking import Ranking, top_of
from textattack_probe.tasks.retrieval.retriever import Query, Retriever, texts_of
from textattack_probe.victims.adapt import is_pair
from textattack_probe.victims.base import ModelInput, Victim
from textattack_probe.victims.local.estimators import is_cross_encoder
from textattack_probe.victims.local.network import place

_LEAST_CANDIDATES = 20
_PAIRS_A_BATCH = 8


def candidates_for(top_k: int) -> int:
    return max(_LEAST_CANDIDATES, 2 * top_k)


class Reranked(Retriever):
    """`model` is a `CrossEncoder`, or a network with its tokenizer. It sees the first stage's best 20 or 2k."""

    def __init__(self, first: Retriever, model: object) -> None:
        if is_pair(model):
            network, self.tokenizer = model
            place(network)
        elif is_cross_encoder(model):
            network, self.tokenizer = model, model.tokenizer
        else:
            raise ProbeError(f"A reranker is a cross-encoder's name, folder or object, not a {type(model).__name__}.")
        if network.config.num_labels != 1:
            raise ProbeError(
                f"A reranker gives one score for a question and a passage, and this model has "
                f"{network.config.num_labels} classes."
            )
        super().__init__(network, first.source, first.top_k)
        self._network, self.first, self.takes_planted = network, first, first.takes_planted
        self.candidates, self.notices = candidates_for(first.top_k), first.notices

    @property
    def corpus(self) -> Corpus:
        return self.first.corpus

    def use(self, corpus: Corpus, folder: Path | None) -> None:
        self.first = copy.copy(self.first)
        self.first.use(corpus, folder)

    def settle(self, inputs: Sequence[ModelInput]) -> None:
        self.first.settle(inputs)

    @property
    def parts(self) -> Sequence[Victim]:
        return [self.first]

    def settings(self) -> dict[str, object]:
        return {"candidates": self.candidates}

    def search(self, queries: Sequence[Query], count: int) -> list[Ranking]:
        rankings = []
        for query, found in zip(queries, self.first.search(queries, self.candidates), strict=True):
            hits = dict(zip(texts_of(found), found.hits, strict=True))
            scores = self._scores(query.text, list(hits))
            rankings.append(top_of((replace(hit, score=scores[text]) for text, hit in hits.items()), count))
        return rankings

    def _scores(self, question: str, passages: list[str]) -> dict[str, float]:
        """Return logits, since a sigmoid would make ties of the best passages."""
        scores: dict[str, float] = {}
        for batch in chunked(sorted(passages, key=len), _PAIRS_A_BATCH):
            with torch.inference_mode(), FastLinear():
                if is_cross_encoder(self._network):
                    pairs = [(question, text) for text in batch]
                    logits = self._network.predict(pairs, activation_fn=torch.nn.Identity(), show_progress_bar=False)
                else:
                    encoded = encode(self._network, self.tokenizer, [question] * len(batch), batch)
                    logits = self._network(**encoded).logits[:, 0]
            scores.update(zip(batch, logits.tolist(), strict=True))
        return scores
