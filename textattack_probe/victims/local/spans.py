"""Readers that score each token as an answer's first and last, and the base class for a user's own."""

import math
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import torch

from textattack_probe.errors import ProbeError
from textattack_probe.utils.notices import notice
from textattack_probe.utils.validation import check_count
from textattack_probe.victims.local.network import evaluating
from textattack_probe.victims.reader import Prediction, Reader, plain_pairs

_SPANS_KEPT = 20
# By how much a probability may differ between a batch and a single pair, in full and in half precision.
_ROUNDING, _HALF_ROUNDING = 1e-3, 0.05


@dataclass(frozen=True, slots=True)
class SpanLogits:
    """What a `SpanReader` makes of one passage. An answer's score is its first token's start plus its last one's end.

    Attributes:
        offsets: Each token's first character in the passage, and the one after its last.
        starts: A tensor with a logit or a log-probability for each token, and none for padding or the question.
        ends: The same, for the answer's last token.
        no_answer: The score of giving no answer, for a reader that may decline.
    """

    offsets: Sequence[tuple[int, int]]
    starts: torch.Tensor
    ends: torch.Tensor
    no_answer: float | None = None


class SpanReader(Reader):
    """The base class for a PyTorch reader of your own. Write `span_logits`, and searches follow its expected F1.

    The method gets a batch of `(question, context)` pairs and returns a `SpanLogits` for each. It runs without dropout
    and gradients, and the model stays on its device. If padding changes the scores, it gets one pair at a time.

    Args:
        model: The network. Its weights identify it in a stored run.
        max_answer_tokens: The longest answer.
        batch_size: The most pairs in one call.

    Example:
        import re
        import torch


        class LongestWord(SpanReader):
            def span_logits(self, pairs):
                for question, context in pairs:
                    offsets = [word.span() for word in re.finditer(r"[^ .]+", context)]
                    logits = self.model(torch.tensor([float(end - start) for start, end in offsets]))
                    yield SpanLogits(offsets, logits, logits)


        print(LongestWord(torch.nn.Identity())([("Where did Ada go?", "Ada went to Lisbon.")])[0].answer)
    """

    model: torch.nn.Module

    def __init__(self, model: torch.nn.Module, *, max_answer_tokens: int = 30, batch_size: int = 32) -> None:
        if not isinstance(model, torch.nn.Module):
            raise ProbeError(f"A SpanReader needs a torch.nn.Module as its model, not {type(model).__name__}.")
        check_count("max_answer_tokens", max_answer_tokens)
        check_count("batch_size", batch_size)
        super().__init__(model)
        self.max_answer_tokens, self.batch_size = max_answer_tokens, batch_size
        self._padding_compared = [-1, -1]  # the most so far, in characters, of a question and of a passage

    @abstractmethod
    def span_logits(self, pairs: Sequence[tuple[str, str]]) -> Iterable[SpanLogits]:
        """Return the logits of each pair's passage, in the order of the pairs."""

    def __call__(self, text_input_list: Sequence[tuple[str, str]]) -> list[Prediction]:
        pairs = plain_pairs(text_input_list)
        waiting = sorted(dict.fromkeys(pairs), key=lambda pair: len(pair[1]))
        predictions = {}
        with self.meter.running(len(pairs)), evaluating(self.model):
            while waiting:
                batch = waiting[: self.batch_size]
                logits = self._read(batch)
                if len(batch) > 1 and self._depends_on_the_batch(batch, logits):
                    notice(f"{type(self).__name__} gives other scores in a batch, so it gets one pair at a time.")
                    self.batch_size = 1
                    continue
                for pair, own in zip(batch, logits, strict=True):
                    predictions[pair] = likeliest_answers(pair[1], [own], self.max_answer_tokens)
                del waiting[: len(batch)]
        return [predictions[pair] for pair in pairs]

    def _read(self, pairs: list[tuple[str, str]]) -> list[SpanLogits]:
        returned = self.span_logits(pairs)
        logits = list(returned) if isinstance(returned, Iterable) else []
        method = f"{type(self).__name__}.span_logits"
        if len(logits) != len(pairs) or not all(isinstance(own, SpanLogits) for own in logits):
            raise ProbeError(f"{method} must return one SpanLogits for each pair that it is given.")
        return [_checked(own, context, method) for own, (_, context) in zip(logits, pairs, strict=True)]

    def _depends_on_the_batch(self, batch: list[tuple[str, str]], logits: list[SpanLogits]) -> bool:
        """Read the shortest question and the shortest passage alone, whenever one has more padding than before.

        These passes are not counted, or an example's cost would depend on its place in the run.
        """
        for column, compared in enumerate(self._padding_compared):
            lengths = [len(pair[column]) for pair in batch]
            if (padding := max(lengths) - min(lengths)) > compared:
                shortest = lengths.index(min(lengths))
                if not _agree(logits[shortest], *self._read([batch[shortest]])):
                    return True
                self._padding_compared[column] = padding
        return False


def _checked(logits: SpanLogits, context: str, method: str) -> SpanLogits:
    """Return the logits on the CPU, or say why they cannot be those of this passage's tokens."""
    offsets = [(int(start), int(end)) for start, end in logits.offsets]
    starts, ends = (torch.as_tensor(side).cpu() for side in (logits.starts, logits.ends))
    if not starts.shape == ends.shape == (len(offsets),):
        raise ProbeError(
            f"{method} gave {len(offsets)} offsets, and logits of the shapes {tuple(starts.shape)} and "
            f"{tuple(ends.shape)}. Give one of each for every token of the passage, without padding or the question."
        )
    previous = 0
    for start, end in offsets:
        if not previous <= start <= end <= len(context) or end == 0:
            raise ProbeError(
                f"{method} gave the offsets {(start, end)} for a passage of {len(context)} characters. They must "
                "point into the passage, in order. Leave out the question and the special tokens."
            )
        previous = start
    return SpanLogits(offsets, starts, ends, None if logits.no_answer is None else float(logits.no_answer))


def _agree(one: SpanLogits, other: SpanLogits) -> bool:
    def probabilities(logits: SpanLogits) -> torch.Tensor:
        starts, ends = logits.starts.float(), logits.ends.float()
        declining = torch.tensor([logits.no_answer or 0.0]) - starts.logsumexp(0) - ends.logsumexp(0)
        return torch.cat([starts.softmax(0), ends.softmax(0), declining.sigmoid() * (logits.no_answer is not None)])

    tolerance = _HALF_ROUNDING if one.starts.element_size() == 2 else _ROUNDING
    return one.offsets == other.offsets and probabilities(one).allclose(probabilities(other), 0, tolerance, True)


def likeliest_answers(context: str, windows: Sequence[SpanLogits], max_answer_tokens: int) -> Prediction:
    """Return the distribution over the best spans. A span that two windows share has the higher of its scores."""
    scores: dict[tuple[int, int], float] = {}
    start_scores: list[tuple[int, float]] = []
    best_ends: list[int] = []
    for window in (window for window in windows if window.offsets):
        offsets, sums = window.offsets, _span_scores(window, max_answer_tokens)
        top = sums.flatten().topk(min(_SPANS_KEPT, sums.numel()))
        for index, score in zip(top.indices.tolist(), top.values.tolist(), strict=True):
            first, more = divmod(index, sums.shape[1])
            if first + more < len(offsets):
                span = offsets[first][0], offsets[first + more][1]
                scores[span] = max(score, scores.get(span, score))
        best = sums.max(1)
        start_scores += zip((start for start, _ in offsets), best.values.tolist(), strict=True)
        best_ends += [offsets[min(at + more, len(offsets) - 1)][1] for at, more in enumerate(best.indices.tolist())]
    declines = [window.no_answer for window in windows if window.no_answer is not None]
    if declines or not start_scores:
        # A window without the answer rightly declines, so the passage is declined only as far as every window is.
        scores[0, 0] = min(declines, default=0.0)
    spans = sorted((span for span in scores if scores[span] != -math.inf), key=lambda span: -scores[span])[:_SPANS_KEPT]
    total = float(torch.tensor([scores[span] for span in spans], dtype=torch.float64).logsumexp(0))
    if not math.isfinite(total):
        raise ProbeError("The model's scores are not all numbers. If it runs in half precision, try float32.")
    return Prediction(
        tuple((context[a:b].strip(), math.exp(scores[a, b] - total)) for a, b in spans),
        tuple(spans),
        tuple((start, math.exp(min(score - total, 0))) for start, score in start_scores),
        tuple(best_ends),
        total,
    )


def _span_scores(window: SpanLogits, max_answer_tokens: int) -> torch.Tensor:
    """Return the scores by a span's first token and by how many more it has."""
    longest = min(max_answer_tokens, len(window.offsets))
    ends = torch.nn.functional.pad(window.ends.float(), (0, longest - 1), value=-math.inf)
    return window.starts.float()[:, None] + ends.unfold(0, longest, 1)
