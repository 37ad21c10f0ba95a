"""The wrapper of `normalize`."""

from textattack_probe.defenses.layered import LayerDefense
from textattack_probe.runtime.normalize import NormalizeTampered, NormalizeViews


class NormalizeDefense(LayerDefense):
    """A model that also reads a text in a form that no change of spacing, marks, letter case or alphabet can move."""

    layer: NormalizeViews | NormalizeTampered

    def canonical(self, text: str) -> str:
        """Return the text's canonical form."""
        return self.layer.form(text)
