"""A user's function as a transformation."""

import re
from collections.abc import Callable, Iterable, Mapping

from textattack.shared import AttackedText
from textattack.transformations import Transformation

from textattack_probe.errors import ProbeError
from textattack_probe.text.attacked import apply_edit, columns_of
from textattack_probe.text.spans import Edit

_HALF_A_PAIR = re.compile("[\ud800-\udfff]")
VariantsOf = Callable[[str], str | Iterable[str]]


class Variants(Transformation):
    """Puts each text that a function returns in the place of a whole column, one column at a time."""

    def __init__(self, function: VariantsOf, columns: Iterable[str]) -> None:
        self.function, self.columns = function, tuple(columns)

    def _get_transformations(self, current_text: AttackedText, indices_to_modify: Iterable[int]) -> list[AttackedText]:
        texts = columns_of(current_text)
        edits = (Edit(name, 0, len(texts[name]), new) for name in self.columns for new in self._of(texts[name]))
        return [apply_edit(current_text, edit) for edit in edits]

    def _of(self, text: str) -> list[str]:
        given = self.function(text)
        variants = []
        for variant in given if isinstance(given, Iterable) and not isinstance(given, str | Mapping) else [given]:
            if not isinstance(variant, str):
                raise ProbeError(f"It must return a list of texts, and gave {repr(variant)[:60]}.")
            if _HALF_A_PAIR.search(variant):
                raise ProbeError(f"It gave a text with half of a surrogate pair: {variant[:60]!a}.")
            variants.append(variant)
        return sorted(variants) if isinstance(given, set | frozenset) else list(dict.fromkeys(variants))
