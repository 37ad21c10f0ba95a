"""The code that the correcting defenses share."""
