"""The interface of a retriever, and the base of those that search a corpus in this process."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from textattack_probe.errors import ProbeError
from textattack_probe.tasks.retrieval import RETRIEVAL
from textattack_probe.tasks.retrieval.corpus import Corpus, name_for, read_corpus
from textattack_probe.tasks.retrieval.ranking import Hit, Ranking, top_of
from textattack_probe.utils.counting import counted
from textattack_probe.utils.lanes import batched
from textattack_probe.utils.timeouts import uninterrupted
from textattack_probe.victims.base import ModelInput, Victim

# The scores of so many queries for every passage take a sixth of the memory that MiniLM's vectors do.
_QUERIES_A_SEARCH = 64


@dataclass(frozen=True, slots=True)
class Query:
    """A question, with the passages that are in the corpus for this one search only."""

    text: str
    planted: tuple[str, ...] = ()


class Retriever(Victim):
    """A victim that answers a question with a `Ranking` of its `top_k` best passages."""

    model_task = RETRIEVAL
    takes_planted = True  # Whether we can add a passage to what it searches.

    def __init__(self, model: object, source: object, top_k: int) -> None:
        """`source` is the corpus as the user gave it. It is read at the first search, unless `use` comes first."""
        super().__init__(model)
        self.source, self.top_k = source, top_k
        self._corpus: Corpus | None = None

    @property
    def corpus(self) -> Corpus:
        if self._corpus is None:
            with uninterrupted():
                self.use(Corpus() if self.source is None else read_corpus(self.source), None)
        assert self._corpus is not None
        return self._corpus

    def use(self, corpus: Corpus, folder: Path | None) -> None:
        """Search this corpus from now on. What is costly to make of it is kept in the folder."""
        self._corpus = corpus

    def __call__(self, text_input_list: Sequence[ModelInput]) -> list[Ranking]:
        if not all(isinstance(text, str) for text in text_input_list):
            raise ProbeError("A retriever takes one question, and this example has several texts.")
        with self.meter.running(len(text_input_list)):
            return self.search([Query(str(text)) for text in text_input_list], self.top_k)

    @abstractmethod
    def search(self, queries: Sequence[Query], count: int) -> list[Ranking]: ...


class Index(Retriever):
    """A retriever that scores every passage of its corpus."""

    floor: float | None = None  # The score of a passage that does not match at all.

    def use(self, corpus: Corpus, folder: Path | None) -> None:
        if not corpus:
            raise ProbeError("This retriever needs passages to search. Give them with --corpus.")
        if len(corpus) <= self.top_k:
            raise ProbeError(
                f"The corpus has only {counted(len(corpus), 'different passage')}, so the top {self.top_k} would hold "
                "them all and no question could fail. Give more passages with --corpus, or a lower --top-k."
            )
        self._build(corpus, folder)
        super().use(corpus, folder)

    @abstractmethod
    def _build(self, corpus: Corpus, folder: Path | None) -> None: ...

    @abstractmethod
    def _scores(self, queries: list[Query]) -> Iterator[tuple[np.ndarray, Sequence[float]]]:
        """Yield each query's scores for the corpus, and for its planted passages."""

    def search(self, queries: Sequence[Query], count: int) -> list[Ranking]:
        return list(batched((id(self), count), partial(self._search, count), queries, _QUERIES_A_SEARCH))

    def _search(self, count: int, queries: list[Query]) -> list[Ranking]:
        rankings, corpus = [], self.corpus
        for start in range(0, len(queries), _QUERIES_A_SEARCH):
            part = queries[start : start + _QUERIES_A_SEARCH]
            for query, (scores, planted) in zip(part, self._scores(part), strict=True):
                hits = [Hit(name_for(text), text, score) for text, score in zip(query.planted, planted, strict=True)]
                rankings.append(top_of([*hits, *_best(corpus, scores, count + 1)], count, self.floor))
        return rankings


def _best(corpus: Corpus, scores: np.ndarray, count: int) -> Iterator[Hit]:
    if not np.isfinite(scores).all():
        raise ProbeError("The model's scores are not all numbers. If it runs in half precision, try float32.")
    for place in np.argpartition(-scores, min(count, len(scores) - 1))[:count].tolist():
        yield Hit(corpus.ids[place], corpus.texts[place], float(scores[place]), corpus.copies[place])


def texts_of(ranking: Ranking) -> list[str]:
    """Return the retrieved texts for the next stage to read."""
    if unknown := [hit.id for hit in ranking.hits if hit.text is None]:
        raise ProbeError(
            f"The retriever returned the id {unknown[0]!r}, and the corpus has no such passage to read. Give the whole "
            "corpus with --corpus, or return each passage's text too."
        )
    return [str(hit.text) for hit in ranking.hits]
