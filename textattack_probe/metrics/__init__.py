"""Scores, comparisons and the gate, from stored results. Nothing here imports PyTorch."""
