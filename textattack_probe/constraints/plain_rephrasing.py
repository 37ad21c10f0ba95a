"""Allows only what keeps a text's meaning by construction."""

from collections.abc import Sequence
from itertools import compress

from textattack.shared import AttackedText

from textattack_probe.constraints.base import TextConstraint
from textattack_probe.constraints.natural_swaps import swaps_keep_the_meaning, swaps_read_well
from textattack_probe.language.profanity import adds_profanity
from textattack_probe.language.profiles import ENGLISH
from textattack_probe.rewordings.kinds import swaps_between
from textattack_probe.text.attacked import columns_of
from textattack_probe.text.protection import Protection
from textattack_probe.text.spans import Columns


class PlainRephrasing(TextConstraint):
    """Allows the changes of `Rephrase`: a phrase in each place around the text, other forms of the same words, and up
    to two synonyms that read well and pass the entailment model. Addresses, markup and the values of numbers stay.

    Args:
        keep: Further words, phrases or regular expressions that stay. They match whole words, in any letter case.
    """

    expensive = True

    def __init__(self, keep: str | Sequence[str] = ()) -> None:
        super().__init__()
        self._protection = Protection(keep)
        self.keep = self._protection.keep

    def screen(self, candidates: list[AttackedText], reference: AttackedText) -> list[AttackedText]:
        """Return the candidates that pass all but the entailment model."""
        original = columns_of(reference)
        return list(compress(candidates, (self.may_allow(original, columns_of(text)) for text in candidates)))

    def may_allow(self, original: Columns, candidate: Columns) -> bool:
        return self._swapped(original, candidate) is not None

    def _allows(self, original: Columns, candidates: Sequence[Columns]) -> list[bool]:
        swapped = (self._swapped(original, candidate) for candidate in candidates)
        return [one is not None and swaps_keep_the_meaning(original, one) for one in swapped]

    def _swapped(self, original: Columns, candidate: Columns) -> Columns | None:
        """Return the original with only the candidate's swaps, or None if the candidate is refused."""
        swaps = swaps_between(original, candidate)
        if swaps is None or not self._protection.holds_kept(original, candidate):
            return None
        swapped = original
        for swap in reversed(swaps):
            if adds_profanity(original[swap.column][swap.start : swap.end], swap.replacement, ENGLISH.code):
                return None
            swapped = swap.apply(swapped)
        return swapped if self._protection.holds(original, swapped) and swaps_read_well(original, swapped) else None

    def extra_repr_keys(self) -> list[str]:
        return ["keep"]
