"""Figures from stored results. Nothing here needs a model, or imports PyTorch."""
