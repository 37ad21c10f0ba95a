"""The base of the transformations that replace one word."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence

from textattack.shared import AttackedText
from textattack.transformations import WordSwap

from textattack_probe.text.attacked import apply_edit, columns_of, whole_words
from textattack_probe.text.spans import Edit, Span


class SpanSwap(WordSwap):
    """Replaces a whole word by its offsets. It is a `WordSwap` because stock searches and constraints ask for one."""

    @abstractmethod
    def _replacements(self, columns: Mapping[str, str], word: Span) -> list[str]:
        """What to put in the word's place, the most promising first."""

    def prepare(self, text: AttackedText, indices: Sequence[int]) -> None:
        """Notice that these words will be asked for in this order, for work that is cheaper in a batch."""

    def edits_at(self, text: AttackedText, index: int) -> list[Edit]:
        """One word's candidates before they are made into texts, which costs more than finding them."""
        word = whole_words(text).get(index)
        return [word.replace(new) for new in self._replacements(columns_of(text), word)] if word else []

    def _get_transformations(self, current_text: AttackedText, indices_to_modify: Iterable[int]) -> list[AttackedText]:
        self.prepare(current_text, sorted(indices_to_modify))
        edits = (edit for index in sorted(indices_to_modify) for edit in self.edits_at(current_text, index))
        return [apply_edit(current_text, edit) for edit in edits]
