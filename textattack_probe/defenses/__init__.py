"""Defenses as model wrappers. `textattack-probe defend` trains and stores them."""

from textattack_probe.defenses.abstain import AbstainDefense
from textattack_probe.defenses.explicit import ExplicitDefense
from textattack_probe.defenses.rerank import RerankDefense
from textattack_probe.defenses.restore import RestoreDefense

__all__ = ["AbstainDefense", "ExplicitDefense", "RerankDefense", "RestoreDefense"]
