"""Fine-tuning, for the defenses and for `train`."""
