"""The `explicit` defense corrects unknown words."""
