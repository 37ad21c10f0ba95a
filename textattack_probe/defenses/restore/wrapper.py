"""A classifier that reads a text as it was before an attacker touched it."""

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import torch

from textattack_probe.defenses.calibration import allowed_by_chance
from textattack_probe.defenses.restore.lexicon import Lexicon
from textattack_probe.defenses.restore.restorer import Restorer
from textattack_probe.defenses.spelling.correcting import CorrectingDefense
from textattack_probe.defenses.spelling.corrections import Correction, rewrite
from textattack_probe.errors import ProbeError
from textattack_probe.victims.base import ModelInput

# Gaps are logarithms to base 10 of how much less likely a reading is than the likeliest.
_AVERAGED_GAP, _MOST_AVERAGED = 1.5, 4
_WIDEST_GAP, _MOST_COMPARED = 4.0, 10
_SHARPNESS = 0.5
_TINY = 1e-300


@dataclass(frozen=True, slots=True)
class _Weighed:
    """An input's readings, the likeliest first, with each rival's gap and doubtful word."""

    inputs: tuple[ModelInput, ...]
    gaps: tuple[float, ...]
    doubts: tuple[tuple[int, int], ...]


class RestoreDefense(CorrectingDefense):
    """Undoes disguises and typos, and averages the model's logits over the plausible readings of doubtful words.

    Args:
        model_wrapper: object classifier.
        texts: The training texts, whose words and word pairs join wordfreq's list.
        language: The texts' language.
        masked_lm: A masked language model's hub name or folder, to judge doubtful words by their context.
        abstain_within: Abstain if a reading that is at most this many powers of ten less likely gets another answer.

    Example:
        defense = RestoreDefense(load_victim("my-model"), ["a warm film", "a cold film"])
        assert defense.correct("a t3rrible, w0eful fi lm") == "a terrible, woeful film"
    """

    narrows_inputs = True

    def __init__(
        self,
        model_wrapper: object,
        texts: Iterable[str] | Lexicon = (),
        *,
        language: str = "en",
        masked_lm: str | None = None,
        abstain_within: float | None = None,
    ) -> None:
        super().__init__(model_wrapper)
        if isinstance(texts, str):
            raise ProbeError("texts must be a list of training texts, not one text.")
        if abstain_within is not None:
            if not math.isfinite(abstain_within):
                raise ProbeError(f"abstain_within must be a finite number, not {abstain_within}.")
            self._add_abstain_class("--abstain")
        self.abstain_within, self.is_calibrated = abstain_within, abstain_within is not None
        self.restorer = Restorer(texts if isinstance(texts, Lexicon) else Lexicon.of(texts, language), masked_lm)

    def calibrated(self, clean: Sequence[ModelInput], max_abstention: float) -> Self:
        """A copy that compares as many readings as it can while, with 90% confidence, it declines at most that share
        of such texts. Neither the lexicon nor the model should have seen `clean`.
        """
        widest = self._abstaining_within(_WIDEST_GAP)
        weighed = [widest._weighed(text) for text in clean]
        gaps = sorted(map(widest._nearest_dissent, weighed, widest._rows(weighed)))
        first_to_pass = gaps[allowed_by_chance(len(gaps), max_abstention)]
        return self._abstaining_within(min(first_to_pass - 1e-6, _WIDEST_GAP))

    def _abstaining_within(self, gap: float) -> Self:
        return type(self)(self.inner, self.restorer.lexicon, masked_lm=self.restorer.masked_lm, abstain_within=gap)

    def corrections(self, text: str) -> list[Correction]:
        return self.restorer.corrections(text)

    def token_ids(self, texts: Sequence[str]) -> list[list[int]]:
        """A search asks for scraps of text, which give the language model nothing to go by."""
        quicker = self.restorer.without_model()
        return self.inner.token_ids([rewrite(text, quicker.corrections(text)) for text in texts])

    def __call__(self, text_input_list: Sequence[ModelInput]) -> torch.Tensor:
        weighed = [self._weighed(text) for text in text_input_list]
        if not weighed:
            return self._scores([])
        rows = self._rows(weighed)
        scores = torch.stack(list(map(self._averaged, weighed, rows)))
        if self.abstain_within is None:
            return scores
        gaps = map(self._nearest_dissent, weighed, rows)
        return self._declining(scores, [gap <= self.abstain_within for gap in gaps])

    def _weighed(self, example: ModelInput) -> _Weighed:
        texts = [example] if isinstance(example, str) else list(example)
        limits = (_AVERAGED_GAP, _MOST_AVERAGED)
        if self.abstain_within is not None:
            limits = (max(self.abstain_within, _AVERAGED_GAP), _MOST_COMPARED)
        readings = [self.restorer.readings(text, *limits) for text in texts]
        best = [one.best for one in readings]
        rivals = [(column, rival) for column, one in enumerate(readings) for rival in one.rivals]
        inputs = [best, *([*best[:column], rival.text, *best[column + 1 :]] for column, rival in rivals)]
        return _Weighed(
            tuple(own[0] if isinstance(example, str) else tuple(own) for own in inputs),
            tuple(rival.gap for _, rival in rivals),
            tuple((column, rival.doubt) for column, rival in rivals),
        )

    def _rows(self, weighed: Sequence[_Weighed]) -> Sequence[torch.Tensor]:
        scores = self._scores([text for one in weighed for text in one.inputs])
        return torch.split(scores, [len(one.inputs) for one in weighed])

    def _averaged(self, weighed: _Weighed, rows: torch.Tensor) -> torch.Tensor:
        """Each doubtful word moves the likeliest reading's logits by the mean effect of its own readings."""
        if len(rows) == 1:
            return rows[0]
        logits = rows.clamp(min=_TINY).log()
        if self.multi_label:
            logits -= (1 - rows).clamp(min=_TINY).log()
        odds = [10 ** (-_SHARPNESS * gap) if gap <= _AVERAGED_GAP else 0.0 for gap in weighed.gaps]
        totals = dict.fromkeys(weighed.doubts, 1.0)
        for doubt, odd in zip(weighed.doubts, odds, strict=True):
            totals[doubt] += odd
        weights = rows.new_tensor([odd / totals[doubt] for doubt, odd in zip(weighed.doubts, odds, strict=True)])
        mean = logits[0] + weights @ (logits[1:] - logits[0])
        scores = mean.sigmoid() if self.multi_label else mean.softmax(0)
        if bool(((rows == 0) | (rows == 1)).all()):  # A model that gives only labels must still be seen to.
            return scores.round() if self.multi_label else torch.eye(len(scores), dtype=rows.dtype)[scores.argmax()]
        return scores

    def _nearest_dissent(self, weighed: _Weighed, rows: torch.Tensor) -> float:
        """The gap of the likeliest reading that gets another answer than the likeliest of all."""
        best, *others = rows.argmax(1).tolist()
        return min((gap for gap, answer in zip(weighed.gaps, others, strict=True) if answer != best), default=math.inf)

    def cache_keys(self, inputs: Sequence[ModelInput]) -> list[Hashable]:
        return [self._weighed(text) for text in inputs]

    def settings(self) -> dict[str, object]:
        lexicon = self.restorer.lexicon
        return {
            "kind": "restore",
            "language": lexicon.language.code,
            "masked_lm": self.restorer.masked_lm,
            "abstain_within": self.abstain_within,
            "counts": lexicon.counts,
            "pairs": lexicon.pairs,
        }
