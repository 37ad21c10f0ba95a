"""Importance read from inside the network. It costs passes but no queries."""

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TypeGuard

import torch
from more_itertools import chunked

from textattack_probe.text.spans import Span
from textattack_probe.victims.classifier import Classifier, Objective

_INTEGRATION_STEPS = 8
_STEPS_A_BATCH = 2

_Scores = tuple[list[Span | None], torch.Tensor]


def _attention(victim: Classifier, columns: Mapping[str, str], _: Objective) -> _Scores:
    """What the classified token attends to, averaged over layers and heads."""
    trace = victim.trace(columns)
    return trace.tokens, trace.attention[:, trace.classified].mean(0)


def _rollout(victim: Classifier, columns: Mapping[str, str], _: Objective) -> _Scores:
    """Attention multiplied through the layers, with the residual stream as half (Abnar and Zuidema, 2020)."""
    trace = victim.trace(columns)
    flow = torch.zeros(len(trace.tokens))
    flow[trace.classified] = 1
    for layer in trace.attention.flip(0):
        flow = (flow + flow @ layer) / 2
    return trace.tokens, flow


def _attention_gradient(victim: Classifier, columns: Mapping[str, str], margin: Objective) -> _Scores:
    """Attention times the margin's gradient, with its sign: a word that argues for another class comes last."""
    trace = victim.trace(columns, margin)
    return trace.tokens, trace.attention_times_gradient


def _integrated_gradients(victim: Classifier, columns: Mapping[str, str], margin: Objective) -> _Scores:
    """The margin's gradient along the line from zero embeddings, by the midpoint rule (Sundararajan et al., 2017)."""
    scales = [(step + 0.5) / _INTEGRATION_STEPS for step in range(_INTEGRATION_STEPS)]
    traces = [victim.trace(columns, margin, batch) for batch in chunked(scales, _STEPS_A_BATCH)]
    gradient = torch.stack([trace.embedding_gradient for trace in traces]).mean(0)
    return traces[0].tokens, (gradient * traces[0].embeddings).sum(-1)


WHITE_BOX: dict[str, Callable[[Classifier, Mapping[str, str], Objective], _Scores]] = {
    "attention-gradient": _attention_gradient,
    "attention": _attention,
    "rollout": _rollout,
    "integrated-gradients": _integrated_gradients,
}


def is_white_box(victim: object) -> TypeGuard[Classifier]:
    return isinstance(victim, Classifier) and victim.white_box


def word_importance(
    ranking: str,
    victim: Classifier,
    columns: Mapping[str, str],
    words: Sequence[Span],
    label: int | list[int],
    target: int | None = None,
) -> list[float]:
    """One score for each of `words`, which are in reading order."""
    tokens, scores = WHITE_BOX[ranking](victim, columns, margin_of(label, target))
    return by_word(columns, words, tokens, scores)


def margin_of(label: int | list[int], target: int | None) -> Objective:
    """What an attack has to bring below zero: the label's lead over the other classes, or theirs over the target.

    For a list of labels it is the distance to the threshold: the target's, or else that of the label nearest to it.
    """
    if isinstance(label, list):
        return partial(_distance_to_change, label, target)

    def margin(logits: torch.Tensor) -> torch.Tensor:
        anchor = label if target is None else target
        others = torch.cat([logits[:, :anchor], logits[:, anchor + 1 :]], dim=1)
        lead = logits[:, anchor] - others.amax(1)
        return lead if target is None else -lead

    return margin


def _distance_to_change(labels: list[int], target: int | None, logits: torch.Tensor) -> torch.Tensor:
    distances = logits * logits.new_tensor([1 if number in labels else -1 for number in range(logits.shape[1])])
    return distances.amin(1) if target is None else distances[:, target]


def by_word(
    columns: Mapping[str, str], words: Sequence[Span], tokens: Sequence[Span | None], scores: torch.Tensor
) -> list[float]:
    """For each word, the sum of the scores of the tokens that overlap it."""
    order = {column: rank for rank, column in enumerate(columns)}
    ends = [(order[word.column], word.end) for word in words]
    totals = [0.0] * len(words)
    for token, score in zip(tokens, scores.tolist(), strict=True):
        if token is None:
            continue
        index = bisect_right(ends, (order[token.column], token.start))
        while index < len(words) and words[index].column == token.column and words[index].start < token.end:
            totals[index] += score
            index += 1
    return totals
