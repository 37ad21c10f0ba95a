"""The part that you would write for a network of your own: a `SpanReader`."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import torch

from textattack_probe.victims import SpanLogits, SpanReader

from .networks import NETWORKS
from .words import WORD, Vocabulary, padded

CHECKPOINT = "checkpoint.pt"


class PaperReader(SpanReader):
    def __init__(self, network: torch.nn.Module, vocabulary: Vocabulary) -> None:
        super().__init__(network, max_answer_tokens=15)
        self.vocabulary = vocabulary

    def span_logits(self, pairs: Sequence[tuple[str, str]]) -> Iterator[SpanLogits]:
        questions = padded([self.vocabulary.encode(question) for question, _ in pairs])
        passages = padded([self.vocabulary.encode(context) for _, context in pairs])
        for (_, context), starts, ends in zip(pairs, *self.model(questions, passages), strict=True):
            offsets = [word.span() for word in WORD.finditer(context)]
            yield SpanLogits(offsets, starts[: len(offsets)], ends[: len(offsets)])


def load(folder: Path) -> PaperReader:
    """Open what `train.py` wrote. It needs nothing from the hub."""
    saved = torch.load(folder / CHECKPOINT, weights_only=True)
    settings, weights = saved["settings"], saved["network"]
    network = NETWORKS[settings["network"]](weights["words.table"][1:], settings["hidden"], settings["dropout"])
    network.load_state_dict(weights)
    return PaperReader(network, Vocabulary(saved["tokenizer"]))
