"""Data files, hub data sets and the bundled samples, as TextAttack `Dataset`s."""

from textattack_probe.datasets.load import load_dataset

__all__ = ["load_dataset"]
