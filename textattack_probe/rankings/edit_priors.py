"""Guesses at which character edits hurt most, from the gradients at a text and at its closest attempts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import torch
from rapidfuzz.distance import Postfix, Prefix

from textattack_probe.rankings.white_box import by_word
from textattack_probe.text.spans import Edit, Span
from textattack_probe.victims.classifier import Classifier, Objective, Trace

# A confident model's gradient says little. With the embeddings scaled down it is less sure, and says more.
_SCALE, _ATTEMPT_SCALE = 0.45, 0.7
_REACH = 40
# Fitted on all single typos of the hardest rows of benchmarks/exact/sst2-fit.csv, with embeddings of this length.
_LENGTH = 1.2
_ATTENTION, _NORM, _SUPPORT, _LOCAL, _A_BROKEN_TOKEN, _REMOVES = 0.8, 3.5, 5.2, 0.7, 0.7, -0.6
_A_TOKEN, _PULL, _STRONGEST_PULL, _FIRST_PULL = -0.3, 2.7, 10.0, 10.0


@dataclass(frozen=True, slots=True)
class Guess:
    """An edit with its promise. Edits with the same `slot` break the same tokens, and so tend to act alike."""

    edit: Edit
    slot: int
    promise: float
    added: tuple[int, ...] = ()  # the tokens that it makes
    pull: float = 0.0  # their part of the promise


class GradientPrior:
    """Favours edits that break the tokens which support the answer, into few tokens that pull against it."""

    def __init__(self, victim: Classifier, columns: Mapping[str, str], margin: Objective) -> None:
        self.victim, self.columns, self.margin = victim, columns, margin
        trace = victim.trace(columns, margin, (_SCALE,))
        self.tokens, gradient = trace.tokens, _text_gradient(trace)
        attention = trace.attention_times_gradient * gradient.any(1)
        lengths = trace.embeddings[gradient.any(1)].norm(dim=1)
        self.unit = _LENGTH / max(float(lengths.mean()), 1e-30) if len(lengths) else 1.0
        self.gradient = gradient / gradient.norm(dim=1).max().clamp(min=1e-30)
        self.attention = attention / attention.abs().max().clamp(min=1e-30)
        self.support = self.unit * (self.gradient * trace.embeddings).sum(1)
        self.direction = _direction(trace)
        self._seen: set[tuple[int, int, tuple[int, ...]]] = set()

    def order(self, regions: Sequence[Span]) -> list[Span]:
        """The regions that the model can see, the most promising first."""
        weights = _ATTENTION * self.attention + _NORM * self.gradient.norm(dim=1) + _SUPPORT * self.support
        scores = by_word(self.columns, regions, self.tokens, weights)
        return [region for score, region in sorted(zip(scores, regions, strict=True), key=lambda p: -p[0]) if score]

    def guesses(self, region: Span, edits: Sequence[Edit]) -> list[Guess]:
        """One guess for each set of a region's edits that tokenize alike, and like no earlier edit."""
        text = self.columns[region.column]
        start = max(text.rfind(" ", 0, region.start), region.start - _REACH, 0)
        space = text.find(" ", region.end + 1)
        end = min(len(text) if space < 0 else space, region.end + _REACH)
        pieces = [text[start : edit.start] + edit.replacement + text[edit.end : end] for edit in edits]
        old, *edited = self.victim.token_ids([text[start:end], *pieces])
        in_column = ((n, token) for n, token in enumerate(self.tokens) if token and token.column == region.column)
        first = next((n for n, token in in_column if token.end > start), 0)
        last = len(self.tokens) - 1
        slots: dict[tuple[int, int], dict[Edit, list[int]]] = {}
        for edit, new in zip(edits, edited, strict=True):
            head = Prefix.similarity(old, new)
            tail = Postfix.similarity(old[head:], new[head:])
            slot, added = (min(first + head, last), min(first + len(old) - tail, last)), new[head : len(new) - tail]
            if new != old and (key := (*slot, tuple(added))) not in self._seen:
                self._seen.add(key)
                slots.setdefault(slot, {})[edit] = added
        return self.revised([guess for slot, own in slots.items() for guess in self._for_slot(*slot, own)])

    def learn_from(self, attempt: Mapping[str, str]) -> None:
        """Add an attempt's gradient. Nearer to a wrong answer, it tells better which tokens pull towards it."""
        self.direction = (self.direction + _direction(self.victim.trace(attempt, self.margin, (_ATTEMPT_SCALE,)))) / 2

    def revised(self, guesses: Sequence[Guess]) -> list[Guess]:
        """The guesses, with the pull that their tokens have by all the gradients so far."""
        pulls = self._against(self.direction, {token for guess in guesses for token in guess.added})
        revised = []
        for guess in guesses:
            own = [pulls[token] for token in guess.added] or [0.0]
            pull = _PULL * sum(own) + _STRONGEST_PULL * max(own) + _FIRST_PULL * own[0]
            revised.append(Guess(guess.edit, guess.slot, guess.promise - guess.pull + pull, guess.added, pull))
        return revised

    def _for_slot(self, start: int, end: int, additions: Mapping[Edit, list[int]]) -> list[Guess]:
        local = self.gradient[start : max(end, start + 1)]
        pushes = self._against(local.mean(0), {token for added in additions.values() for token in added})
        broken = (_ATTENTION * self.attention + _SUPPORT * self.support + _A_BROKEN_TOKEN)[start:end].sum()
        base = float(broken + (_REMOVES + _NORM * local.norm(dim=1).mean()) * (end > start))
        return [
            Guess(edit, hash((start, end)), base + sum(_LOCAL * pushes[one] + _A_TOKEN for one in added), tuple(added))
            for edit, added in additions.items()
        ]

    def _against(self, gradient: torch.Tensor, tokens: set[int]) -> dict[int, float]:
        ids = sorted(tokens)
        return dict(zip(ids, (self.victim.embed(ids) @ (-self.unit * gradient)).tolist(), strict=True))


def _text_gradient(trace: Trace) -> torch.Tensor:
    return trace.embedding_gradient * torch.tensor([token is not None for token in trace.tokens])[:, None]


def _direction(trace: Trace) -> torch.Tensor:
    return torch.nn.functional.normalize(_text_gradient(trace).sum(0), dim=0)
