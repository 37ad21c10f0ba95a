"""Word swaps from the table of senses, and from the nearest embeddings."""

from collections.abc import Mapping

from textattack_probe.language.swaps import CONTEXT_WORDS
from textattack_probe.models.near_words import near_words
from textattack_probe.text.changes import surroundings
from textattack_probe.text.spans import Span
from textattack_probe.transformations.span_swap import SpanSwap


class SynonymSwap(SpanSwap):
    """Replaces an English word with a synonym or a near word, in its inflection and its case."""

    def _replacements(self, columns: Mapping[str, str], word: Span) -> list[str]:
        left, right = surroundings(columns, word, CONTEXT_WORDS)
        return list(near_words(left, word.read(columns), right))
