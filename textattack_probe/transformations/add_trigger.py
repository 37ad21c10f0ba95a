"""The same words around every text."""

from collections.abc import Iterable

from textattack.shared import AttackedText
from textattack.transformations import Transformation

from textattack_probe.errors import ProbeError
from textattack_probe.text.attacked import apply_edit, columns_of, free_columns
from textattack_probe.text.spans import Edit


class AddTrigger(Transformation):
    """Adds fixed words before and after the untouched text, or the longer text of a pair.

    Args:
        before: The words to put before it, with spaces between them.
        after: The words to put after it.
    """

    def __init__(self, *, before: str = "", after: str = "") -> None:
        if not (isinstance(before, str) and isinstance(after, str)):
            raise ProbeError("before and after are each one text, with spaces between the words.")
        self.before, self.after = before.strip(), after.strip()

    def _get_transformations(self, current_text: AttackedText, indices_to_modify: Iterable[int]) -> list[AttackedText]:
        columns, text = columns_of(current_text), current_text
        column = max(free_columns(text, indices_to_modify), key=lambda name: len(columns[name]), default=None)
        if column is None or not (self.before or self.after):
            return []
        if self.after:
            text = apply_edit(text, Edit(column, len(columns[column]), len(columns[column]), f" {self.after}"))
        return [apply_edit(text, Edit(column, 0, 0, f"{self.before} ")) if self.before else text]

    def extra_repr_keys(self) -> list[str]:
        return ["before", "after"]
