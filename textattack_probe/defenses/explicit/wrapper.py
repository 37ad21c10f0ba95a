"""BERT Probe's explicit defense: correct the spelling before the model reads it (Khan et al., 2022)."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace

import torch

from textattack_probe.defenses.correcting import CorrectingDefense
from textattack_probe.defenses.explicit.corrector import Corrector
from textattack_probe.defenses.explicit.siamese import SiameseMatcher
from textattack_probe.defenses.explicit.vocabulary import CORRECTED
from textattack_probe.defenses.memory import recall
from textattack_probe.defenses.word_counts import count_words
from textattack_probe.errors import ProbeError
from textattack_probe.runtime.layers import declining
from textattack_probe.runtime.restore.corrections import Correction, rewrite
from textattack_probe.runtime.restore.lexicon import Lexicon
from textattack_probe.utils.validation import check_choice, check_flag
from textattack_probe.victims.base import ModelInput

_MOST_VARIANTS = 24

_Choice = tuple[int, int, str]  # in this column, read this doubtful word so


class ExplicitDefense(CorrectingDefense):
    """Replaces each unknown word with the word that it most likely stands for, and folds look-alike characters.

    Real words, letter case, punctuation and addresses stay as they are.

    Args:
        model_wrapper: Any classifier.
        texts: The training texts. The words that several of them have join wordfreq's as the vocabulary.
        language: `en` or `de`.
        context: Rank corrections with a bigram model, and also consider them for valid words that are unlikely in
            context. Abstain when plausible corrections get different answers. Each costs a pass.
        encoder: A sentence-transformers model's hub name or folder, to match words by their embedding as the paper
            does. By default they are matched by edit distance.
        min_similarity: The cosine that such a match needs.
    """

    def __init__(
        self,
        model_wrapper: object,
        texts: Iterable[str] | Lexicon = (),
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
        if context:
            self._add_abstain_class("context=True")
        check_choice("language for this corrector", language, CORRECTED)
        lexicon = texts if isinstance(texts, Lexicon) else Lexicon(language, *count_words(texts, language))
        if encoder is not None and not isinstance(encoder, SiameseMatcher):
            encoder = SiameseMatcher.of(encoder, lexicon, min_similarity)
        self.corrector = Corrector(lexicon, encoder, context=context)

    def corrections(self, text: str) -> list[Correction]:
        return self.corrector.corrections(text)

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
        return torch.from_numpy(declining(torch.stack([own[0] for own in rows]).numpy(), declined))

    def _scores(self, inputs: Sequence[ModelInput]) -> torch.Tensor:
        """The inner model's scores, with a column for each of this wrapper's classes."""
        scores = recall(self.inner, inputs)
        return torch.nn.functional.pad(scores, (0, max(len(self.labels or ()) - scores.shape[1], 0)))

    def cache_keys(self, inputs: Sequence[ModelInput]) -> list[Hashable]:
        return [tuple(self.inner.cache_keys(_Example(text, self.corrector).variants())) for text in inputs]

    def settings(self) -> dict[str, object]:
        lexicon, siamese = self.corrector.lexicon, self.corrector.siamese
        return {
            "kind": "explicit",
            "language": lexicon.language.code,
            "context": self.corrector.context,
            "siamese": siamese and siamese.settings(),
            "counts": lexicon.counts,
            "pairs": lexicon.pairs if self.corrector.context else {},
        }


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
