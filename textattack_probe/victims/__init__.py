"""Models under attack, as TextAttack `ModelWrapper`s.

Example:
    victim = CallableClassifier(lambda texts: [[0.2, 0.8] for _ in texts], labels=["ham", "spam"])
    print(victim(["Claim your prize"]))
"""

from textattack_probe.victims.functions import CallableClassifier
from textattack_probe.victims.local.extractive import ExtractiveReader
from textattack_probe.victims.local.spans import SpanLogits, SpanReader
from textattack_probe.victims.local.transformer import TransformerClassifier
from textattack_probe.victims.reader import CallableReader, ReaderEnsemble

__all__ = [
    "CallableClassifier",
    "CallableReader",
    "ExtractiveReader",
    "ReaderEnsemble",
    "SpanLogits",
    "SpanReader",
    "TransformerClassifier",
]
