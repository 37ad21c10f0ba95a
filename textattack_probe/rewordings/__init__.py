"""Changes to an English text that keep its meaning by construction."""
