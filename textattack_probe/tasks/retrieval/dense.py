"""A retriever that compares a question's vector with those of the passages."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Protocol, runtime_checkable

import numpy as np
import torch
from more_itertools import chunked
from textattack.shared import logger

from textattack_probe.errors import ProbeError
from textattack_probe.models.kernels import FastLinear
from textattack_probe.models.weights import weights_of
from textattack_probe.runs.identity import changed
from textattack_probe.runs.records import PLAN
from textattack_probe.tasks.retrieval.corpus import Corpus
from textattack_probe.tasks.retrieval.prompts import prompts_of
from textattack_probe.tasks.retrieval.retriever import Index, Query
from textattack_probe.tasks.retrieval.texts import Texts
from textattack_probe.utils.digests import digest

_PASSAGES_A_STEP, _STEPS_A_MESSAGE = 1024, 16
_SPOT_CHECKS = 8
# The share of a vector's length by which another batch or half precision may move it.
_WAVER = 0.01
_STORED = "corpus-{}.npy"


@runtime_checkable
class Encoder(Protocol):
    """A `SentenceTransformer`, or anything else that turns a list of texts into vectors, to be compared by cosine."""

    def encode(self, texts: list[str], /) -> object: ...


class DenseRetriever(Index):
    """It embeds the corpus once, and scores a batch of questions with one product of matrices."""

    def __init__(
        self, encoder: Encoder, source: object, top_k: int, query_prompt: str | None, passage_prompt: str | None
    ) -> None:
        super().__init__(encoder, source, top_k)
        self._encoder, self._vectors = encoder, np.empty((0, 0), np.float32)
        query, passage = prompts_of(encoder)
        self.prompts = {
            "query": query if query_prompt is None else query_prompt,
            "document": passage if passage_prompt is None else passage_prompt,
        }
        self._similarity = str(getattr(encoder, "similarity_fn_name", "cosine"))
        if any(self.prompts.values()):
            self.notices = [
                f"The model reads {self.prompts['query']!r} before a question and {self.prompts['document']!r} before "
                "a passage. If yours is deployed otherwise, give --query-prompt and --passage-prompt."
            ]

    @property
    def tokenizer(self) -> object:
        return getattr(self._encoder, "tokenizer", None)

    def settings(self) -> dict[str, object]:
        sizes = {name: getattr(self._encoder, name, None) for name in ("max_seq_length", "truncate_dim")}
        modules = self._encoder.children() if isinstance(self._encoder, torch.nn.Module) else ()
        parts = [repr(one) for one in modules if type(one).__name__ in ("Pooling", "Normalize")]
        return {**self.prompts, **sizes, "similarity": self._similarity, "parts": parts}

    def _embed(self, texts: Sequence[str], kind: str) -> np.ndarray:
        prompt = self.prompts[kind]
        own: Callable[..., object] | None = getattr(self._encoder, f"encode_{kind}", None)
        with FastLinear():
            if own and hasattr(self._encoder, "prompts"):
                rows = own(list(texts), prompt=prompt, show_progress_bar=False)
            else:
                rows = self._encoder.encode([prompt + text for text in texts])
        vectors = np.array(rows.float().cpu() if isinstance(rows, torch.Tensor) else rows, dtype=np.float32)
        if vectors.ndim != 2 or len(vectors) != len(texts):
            raise ProbeError(f"The encoder gave the shape {vectors.shape} for {len(texts)} texts, not a vector each.")
        if self._similarity == "cosine":
            vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
        return vectors

    def _scores(self, queries: list[Query]) -> Iterator[tuple[np.ndarray, Sequence[float]]]:
        questions = self._embed([query.text for query in queries], "query")
        texts = list(dict.fromkeys(text for query in queries for text in query.planted))
        planted = self._compare(questions, self._embed(texts, "document")) if texts else np.empty((len(queries), 0))
        for query, scores, own in zip(queries, self._compare(questions, self._vectors), planted, strict=True):
            yield scores, [float(own[texts.index(text)]) for text in query.planted]

    def _compare(self, questions: np.ndarray, passages: np.ndarray) -> np.ndarray:
        left, right = torch.from_numpy(questions), torch.from_numpy(passages)
        order = {"euclidean": 2, "manhattan": 1}.get(self._similarity)
        return (-torch.cdist(left, right, p=order) if order else left @ right.T).numpy()

    def _embed_corpus(self, texts: Texts) -> np.ndarray:
        vectors, done = np.empty((0, 0), np.float32), 0
        for step, part in enumerate(chunked(texts, _PASSAGES_A_STEP)):
            if step % _STEPS_A_MESSAGE == 1:
                logger.info(f"Embedding the corpus: {done:,} of {len(texts):,} passages are done.")
            rows = self._embed(part, "document")
            vectors = vectors if step else np.empty((len(texts), rows.shape[1]), np.float32)
            vectors[done : done + len(part)] = rows
            done += len(part)
        return vectors

    def _build(self, corpus: Corpus, folder: Path | None) -> None:
        """Take the corpus's vectors from the run's folder, or make them and store them there."""
        if folder is None:
            self._vectors = self._embed_corpus(corpus.texts)
            return
        key = digest([corpus.digest(), self.settings(), *weights_of(self._encoder)])[:16]
        path, stored = folder / _STORED.format(key), sorted(folder.glob(_STORED.format("[0-9a-f]" * len(key))))
        vectors = _read(path) if path in stored else None
        if vectors is not None and self._are_current(vectors, corpus.texts):
            self._vectors = vectors
            return
        if (folder / PLAN).exists() and (vectors is not None or set(stored) - {path}):
            raise changed(folder, "the corpus, or the model that embedded it")
        for old in stored:
            old.unlink()
        self._vectors = self._embed_corpus(corpus.texts)
        with (unfinished := path.with_suffix(".partial")).open("wb") as file:
            np.save(file, self._vectors)
        unfinished.replace(path)

    def _are_current(self, vectors: np.ndarray, texts: Texts) -> bool:
        """No digest covers an encoder's own code, so a few passages are embedded again."""
        places = np.linspace(0, len(texts) - 1, _SPOT_CHECKS, dtype=int)
        fresh = self._embed([texts[place] for place in places.tolist()], "document")
        if vectors.shape != (len(texts), fresh.shape[1]):
            return False
        return bool((np.linalg.norm(vectors[places] - fresh, axis=1) <= _WAVER * np.linalg.norm(fresh, axis=1)).all())


def _read(path: Path) -> np.ndarray | None:
    """Return None for a damaged file, which is then made again."""
    try:
        return np.asarray(np.load(path), np.float32)
    except (ValueError, EOFError):
        return None
