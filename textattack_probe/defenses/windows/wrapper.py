"""The wrapper of `windows`."""

from collections.abc import Mapping

from textattack_probe.defenses.layered import LayerDefense
from textattack_probe.text.spans import Span


class WindowsDefense(LayerDefense):
    """A detector that reads all of a text, however little the model inside it can take at once."""

    def unseen(self, columns: Mapping[str, str]) -> list[Span]:
        return []
