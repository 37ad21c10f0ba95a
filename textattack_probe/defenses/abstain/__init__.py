"""The `abstain` defense declines texts that look tampered with."""
