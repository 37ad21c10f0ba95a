"""Language models that are asked with a prompt."""
