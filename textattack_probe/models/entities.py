"""Whether a name is a person's, a place's or an organisation's."""

from collections import Counter
from functools import partial

import torch

from textattack_probe.models.helpers import load_helper
from textattack_probe.models.kernels import FastLinear


class EntityTagger:
    """Any token classifier with CoNLL's classes: PER, LOC, ORG and MISC."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._load = partial(load_helper, "AutoModelForTokenClassification", name, "named-entity tagger")
        self._load()

    def kinds(self, text: str, spans: list[tuple[int, int]]) -> list[str]:
        """The class of most of the tokens in each span, or `O` if that is none."""
        model, tokenizer = self._load()
        batch = tokenizer(text, truncation=True, return_offsets_mapping=True, return_tensors="pt")
        offsets = batch.pop("offset_mapping")[0].tolist()
        with torch.inference_mode(), FastLinear():
            classes = model(**batch.to(model.device)).logits[0].argmax(-1).tolist()
        tokens = [(a, b, model.config.id2label[c].split("-")[-1]) for (a, b), c in zip(offsets, classes, strict=True)]
        votes = [Counter(kind for a, b, kind in tokens if a < end and b > start) for start, end in spans]
        return [max(vote, key=lambda kind: (vote[kind], kind != "O"), default="O") for vote in votes]
