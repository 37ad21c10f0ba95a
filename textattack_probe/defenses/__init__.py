"""Defenses as model wrappers. `textattack-probe defend` trains and stores them."""

from textattack_probe.defenses.abstain.wrapper import AbstainDefense
from textattack_probe.defenses.explicit.wrapper import ExplicitDefense
from textattack_probe.defenses.rerank.wrapper import RerankDefense
from textattack_probe.defenses.restore.wrapper import RestoreDefense

__all__ = ["AbstainDefense", "ExplicitDefense", "RerankDefense", "RestoreDefense"]
