"""The same in other words."""

from collections.abc import Iterable, Sequence

from textattack.shared import AttackedText
from textattack.transformations import Transformation

from textattack_probe.rewordings.base import SYNONYMS, Rewording, in_reading_order
from textattack_probe.rewordings.kinds import KINDS, rewordings_of
from textattack_probe.text.attacked import apply_edit, columns_of, whole_words
from textattack_probe.transformations.synonym_swap import SynonymSwap
from textattack_probe.utils.validation import check_choices


class Rephrase(Transformation):
    """Makes one change to an English text that keeps its meaning. Its synonyms need the constraint `PlainRephrasing`.

    Args:
        kinds: Any of `greeting`, `sign-off`, `frame`, `politeness`, `contractions`, `spelling`, `numbers`, `request`,
            `keywords` and `synonyms`.
    """

    def __init__(self, *, kinds: Sequence[str] = KINDS) -> None:
        self.kinds = check_choices("kinds", "kind", kinds, KINDS)

    def rewordings(self, text: AttackedText, indices: Iterable[int]) -> list[Rewording]:
        """Return all but the swaps, for the columns that have a word among `indices`."""
        words = whole_words(text)
        editable = sorted({words[index].column for index in indices if index in words})
        return [one for one in rewordings_of(columns_of(text), editable) if one.kind in self.kinds]

    def swaps_at(self, text: AttackedText, index: int) -> list[Rewording]:
        edits = SynonymSwap().edits_at(text, index) if SYNONYMS in self.kinds else []
        return [Rewording(SYNONYMS, (edit,)) for edit in edits]

    def reworded(self, text: AttackedText, rewordings: Iterable[Rewording]) -> AttackedText:
        for edit in reversed(in_reading_order(rewordings)):
            text = apply_edit(text, edit)
        text.attack_attrs["last_transformation"] = self
        return text

    def _get_transformations(self, current_text: AttackedText, indices_to_modify: Iterable[int]) -> list[AttackedText]:
        indices = sorted(indices_to_modify)
        swaps = (swap for index in indices for swap in self.swaps_at(current_text, index))
        return [self.reworded(current_text, [one]) for one in (*self.rewordings(current_text, indices), *swaps)]

    def extra_repr_keys(self) -> list[str]:
        return ["kinds"]
