"""Loading and running Hugging Face checkpoints, and the helper models that attacks use."""
