"""Models under attack, as TextAttack `ModelWrapper`s."""

from textattack_probe.victims.classifier import CallableClassifier
from textattack_probe.victims.transformer import TransformerClassifier

__all__ = ["CallableClassifier", "TransformerClassifier"]
