"""A canonical form that no change of spacing, marks, letter case or alphabet can move, and the layers that use it."""

from ..layers import Entry
from .classifier import NormalizeTampered
from .detector import NormalizeViews

__all__ = ["NormalizeTampered", "NormalizeViews", "from_entry"]


def from_entry(entry: Entry) -> NormalizeViews | NormalizeTampered:
    return NormalizeViews(entry) if "detect" in entry else NormalizeTampered(entry)
