"""BERT Probe's explicit defense: correct the spelling before the model reads it (Khan et al., 2022)."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import torch

from textattack_probe.defenses.base import Defense
from textattack_probe.defenses.corrector import Correction, Corrector, rewrite, source_position
from textattack_probe.defenses.memory import recall
from textattack_probe.defenses.siamese import SiameseMatcher
from textattack_probe.defenses.vocabulary import Vocabulary
from textattack_probe.errors import ProbeError
from textattack_probe.labels import ABSTAIN
from textattack_probe.text.spans import Span
from textattack_probe.validation import check_flag
from textattack_probe.victims.base import ModelInput
from textattack_probe.victims.classifier import Objective, Trace

_MOST_VARIANTS = 24
# What the classes keep of an abstention's scores: too little to lure a search into texts that are declined anyway.
_LEFT_TO_CLASSES = 1e-9

_Choice = tuple[int, int, str]  # in this column, read this doubtful word so


class ExplicitDefense(Defense):
    """Replaces each unknown word with the word that it most likely stands for, and folds look-alike characters.

    Real words, letter case, punctuation and addresses stay as they are.

    Args:
        model_wrapper: Any classifier.
        texts: The training texts, whose words join wordfreq's as the vocabulary.
        language: `en` or `de`.
        context: Rank corrections with a bigram model, and also consider them for valid words that are unlikely in
            context. Abstain when plausible corrections get different answers. Each costs a pass.
        encoder: A sentence-transformers model's hub name or folder, to match words by their embedding as the paper
            does. By default they are matched by edit distance.
        min_similarity: The cosine that such a match needs.
    """

    def __init__(
        self,
        model_wrapper: Any,
        texts: Iterable[str] | Vocabulary = (),
        *,
        language: str = "en",
        context: bool = False,
        encoder: str | SiameseMatcher | None = None,
        min_similarity: float = 0.7,
    ) -> None:
        super().__init__(model_wrapper)
        check_flag("context", context)
        if isinstance(texts, str):
            raise ProbeError("texts must be a list of training texts, not one text.")
        if context and self.labels is None:
            raise ProbeError("To abstain, the model needs named classes. Wrap it with load_victim(f, labels=[...]).")
        if context and self.multi_label:
            raise ProbeError("context=True abstains, which a multi-label model cannot. Use the plain corrector.")
        self._adds_class = context and self.abstain_class is None
        if self._adds_class:
            self.labels = [*(self.labels or ()), ABSTAIN]
        vocabulary = texts if isinstance(texts, Vocabulary) else Vocabulary.of(texts, language)
        if encoder is not None and not isinstance(encoder, SiameseMatcher):
            encoder = SiameseMatcher.of(encoder, vocabulary, min_similarity)
        self.corrector = Corrector(vocabulary, encoder, context=context)

    def correct(self, text: str) -> str:
        """The text as the model will read it."""
        return rewrite(text, self.corrector.corrections(text))

    def __call__(self, text_input_list: Sequence[ModelInput]) -> torch.Tensor:
        examples = [_Example(text, self.corrector) for text in text_input_list]
        if not self.corrector.context:
            return recall(self.inner, [example.variant() for example in examples])
        sizes = [1 + len(example.choices) for example in examples]
        rows = torch.split(self._scores([text for example in examples for text in example.variants()]), sizes)
        declined = [len(set(own.argmax(1).tolist())) > 1 for own in rows]
        # Doubts that are harmless one by one can add up, so those that all point away from the answer are joined.
        joined = {n: against for n, own in enumerate(rows) if len(against := examples[n].against(own)) > 1}
        joined = {n: against for n, against in joined.items() if not declined[n]}
        if joined:
            for n, row in zip(joined, self._scores([examples[n].variant(joined[n]) for n in joined]), strict=True):
                declined[n] = bool(row.argmax() != rows[n][0].argmax())
        scores = torch.stack([own[0] for own in rows])
        scores[declined] *= _LEFT_TO_CLASSES
        scores[declined, -1] += 1 - _LEFT_TO_CLASSES
        return scores

    def _scores(self, inputs: list[ModelInput]) -> torch.Tensor:
        scores = recall(self.inner, inputs)
        return torch.nn.functional.pad(scores, (0, len(self.labels or ()) - scores.shape[1]))

    def cache_keys(self, inputs: Sequence[ModelInput]) -> list[Hashable]:
        return [tuple(self.inner.cache_keys(_Example(text, self.corrector).variants())) for text in inputs]

    def token_ids(self, texts: Sequence[str]) -> list[list[int]]:
        return self.inner.token_ids([self.correct(text) for text in texts])

    def unseen(self, columns: Mapping[str, str]) -> list[Span]:
        corrected, corrections = self._corrected(columns)
        return [_in_source(span, corrections) for span in self.inner.unseen(corrected)]

    def trace(
        self, columns: Mapping[str, str], objective: Objective | None = None, scales: Sequence[float] = (1.0,)
    ) -> Trace:
        corrected, corrections = self._corrected(columns)
        trace = self.inner.trace(corrected, objective, scales)
        return replace(trace, tokens=[token and _in_source(token, corrections) for token in trace.tokens])

    def _corrected(self, columns: Mapping[str, str]) -> tuple[dict[str, str], dict[str, list[Correction]]]:
        corrections = {column: self.corrector.corrections(text) for column, text in columns.items()}
        return {column: rewrite(text, corrections[column]) for column, text in columns.items()}, corrections

    def settings(self) -> dict[str, Any]:
        vocabulary, siamese = self.corrector.vocabulary, self.corrector.siamese
        return {
            "kind": "explicit",
            "language": vocabulary.language,
            "context": self.corrector.context,
            "siamese": siamese and siamese.settings(),
            "counts": vocabulary.counts,
            "pairs": vocabulary.pairs if self.corrector.context else {},
        }


def _in_source(span: Span, corrections: Mapping[str, list[Correction]]) -> Span:
    own = corrections[span.column]
    return Span(span.column, source_position(span.start, own, end=False), source_position(span.end, own, end=True))


class _Example:
    """One input with its best corrections, and the most plausible departures from it."""

    def __init__(self, text: ModelInput, corrector: Corrector) -> None:
        self.single = isinstance(text, str)
        self.texts = (text,) if isinstance(text, str) else tuple(text)
        self.words = [corrector.corrections(one) for one in self.texts]
        rivals = {
            (column, place, rival): plausibility
            for column, corrections in enumerate(self.words)
            for place, correction in enumerate(corrections)
            for rival, plausibility in correction.rivals
        }
        self.choices: list[_Choice] = sorted(sorted(rivals, key=lambda choice: -rivals[choice])[:_MOST_VARIANTS])

    def variant(self, choices: Iterable[_Choice] = ()) -> ModelInput:
        words = [list(own) for own in self.words]
        for column, place, rival in choices:
            words[column][place] = replace(words[column][place], best=rival)
        texts = tuple(map(rewrite, self.texts, words))
        return texts[0] if self.single else texts

    def variants(self) -> list[ModelInput]:
        return [self.variant(), *(self.variant([choice]) for choice in self.choices)]

    def against(self, rows: torch.Tensor) -> list[_Choice]:
        """For each doubtful word, the rival that weakens the best variant's answer most, if one does."""
        best, *support = rows[:, rows[0].argmax()].tolist()
        weakest_last = sorted(zip(support, self.choices, strict=True), reverse=True)
        return list({choice[:2]: choice for score, choice in weakest_last if score < best}.values())
