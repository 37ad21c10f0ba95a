"""How well each of some words fits one place of a sentence."""

import math
from collections.abc import Sequence

from textattack_probe.language.morphology import zipf
from textattack_probe.language.profiles import ENGLISH
from textattack_probe.models.fluency import FluencyModel

# A language model prefers a common word anywhere. So much of that preference is taken back.
_AGAINST_COMMONNESS = 0.6


def fits(model: FluencyModel, sentences: Sequence[str], words: Sequence[str]) -> list[float]:
    """How well each word fits, in nats. The sentences differ in those words alone."""
    chances = model.log_chances(sentences)
    return [chance - _AGAINST_COMMONNESS * _log_share(own) for chance, own in zip(chances, words, strict=True)]


def _log_share(words: str) -> float:
    return math.log(10) * sum(max(zipf(word, "en"), 2) - 9 for word in words.split() if not ENGLISH.is_stop_word(word))
