"""The `windows` defense reads a text in pieces."""
