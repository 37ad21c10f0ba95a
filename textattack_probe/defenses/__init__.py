"""Defenses as model wrappers. `textattack-probe defend` trains and stores them."""

from textattack_probe.defenses.abstain import AbstainDefense
from textattack_probe.defenses.explicit import ExplicitDefense

__all__ = ["AbstainDefense", "ExplicitDefense"]
