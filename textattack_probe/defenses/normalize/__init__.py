"""The `normalize` defense reads a text in a canonical form."""
