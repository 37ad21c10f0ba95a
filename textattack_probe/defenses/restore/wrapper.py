"""A classifier that reads a text as it was before an attacker touched it."""

import math
from collections.abc import Hashable, Iterable, Sequence
from typing import Self

from textattack_probe.defenses.calibration import allowed_by_chance
from textattack_probe.defenses.correcting import CorrectingDefense
from textattack_probe.defenses.layered import LayerDefense, as_model
from textattack_probe.defenses.word_counts import count_words
from textattack_probe.errors import ProbeError
from textattack_probe.language.profiles import get_language
from textattack_probe.models.masked_lm import MaskedLanguageModel
from textattack_probe.runs.formats import Fields
from textattack_probe.runtime.layers import Entry
from textattack_probe.runtime.restore import from_entry
from textattack_probe.runtime.restore.corrections import Correction, rewrite
from textattack_probe.runtime.restore.layers import RestoreLayer, RestoreViews
from textattack_probe.victims.base import ModelInput

_WIDEST_GAP = 4.0


def restore_entry(rows: Iterable[str | Sequence[str]], language: str, masked_lm: str | None) -> Fields:
    """Return the entry of a layer that neither abstains nor detects."""
    entry = {"kind": "restore", "language": get_language(language).code, "masked_lm": masked_lm, "abstain_within": None}
    return entry | count_words(rows, language)._asdict()


def restore_layer(entry: Entry) -> RestoreLayer | RestoreViews:
    name = entry["masked_lm"]
    return from_entry(entry, MaskedLanguageModel(name, entry["language"]).judge if name else None)


class RestoreDefense(CorrectingDefense, LayerDefense):
    """Undoes disguises and typos, and averages the model's logits over the plausible readings of doubtful words.

    Args:
        model_wrapper: Any classifier.
        texts: The training texts. The words and word pairs that several of them have join wordfreq's list.
        language: The texts' language.
        masked_lm: A masked language model's hub name or folder, to judge doubtful words by their context.
        abstain_within: Abstain if a reading that is at most this many powers of ten less likely gets another answer.

    Example:
        defense = RestoreDefense(load_victim("my-model"), ["a warm film", "a cold film"])
        assert defense.correct("a t3rrible, w0eful fi lm") == "a terrible, woeful film"
    """

    layer: RestoreLayer | RestoreViews

    def __init__(
        self,
        model_wrapper: object,
        texts: Iterable[str] | RestoreLayer | RestoreViews = (),
        *,
        language: str = "en",
        masked_lm: str | None = None,
        abstain_within: float | None = None,
    ) -> None:
        if isinstance(texts, str):
            raise ProbeError("texts must be a list of training texts, not one text.")
        if not isinstance(texts, RestoreLayer | RestoreViews):
            texts = restore_layer(restore_entry(texts, language, masked_lm))
        super().__init__(model_wrapper, texts)
        self.restorer = self.layer.restorer
        self.narrows_inputs = isinstance(self.layer, RestoreLayer)  # A detector also reads each text as it is.
        self.abstain_within = self.layer.entry["abstain_within"] if abstain_within is None else abstain_within
        if self.abstain_within is not None:
            if not math.isfinite(self.abstain_within):
                raise ProbeError(f"abstain_within must be a finite number, not {abstain_within}.")
            self._add_abstain_class("--abstain")
            own = {"abstain_within": self.abstain_within, "inner_abstains": self.inner.abstain_class is not None}
            self.layer, self.is_calibrated = RestoreLayer({**self.layer.entry, **own}, self.restorer), True

    def calibrated(self, clean: Sequence[ModelInput], max_abstention: float) -> Self:
        """A copy that compares as many readings as it can while, with 90% confidence, it declines at most that share
        of such texts. Neither the lexicon nor the model should have seen `clean`.
        """
        widest = RestoreLayer({**self.layer.entry, "abstain_within": _WIDEST_GAP}, self.restorer)
        gaps = sorted(widest.nearest_dissents(as_model(self.inner), clean))
        first_to_pass = gaps[allowed_by_chance(len(gaps), max_abstention)]
        return type(self)(self.inner, widest, abstain_within=min(first_to_pass - 1e-6, _WIDEST_GAP))

    def corrections(self, text: str) -> list[Correction]:
        return self.restorer.corrections(text)

    def token_ids(self, texts: Sequence[str]) -> list[list[int]]:
        """A search asks for scraps of text, which give the language model nothing to go by."""
        return self.inner.token_ids([rewrite(one, self.restorer.corrections(one, with_judge=False)) for one in texts])

    def cache_keys(self, inputs: Sequence[ModelInput]) -> list[Hashable]:
        if isinstance(self.layer, RestoreViews):
            return super().cache_keys(inputs)
        return [self.layer.weighed(text) for text in inputs]
