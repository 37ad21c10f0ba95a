"""`defend auto` builds the stack of defenses that answers a check's failed threats."""

AUTO = "auto"
