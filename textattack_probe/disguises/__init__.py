"""Ways to write a word so that a person still reads it and a model may not."""
