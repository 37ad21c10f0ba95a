"""A spam text whose link is broken is no evasion."""

from collections.abc import Sequence

from textattack_probe.constraints.base import TextConstraint
from textattack_probe.text.protection import Protection
from textattack_probe.text.spans import Columns


class ProtectedText(TextConstraint):
    """Addresses, `@names`, `#tags`, markup and numbers stay as they are.

    Args:
        keep: Further words, phrases or regular expressions. They match whole words, in any letter case.
    """

    def __init__(self, keep: str | Sequence[str] = ()) -> None:
        super().__init__()
        self._protection = Protection(keep)
        self.keep = self._protection.keep

    def _allows(self, original: Columns, candidates: Sequence[Columns]) -> list[bool]:
        return [self._protection.holds(original, candidate) for candidate in candidates]

    def extra_repr_keys(self) -> list[str]:
        return ["keep"]
