"""How alike two sentences are, and whether one follows from the other."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch

from textattack_probe.errors import ProbeError
from textattack_probe.models.helpers import encode, load_encoder, load_helper
from textattack_probe.models.kernels import FastLinear
from textattack_probe.text.labels import match_label

_BATCH = 64


class SentenceEncoder:
    """Any sentence-transformers model."""

    def __init__(self, name: str) -> None:
        self.name = name
        load_encoder(name)

    def vectors(self, texts: list[str]) -> np.ndarray:
        """One row of length 1 for each text."""
        with FastLinear():
            rows: np.ndarray = load_encoder(self.name).encode(texts, normalize_embeddings=True, show_progress_bar=False)
        return rows

    def similarities(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """The cosine of each pair. A text that occurs in several pairs is encoded once."""
        texts = list(dict.fromkeys(text for pair in pairs for text in pair))
        if not texts:
            return []
        vectors = dict(zip(texts, self.vectors(texts), strict=True))
        return [float(vectors[first] @ vectors[second]) for first, second in pairs]


@dataclass(frozen=True, slots=True)
class Inference:
    """The probabilities that a premise entails and contradicts a hypothesis."""

    entailment: float
    contradiction: float


class EntailmentModel:
    """Any natural-language-inference classifier whose classes are named."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._load = partial(load_helper, "AutoModelForSequenceClassification", name, "entailment model")
        config = self._load()[0].config
        classes = [config.id2label[index] for index in range(config.num_labels)]
        self._classes = [match_label(wanted, classes) for wanted in ("entailment", "contradiction")]
        if None in self._classes:
            raise ProbeError(f"{name!r} is not an entailment model: its classes are {', '.join(classes)}.")

    def judge(self, pairs: Sequence[tuple[str, str]]) -> list[Inference]:
        """One verdict for each (premise, hypothesis)."""
        model, tokenizer = self._load()
        verdicts = []
        for start in range(0, len(pairs), _BATCH):
            premises, hypotheses = zip(*pairs[start : start + _BATCH], strict=True)
            with torch.inference_mode(), FastLinear():
                logits = model(**encode(model, tokenizer, list(premises), list(hypotheses))).logits
            verdicts += [Inference(*row) for row in logits.softmax(-1)[:, self._classes].tolist()]
        return verdicts
