"""Word swaps for a language of which a multilingual masked language model knows few whole words."""

from collections.abc import Mapping
from functools import cache

import numpy as np
from wordfreq import top_n_list

from textattack_probe.language.morphology import fits_in_place_of
from textattack_probe.language.profiles import get_language, plain
from textattack_probe.models.semantics import SentenceEncoder
from textattack_probe.runtime.casing import match_case
from textattack_probe.text.changes import LETTERS
from textattack_probe.text.spans import Span
from textattack_probe.transformations.span_swap import SpanSwap

_WORDS, _NEAREST, _MOST = 12_000, 60, 8
# Words that start alike are mostly forms of one word.
_STEM = 4


class NeighbourSwap(SpanSwap):
    """Replaces a word with the common words whose embeddings are nearest. It is not public."""

    def __init__(self, language: str, model: str, min_cosine: float) -> None:
        super().__init__()
        self.language, self.model, self.min_cosine = language, model, min_cosine

    def _replacements(self, columns: Mapping[str, str], word: Span) -> list[str]:
        if not LETTERS.fullmatch(old := word.read(columns)):
            return []
        words, vectors = _common_words(self.language, self.model)
        cosines = vectors @ SentenceEncoder(self.model).vectors([plain(old)])[0]
        near = (words[place] for place in np.argsort(-cosines)[:_NEAREST] if cosines[place] >= self.min_cosine)
        others = (new for new in near if new[:_STEM] != plain(old)[:_STEM])
        return [match_case(new, old) for new in others if fits_in_place_of(old, new, self.language)][:_MOST]


@cache
def _common_words(language: str, model: str) -> tuple[list[str], np.ndarray]:
    content = (word for word in top_n_list(language, _WORDS) if not get_language(language).is_stop_word(word))
    words = [word for word in content if len(word) > 2 and LETTERS.fullmatch(word)]
    return words, SentenceEncoder(model).vectors(words)
