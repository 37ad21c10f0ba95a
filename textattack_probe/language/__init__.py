"""What we know about words: lists, tags, antonyms and the helper models."""
