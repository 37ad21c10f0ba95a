"""Word importance: which words an attack should try first."""

from textattack_probe.rankings.black_box import leave_one_out, random_importance
from textattack_probe.rankings.white_box import WHITE_BOX, is_white_box, word_importance

RANKINGS = (*WHITE_BOX, "leave-one-out", "random")

__all__ = ["RANKINGS", "WHITE_BOX", "is_white_box", "leave_one_out", "random_importance", "word_importance"]
