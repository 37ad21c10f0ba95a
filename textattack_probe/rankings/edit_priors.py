"""A first guess at which character edits hurt most, from one gradient."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import torch
from rapidfuzz.distance import Postfix, Prefix

from textattack_probe.rankings.white_box import by_word
from textattack_probe.text.spans import Edit, Span
from textattack_probe.victims.classifier import Classifier, Objective

# A confident model's gradient says little. With the embeddings scaled down it is less sure, and says more.
_SCALE = 0.6
_REACH = 40
# Fitted on all single edits of SST-2's development rows 400 to 540, which no benchmark of this search uses.
_ATTENTION, _NORM, _SUPPORT, _LOCAL, _PULL, _STRONGEST_PULL = 1.4, 2.6, 7.0, 3.0, 2.6, 8.0
_A_TOKEN, _REMOVES, _ONE_TOKEN = -0.45, 1.4, 1.0


@dataclass(frozen=True, slots=True)
class Guess:
    """An edit with its promise. Edits with the same `slot` break the same tokens, and so tend to act alike."""

    edit: Edit
    slot: int
    promise: float


class GradientPrior:
    """Favours edits that break the tokens which support the answer, into few tokens that pull against it."""

    def __init__(self, victim: Classifier, columns: Mapping[str, str], margin: Objective) -> None:
        self.victim, self.columns = victim, columns
        trace = victim.trace(columns, margin, (_SCALE,))
        self.tokens = trace.tokens
        gradient = trace.embedding_gradient * torch.tensor([token is not None for token in trace.tokens])[:, None]
        attention = trace.attention_times_gradient * gradient.any(1)
        self.gradient = gradient / gradient.norm(dim=1).max().clamp(min=1e-30)
        self.attention = attention / attention.abs().max().clamp(min=1e-30)
        self.support = (self.gradient * trace.embeddings).sum(1)
        self.direction = torch.nn.functional.normalize(self.gradient.sum(0), dim=0)
        self._seen: set[tuple[int, int, tuple[int, ...]]] = set()

    def order(self, regions: Sequence[Span]) -> list[Span]:
        """The regions that the model can see, the most promising first."""
        weights = _ATTENTION * self.attention + _NORM * self.gradient.norm(dim=1) + _SUPPORT * self.support
        scores = by_word(self.columns, regions, self.tokens, weights)
        return [region for score, region in sorted(zip(scores, regions, strict=True), key=lambda p: -p[0]) if score]

    def guesses(self, region: Span, edits: Sequence[Edit]) -> list[Guess]:
        """One for each set of a region's edits that tokenize alike, and like no earlier edit."""
        text = self.columns[region.column]
        start = max(text.rfind(" ", 0, region.start), region.start - _REACH, 0)
        end = min(text.find(" ", region.end + 1) % (len(text) + 1), region.end + _REACH)
        pieces = [text[start : edit.start] + edit.replacement + text[edit.end : end] for edit in edits]
        old, *edited = self.victim.token_ids([text[start:end], *pieces])
        inside = (
            n for n, token in enumerate(self.tokens) if token and token.column == region.column and token.end > start
        )
        first, last = next(inside, 0), len(self.tokens) - 1
        slots: dict[tuple[int, int], dict[Edit, list[int]]] = {}
        for edit, new in zip(edits, edited, strict=True):
            head = Prefix.similarity(old, new)
            tail = Postfix.similarity(old[head:], new[head:])
            slot, added = (min(first + head, last), min(first + len(old) - tail, last)), new[head : len(new) - tail]
            if new != old and (key := (*slot, tuple(added))) not in self._seen:
                self._seen.add(key)
                slots.setdefault(slot, {})[edit] = added
        return [
            Guess(edit, hash(slot), promise)
            for slot, own in slots.items()
            for edit, promise in zip(own, self._promises(*slot, list(own.values())), strict=True)
        ]

    def _promises(self, start: int, end: int, additions: list[list[int]]) -> list[float]:
        ids = sorted({token for added in additions for token in added})
        local = self.gradient[start : max(end, start + 1)]
        products = self.victim.embed(ids) @ -torch.stack([local.mean(0), self.direction]).T
        pushes, pulls = (dict(zip(ids, column, strict=True)) for column in products.T.tolist())
        broken = _ATTENTION * self.attention[start:end].sum() + (_SUPPORT + _LOCAL) * self.support[start:end].sum()
        base = float(broken + (_REMOVES + _NORM * local.norm(dim=1).mean()) * (end > start))
        return [
            base
            + sum(_LOCAL * pushes[token] + _PULL * pulls[token] + _A_TOKEN for token in added)
            + _STRONGEST_PULL * max((pulls[token] for token in added), default=0)
            + _ONE_TOKEN * (len(added) == 1)
            for added in additions
        ]
