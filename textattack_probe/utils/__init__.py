"""Files, seeds and time limits: nothing here knows about models or attacks."""
