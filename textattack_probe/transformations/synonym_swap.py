"""Word swaps from the table of senses."""

from collections.abc import Mapping

from textattack_probe.language.swaps import CONTEXT_WORDS, synonyms_in_place
from textattack_probe.text.changes import surroundings
from textattack_probe.text.spans import Span
from textattack_probe.transformations.span_swap import SpanSwap


class SynonymSwap(SpanSwap):
    """Replaces an English word with one that shares a common sense with it, in its inflection and its case."""

    def _replacements(self, columns: Mapping[str, str], word: Span) -> list[str]:
        left, right = surroundings(columns, word, CONTEXT_WORDS)
        return list(synonyms_in_place(left, word.read(columns), right))
