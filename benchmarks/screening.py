"""Whether a cheaper copy of the victim could screen candidates: its speed, and how often it misleads.

    python benchmarks/screening.py DATA

Each copy scores batches of eight typos of one word, as `probe-char` asks for them.
"""

import time
from collections.abc import Iterator
from contextlib import nullcontext
from typing import Any
from unittest import mock

import torch
from harness import CLASSIFIER, parse_arguments, print_table

from textattack_probe import load_dataset, load_victim
from textattack_probe.models import kernels
from textattack_probe.text.attacked import new_text
from textattack_probe.transformations import Typos
from textattack_probe.victims import TransformerClassifier
from textattack_probe.victims.local.screening import screening_copy


def variants(victim: Any) -> Iterator[tuple[str, Any, Any]]:
    yield "as we run it", victim, nullcontext()
    whole = mock.patch("textattack_probe.victims.local.network._first_token_only", nullcontext)
    yield "last layer for every token", victim, whole
    yield (
        "the other kernels: " + ("MKL" if kernels._onednn_pays() else "oneDNN"),
        victim,
        mock.patch.object(kernels, "_onednn_pays", return_value=not kernels._onednn_pays()),
    )
    quantised = torch.ao.quantization.quantize_dynamic(victim.model, {torch.nn.Linear})
    with mock.patch("textattack_probe.victims.local.transformer.check_classifier_head"):
        int8 = TransformerClassifier(quantised, victim.tokenizer)
    yield "int8", int8, nullcontext()
    if kernels.has_bfloat16(victim.model.device):
        yield "bf16", screening_copy(victim), nullcontext()


def lines(batches: list[list[str]]) -> Iterator[list[object]]:
    """The variants take turns on each batch, so that a machine's changing speed hits them alike."""
    every = list(variants(load_victim(CLASSIFIER)))
    margins: list[list[torch.Tensor]] = [[] for _ in every]
    seconds = [0.0] * len(every)
    for batch in batches:
        for number, (_, victim, setting) in enumerate(every):
            with setting:
                started = time.perf_counter()
                margins[number].append(victim(batch).log().diff()[:, 0])
                seconds[number] += time.perf_counter() - started
    exact = torch.stack(margins[0])
    for (name, *_), own, spent in zip(every, map(torch.stack, margins), seconds, strict=True):
        agree = (own * exact[:, :1].sign()).argmin(1).eq((exact * exact[:, :1].sign()).argmin(1)).float().mean()
        yield [name, f"{seconds[0] / spent:.2f}", f"{(own - exact).abs().mean():.3f}", f"{agree:.0%}"]


if __name__ == "__main__":
    texts = [
        new_text({"text": e.texts[0]})
        for e in load_dataset(parse_arguments(__doc__, [], "").data / "sst2/dev.tsv").examples[:20]
    ]
    longest = [max(range(text.num_words), key=lambda n: len(text.words[n])) for text in texts]
    typos = [Typos(max_candidates=8)(text, indices_to_modify=[n]) for text, n in zip(texts, longest, strict=True)]
    header = ["Network", "Speed", "Mean error in the margin", "Picks the same worst typo"]
    print_table(header, lines([[typo.text for typo in own] for own in typos if len(own) == 8]))
