"""The base of the transformations that replace one word."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping

from textattack.shared import AttackedText
from textattack.transformations import WordSwap

from textattack_probe.text.attacked import apply_edit, columns_of, whole_words
from textattack_probe.text.spans import Span


class SpanSwap(WordSwap):
    """Replaces a whole word by its offsets. It is a `WordSwap` because stock searches and constraints ask for one."""

    @abstractmethod
    def _replacements(self, columns: Mapping[str, str], word: Span) -> list[str]:
        """What to put in the word's place, the most promising first."""

    def _get_transformations(self, current_text: AttackedText, indices_to_modify: Iterable[int]) -> list[AttackedText]:
        words = whole_words(current_text)
        return [
            apply_edit(current_text, words[index].replace(replacement))
            for index in sorted(words.keys() & indices_to_modify)
            for replacement in self._replacements(columns_of(current_text), words[index])
        ]
